"""What only an NVIDIA driver would see, checked against the CUDA toolkit. No card is needed."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from toolchain import build_folder, output_of, skip_if_sanitized

ROOT = Path(__file__).parent.parent
TOOLKIT = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
DECLARATIONS = ROOT / "src/device/cuda_driver.h"
BUILTINS = Path("/usr/lib/clc/nvptx64--nvidiacl.bc")

# A handle may be passed as a pointer and an enum as an int, but every size must be the same.
SAME_CALLS = """
#undef cuEventElapsedTime /* The first version, which older drivers have too. */
extern "C" CUresult cuEventElapsedTime(float *, CUevent, CUevent);
template <class T> constexpr long shape = sizeof(T);
template <> constexpr long shape<float> = -4;
template <> constexpr long shape<void> = 0;
template <class T> constexpr long shape<const T> = shape<T>;
template <class A, class B> constexpr bool alike = shape<A> == shape<B>;
template <class A, class B> constexpr bool alike<A *, B *> = !shape<A> || alike<A, B>;
template <class B> constexpr bool alike<void *, B *> = true;
template <class B> constexpr bool alike<const void *, B *> = true;
template <class... A, class... B> constexpr bool same(int (*)(A...), CUresult (*)(B...))
{
    return (alike<A, B> && ...);
}
#define COMPARE(name, ...) static_assert(same((int (*)(__VA_ARGS__))nullptr, name), #name);
DRIVER_FUNCTIONS(COMPARE)
"""
FIELDS = {
    ("cuda_resource", "CUDA_RESOURCE_DESC"): {
        "type": "resType",
        "memory": "res.linear.devPtr",
        "format": "res.linear.format",
        "channels": "res.linear.numChannels",
        "bytes": "res.linear.sizeInBytes",
    },
    ("cuda_texture", "CUDA_TEXTURE_DESC"): {"filter_mode": "filterMode", "flags": "flags"},
}


def need(path):
    skip_if_sanitized("it runs nothing of the build's")
    if not path.exists():
        pytest.skip(f"{path} is missing")
    return path


def test_our_declarations_are_those_of_cuda_h():
    header = need(TOOLKIT / "include/cuda.h")
    enums = re.findall(r"enum \{ /\* (\w+) \*/(.*?)\}", DECLARATIONS.read_text(), re.DOTALL)
    assert len(enums) == DECLARATIONS.read_text().count("enum {")
    claims = [
        f"(int){name} == (int){prefix}{name}"
        for prefix, body in enums
        for name in re.findall(r"(\w+) =", body)
    ]
    for (ours, theirs), fields in FIELDS.items():
        claims += [f"offsetof({ours}, {a}) == offsetof({theirs}, {b})" for a, b in fields.items()]
    text = f'#include "{header}"\n#include "{DECLARATIONS}"\n{SAME_CALLS}'
    text += "".join(f"static_assert({claim});\n" for claim in claims)
    output_of(*shlex.split("clang -x c++ -std=c++17 -fsyntax-only -"), text=text)


def test_each_function_is_bound_by_the_version_that_cuda_h_declares():
    header = need(TOOLKIT / "include/cuda.h")
    names = re.findall(r"F\((cu\w+)", DECLARATIONS.read_text())
    stems = " ".join(name.removesuffix("_v2") for name in names)
    renamed = output_of("clang", "-E", "-P", "-", text=f'#include "{header}"\n{stems}').split()
    kept_old = {"cuEventElapsedTime_v2": "cuEventElapsedTime"}
    assert [kept_old.get(name, name) for name in renamed[-len(names) :]] == names
    exported = output_of("nm", "-D", need(TOOLKIT / "lib64/stubs/libcuda.so")).split()
    assert set(names) <= set(exported)


@pytest.mark.parametrize(
    ("kernel", "pins", "instructions"),
    [
        ("voxels", "field=window", ["bar.warp.sync", "vote.sync.all"]),
        (
            ROOT / "tests/kernel/tallies.c",
            "floats=narrow,doubles=atomic",
            ["red.global.add.f32", "red.global.add.f64"],
        ),
    ],
    ids=["voxels", "tallies"],
)
def test_the_ptx_within_opencl_assembles(tmp_path, kernel, pins, instructions):
    assembler = need(TOOLKIT / "bin/ptxas")
    program = output_of(build_folder() / "tests/print_program", "opencl", kernel, pins)
    clang = shlex.split(
        "clang -x cl -cl-std=CL1.2 -O2 -w -target nvptx64-nvidia-nvcl -march=sm_75 -Dasm=__asm__ "
        "-Dswap_long_if_equal=__sync_val_compare_and_swap "
        "-D__NV_CL_C_VERSION=120 -Xclang -target-feature -Xclang +ptx64 "
        # These have no code for this target, and do not matter here.
        "-Dnative_log2=native_sqrt -Dnative_exp2=native_sqrt "
        "-Dnative_sin=native_sqrt -Dnative_cos=native_sqrt "
        f"-Xclang -mlink-builtin-bitcode -Xclang {need(BUILTINS)} -S -o - -"
    )
    if subprocess.run(clang, input=b"", capture_output=True).returncode:
        pytest.skip(f"{BUILTINS} is newer than clang")
    ptx = output_of(*clang, text=program)
    assert all(instruction in ptx for instruction in instructions)
    (tmp_path / "k.ptx").write_text(ptx)
    output_of(assembler, "-arch=sm_75", "-O0", "-c", tmp_path / "k.ptx", "-o", tmp_path / "k.o")


@pytest.mark.parametrize("extras", [0, 8191], ids=["plain", "everything"])
def test_a_threads_arguments_and_state_stay_in_registers(tmp_path, extras):
    """One address that the compiler cannot see through moves them all to slow memory."""
    compiler = need(TOOLKIT / "bin/nvcc")
    constants = ["saves", "storage", "detects", f"extras={extras}"]
    program = output_of(build_folder() / "tests/print_program", "cuda", "mesh", "", *constants)
    (tmp_path / "k.cu").write_text(program)
    ptx = output_of(compiler, "-w", "-ptx", tmp_path / "k.cu", "-o", "/dev/stdout")
    assert ".entry" in ptx
    assert sum(map(int, re.findall(r"__local_depot\d*\[(\d+)\]", ptx))) <= 128
