"""`cmake --install`, and programs from outside the tree that are built against it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["LIGHTFAST"]).parent
ROOT = Path(__file__).resolve().parent.parent
PROJECT = """cmake_minimum_required(VERSION 4.4)
project(outside C)
find_package(lightfast 0.1 REQUIRED)
add_executable(slab slab.c)
target_link_libraries(slab lightfast::lightfast)
"""


def run(*words, **variables):
    environment = os.environ | {"LIGHTFAST_DEVICE": "cpu"} | variables
    return subprocess.run(
        words, env=environment, check=True, stdout=subprocess.PIPE, text=True, timeout=300
    ).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved after the installation, as a package's files are."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "moved")


def test_a_program_builds_by_pkg_config_and_by_cmake(prefix, tmp_path):
    shutil.copy(ROOT / "examples" / "slab.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "b")
    assert "absorbed 0.3" in run(tmp_path / "b" / "slab")

    (folder,) = prefix.glob("lib*/**/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "lightfast", PKG_CONFIG_PATH=str(folder))
    run("cc", tmp_path / "slab.c", *flags.split(), "-o", tmp_path / "slab")
    assert str(prefix) in run("ldd", tmp_path / "slab", LD_LIBRARY_PATH=str(folder.parent))


def test_each_header_stands_alone(prefix):
    headers = sorted((prefix / "include" / "lightfast").iterdir())
    assert len(headers) == len(list((ROOT / "include" / "lightfast").iterdir()))
    run("cc", "-std=c11", "-pedantic-errors", "-fsyntax-only", f"-I{prefix}/include", *headers)


def test_the_library_exports_only_its_api(prefix):
    (library,) = prefix.glob("lib*/**/liblightfast.so")
    names = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert "lf_run" in names
    assert [name for name in names if not name.startswith("lf_")] == []


def test_the_commands_run(prefix):
    assert run(prefix / "bin" / "lightfast", "--version").startswith("lightfast ")
    assert "cube60" in run(prefix / "bin" / "lightfast-photon", "--bench")
