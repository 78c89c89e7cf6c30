"""A tiny run in Oclgrind, which simulates an OpenCL device and checks every access to memory."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import clear_mesh, clear_volume
from toolchain import skip_if_sanitized

DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# Optimising and inlining both leave intrinsics that Oclgrind does not know.
BUILD_OPTIONS = "-cl-opt-disable -Dalways_inline=noinline"
# Oclgrind runs a thread to its end before the next, so in a long slice one would take every photon.
PINS = "field=window:64,group=32x2,turns=1,rounds=3"


def is_a_look_at_an_owner(report):
    """The one race that is meant. A slot of the window gets its owner once, by an atomic swap, and
    a thread that reads it too early only adds to global memory instead."""
    signs = ("Read-write data race at local memory", "load volatile", "atomic_cmpxchg")
    return all(sign in report for sign in signs)


@pytest.mark.parametrize("make_scene", [clear_volume, clear_mesh])
def test_threads_neither_race_nor_leave_their_arrays(tmp_path, make_scene):
    skip_if_sanitized("the kernels' text is that of the plain build")
    if not (shutil.which("oclgrind") and DRIVER.exists()):
        pytest.skip("Oclgrind is not installed")
    scene = make_scene()
    scene["Session"].update(Photons=100, DoMismatch=1)
    scene["Domain"]["Media"][1:] = [[0.2, 2, 0.5, 1.3], [0.1, 1, 0, 1.4]]
    scene["Optode"]["Detector"][1]["R"] = 4
    (tmp_path / "in.json").write_text(json.dumps(scene))
    (tmp_path / "oclgrind.icd").write_text(f"{DRIVER}\n")

    simulator = ["oclgrind", "--data-races", "--max-errors", "1000000", "--log", "log"]
    program = [os.environ["LIGHTFAST"], "photon", "-f", "in.json", "--device", "opencl"]
    folder = str(tmp_path)
    settings = {"OCL_ICD_VENDORS": folder, "LIGHTFAST_CACHE": folder}
    run = subprocess.run(
        [*simulator, "--build-options", BUILD_OPTIONS, *program, "--pin", PINS],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=300,
    )
    reports = re.split(r"\n(?=\S)", (tmp_path / "log").read_text())
    faults = [report for report in reports if report.strip() and not is_a_look_at_an_owner(report)]
    assert not faults, faults[0]
    assert run.returncode == 0, run.stderr
    assert "Oclgrind" in run.stdout
