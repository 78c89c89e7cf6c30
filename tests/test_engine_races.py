"""Tiny runs in Oclgrind, which simulates an OpenCL device and checks every access to memory."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command import clear_mesh, clear_volume
from toolchain import build_folder, skip_if_sanitized

DRIVER = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
# Optimising and inlining both leave intrinsics that Oclgrind does not know.
BUILD_OPTIONS = "-cl-opt-disable -Dalways_inline=noinline"
# Oclgrind runs a thread to its end before the next, so in a long slice one would take every photon.
PINS = "field=window:64,group=32x2,turns=1,rounds=3"


def is_an_early_look(report):
    """The one race that is meant: a look at a word before an atomic swap. A slot of the window gets
    its owner once, and a thread that looks too early only adds to global memory instead. An
    exchange loop that looks too early goes round again."""
    return all(sign in report for sign in ("Read-write data race", "load volatile", "cmpxchg"))


def simulate(folder, command, working_folder=None, **settings):
    """Gives the output of a command that succeeds with no fault that Oclgrind can see."""
    skip_if_sanitized("the kernels' text is that of the plain build")
    if not (shutil.which("oclgrind") and DRIVER.exists()):
        pytest.skip("Oclgrind is not installed")
    (folder / "oclgrind.icd").write_text(f"{DRIVER}\n")
    simulator = ["oclgrind", "--data-races", "--max-errors", "1000000", "--log", folder / "log"]
    settings |= {"OCL_ICD_VENDORS": str(folder), "LIGHTFAST_CACHE": str(folder)}
    run = subprocess.run(
        [*simulator, "--build-options", BUILD_OPTIONS, *command],
        cwd=working_folder or folder,
        env=os.environ | settings | {"LIGHTFAST_DEVICE": "opencl"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    reports = re.split(r"\n(?=\S)", (folder / "log").read_text())
    faults = [report for report in reports if report.strip() and not is_an_early_look(report)]
    assert not faults, faults[0]
    assert run.returncode == 0, run.stderr
    assert "Oclgrind" in run.stdout
    return run.stdout


@pytest.mark.parametrize("make_scene", [clear_volume, clear_mesh])
def test_photons_neither_race_nor_leave_their_arrays(tmp_path, make_scene):
    scene = make_scene()
    scene["Session"].update(Photons=100, DoMismatch=1)
    scene["Domain"]["Media"][1:] = [[0.2, 2, 0.5, 1.3], [0.1, 1, 0, 1.4]]
    scene["Optode"]["Detector"][1]["R"] = 4
    (tmp_path / "in.json").write_text(json.dumps(scene))
    simulate(tmp_path, [os.environ["LIGHTFAST"], "photon", "-f", "in.json", "--pin", PINS])


@pytest.mark.parametrize(
    ("program", "tests"),
    [
        ("examples", "faults"),
        ("examples", "lookup"),
        ("examples", "faults_branchless"),
        ("examples", "lookup_apart"),
        ("examples", "bursts"),
        ("examples", "histogram"),
        ("examples", "spheres"),
        ("examples", "every_word"),
        ("adds", "each_way*"),
        ("adds", "narrow*"),
        ("split", "odd*"),
        ("mistakes", "an_index*"),
    ],
)
def test_generated_placements_neither_race_nor_miss_a_barrier(tmp_path, program, tests):
    command = [build_folder() / "tests" / f"test_engine_{program}"]
    output = simulate(tmp_path, command, Path(__file__).parent, LIGHTFAST_TEST=tests)
    assert "[       OK ]" in output
