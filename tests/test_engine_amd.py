"""On AMD's GPUs the tally is a native integer add.

Many of them have no atomic add for floats, and a loop of compare-and-swap in its place collapses
when threads meet at a cell. No card is needed to see which it is: clang gives the assembly.
"""

import re
import shlex
import subprocess

import pytest
from toolchain import build_folder, output_of, skip_if_sanitized

# OpenCL's built-in functions. They are bitcode, and so serve for later chips as well.
BUILTINS = "/usr/lib/clc/gfx900-amdgcn-mesa-mesa3d.bc"
CLANG = shlex.split(
    "clang -x cl -cl-std=CL1.2 -cl-denorms-are-zero -O3 -w -target amdgcn-mesa-mesa3d -nogpulib "
    f"-Xclang -mlink-builtin-bitcode -Xclang {BUILTINS} -S -o - -"
)
VARIANTS = [
    ("voxels", "field=atomic"),
    ("voxels", "field=window gated=1 bricks=1 detects=1 ledger_rows=3"),
    ("mesh", "field=window basis=0"),
    ("mesh", "field=atomic basis=2 gated=1 detects=1 ledger_rows=3"),
]


def global_atomics(program, chip):
    """The atomic instructions that can reach global memory, one for each use."""
    assembly = output_of(*CLANG, f"-mcpu={chip}", text=program)
    assert "s_swappc" not in assembly, "a call could hide anything"
    return re.findall(r"^\s*((?:global|flat|buffer)_atomic_\w+)", assembly, re.MULTILINE)


def transport_program(kernel, settings):
    return output_of(
        build_folder() / "tests" / "print_program", "opencl", kernel, *settings.split()
    )


@pytest.fixture(autouse=True)
def _needs_builtins():
    skip_if_sanitized("the kernels' text is that of the plain build")
    if subprocess.run([*CLANG, "-mcpu=gfx900"], input=b"", capture_output=True).returncode:
        pytest.skip(f"{BUILTINS} is missing, or newer than clang")


@pytest.mark.parametrize("chip", ["gfx900", "gfx1030"])
@pytest.mark.parametrize(("kernel", "settings"), VARIANTS)
def test_the_tally_is_a_native_add(kernel, settings, chip):
    atomics = global_atomics(transport_program(kernel, f"{settings} saves=1"), chip)
    assert set(atomics) == {"global_atomic_add"}
    assert len(atomics) > 2, "the counters of photons and records account for two"


def test_the_exchange_loop_would_be_noticed():
    atomics = global_atomics(transport_program("voxels", "field=exchange saves=1"), "gfx900")
    assert "global_atomic_cmpswap" in atomics
