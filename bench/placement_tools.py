"""Compiles the two libraries that bench/placement.py needs besides Lightfast's."""

import os
import shutil
from pathlib import Path

from .placement_cases import ROOT
from .process import RunError, run

READS, PHOTON = "reads.so", "photon.so"


def compile_with(folder: Path, *command: object) -> None:
    if not shutil.which(str(command[0])):
        raise RunError(f"{command[0]} is not installed")
    run([str(word) for word in command], folder, {}, timeout_s=120).check()


def compile_reads(folder: Path, architecture: str) -> None:
    flags = ("-O3", "--fmad=false", f"-arch={architecture}", "-shared", "-Xcompiler", "-fPIC")
    compile_with(folder, "nvcc", *flags, ROOT / "bench" / "kernels" / "reads.cu", "-o", READS)


def compile_photon(folder: Path, build: Path) -> None:
    """The readers of scene files are in the static libraries only."""
    parts = ("formats/liblightfast_formats.a", "liblightfast_core.a", "liblightfast_kernels.a")
    compile_with(
        *(folder, os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE"),
        *(f"-I{ROOT}/include", f"-I{ROOT}/src", ROOT / "bench" / "placement_photon.c"),
        *(build / "src" / part for part in parts),
        *("-Wl,-Bsymbolic,--no-undefined,--as-needed,-u,lf_device_open", "-o", PHOTON),
        *("-lcjson", "-lisal", "-llzma", "-llz4", "-llz", "-lnettle", "-lz", "-lm", "-ldl"),
        "-pthread",
    )
