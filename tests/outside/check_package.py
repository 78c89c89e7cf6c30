"""The package as users install it, away from the checkout. `make test-package` runs this."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SYSTEM_LIBRARIES = ("linux-vdso.so", "ld-linux", "libc.so", "libm.so", "libz.so")
SMALL_RUN = "import lightfast; print(lightfast.photon(bench='cube60', photons=100).field.shape)"

# One GPU of a driver for CUDA version MAJOR. It runs nothing, but is listed if NVRTC is found.
DRIVER = """#include "device/cuda_driver.h"
#define WEAK(name, ...) __attribute__((weak)) int name() { return 0; }
DRIVER_FUNCTIONS(WEAK)
"""
ANSWERS = """int cuDriverGetVersion(int *version) { *version = 1000 * MAJOR; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGetAttribute(int *value, int which) { *value = which == 75 ? 8 : 0; return 0; }
"""


class Environment:
    def __init__(self, folder, *requirements):
        self.folder = folder
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.variables = kept | {"PATH": f"{folder}/bin:{kept['PATH']}"}
        self.variables["LIGHTFAST"] = f"{folder}/bin/lightfast"
        self.run(sys.executable, "-m", "venv", folder)
        self.run("pip", "install", "--quiet", *requirements)

    def run(self, *words, **variables):
        options = {"cwd": self.folder, "env": self.variables | variables, "text": True}
        done = subprocess.run(words, stdout=subprocess.PIPE, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def check_commands_and_module(self):
        assert "simulated 100" in self.run("lightfast", "photon", "--bench", "cube60", "-n", "100")
        assert "cube60" in self.run("lightfast-photon", "--bench")
        assert self.run("python", "-c", SMALL_RUN) == "(60, 60, 60, 1)\n"

    def check_nvrtc(self, package="nvidia-cuda-nvrtc"):
        """The minor version tells the package's NVRTC from a toolkit's."""
        question = f"import importlib.metadata as m; print(m.version({package!r}))"
        major, minor, *_ = self.run("python", "-c", question).split(".")
        (self.folder / "driver.c").write_text(DRIVER)
        (self.folder / "answers.c").write_text(ANSWERS)
        flags = ("-std=gnu23", "-shared", f"-I{ROOT}/src", f"-DMAJOR={major}")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        self.run(*compiler, *flags, "driver.c", "answers.c", "-o", "libcuda.so.1")
        driver, expected = {"LD_LIBRARY_PATH": str(self.folder)}, f"NVRTC {major}.{minor}"
        assert expected in self.run("lightfast", "devices", **driver)
        listing = "import lightfast; print(lightfast.devices())"
        assert expected in self.run("python", "-c", listing, **driver)


def wheel_file():
    """`make wheel` built it from the sdist."""
    (file,) = (ROOT / "build" / "dist").glob("lightfast-*manylinux*.whl")
    return file


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return Environment(folder, f"{wheel_file()}[cuda]", "pytest", "pillow", "jdata")


def test_the_wheel_passes_the_packages_tests(wheel):
    wheel.check_commands_and_module()
    # That one needs a stand-in driver from the build's folder.
    files = set(ROOT.glob("tests/test_python_*.py")) - {ROOT / "tests/test_python_fall_back.py"}
    assert " passed" in wheel.run("pytest", *sorted(files))


def test_the_wheel_needs_only_the_systems_own_libraries(wheel):
    (site,) = wheel.folder.glob("lib/python*/site-packages")
    binaries = [*site.glob("lightfast/*.so"), *site.glob("lightfast.scripts/*")]
    assert len(binaries) == 3
    for binary in binaries:
        for line in wheel.run("ldd", binary).splitlines():
            assert str(site) in line or any(name in line for name in SYSTEM_LIBRARIES)
    assert (site / "lightfast" / "py.typed").exists()


def test_the_extra_brings_nvrtc(wheel):
    wheel.check_nvrtc()


def test_the_extra_for_older_drivers_brings_theirs(tmp_path):
    Environment(tmp_path, f"{wheel_file()}[cuda12]").check_nvrtc("nvidia-cuda-nvrtc-cu12")


def test_pip_builds_the_last_commit(tmp_path):
    # Older pips take an extra only with a URL that has a host.
    built = Environment(tmp_path, f"lightfast[cuda] @ git+file://localhost{ROOT}")
    built.check_commands_and_module()
    built.check_nvrtc()
