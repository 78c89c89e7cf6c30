"""A default GPU that fails gives way to the next device, a named one does not, and both say why."""

import os
import signal

import failing_drivers
import pytest
from small_jobs import JOBS, contents, write_inputs
from test_cli_fnirs import rows_of

CAUSES = {
    "compile": "NVRTC cannot compile the kernel: kernel(1): error: the stand-in refuses",
    "builtins": "NVRTC cannot compile: NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
    "memory": "MB on cuda:0: CUDA cannot allocate: out of memory",
    "launch": "CUDA cannot run the kernel: it failed (error 719)",
}
AFTER_A_RUN = {"opencl": "event", "STAND_IN_RELEASED": "sign", "STAND_IN_AFTER": "sign"}


@pytest.fixture
def folder(tmp_path):
    write_inputs(tmp_path)
    return tmp_path


def attempt(folder, name, flags="", out="out", **faults):
    words = f"{JOBS[name].format(out)} {flags}".split()
    return failing_drivers.attempt(folder, [os.environ["LIGHTFAST"], *words], **faults)


def assert_as_on_the_cpu(folder, name):
    assert attempt(folder, name, "--device cpu", "wanted").returncode == 0
    assert contents(folder / "out") == contents(folder / "wanted")


@pytest.mark.parametrize(
    ("name", "fault"),
    [(name, "launch") for name in ("photon", "fnirs", "spheres", "planet", "run")]
    + [("photon", "compile"), ("photon", "memory"), ("planet", "memory"), ("run", "builtins")],
)
def test_the_cpu_takes_over_and_says_why(folder, name, fault):
    run = attempt(folder, name, cuda=fault)
    assert run.returncode == 0
    assert run.stderr.startswith("lightfast: cuda:0 failed, so cpu takes over: ")
    assert CAUSES[fault] in run.stderr
    assert CAUSES[fault].split(":")[0] in run.stdout
    assert_as_on_the_cpu(folder, name)


def test_each_gpu_is_tried_in_turn(folder):
    run = attempt(folder, "photon", cuda="memory", opencl="clCreateBuffer")
    first, second = run.stderr.splitlines()
    assert "cuda:0 failed, so opencl:0 takes over" in first
    assert "opencl:0 failed, so cpu takes over" in second
    assert "clCreateBuffer gave CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)" in second
    assert_as_on_the_cpu(folder, "photon")


@pytest.mark.parametrize(
    ("name", "flags", "variables"),
    [
        ("photon", "--device cuda", {}),
        ("photon", "-G 1", {}),
        ("photon", "", {"LIGHTFAST_DEVICE": "cuda"}),
        ("photon", "--shard 1/2", {}),
        ("run", "--unchecked", {}),
    ],
)
def test_some_runs_stay_on_their_device(folder, name, flags, variables):
    run = attempt(folder, name, flags, cuda="launch", **variables)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert CAUSES["launch"] in run.stderr
    assert not contents(folder / "out")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (None, "clGetPlatformIDs gave CL_PLATFORM_NOT_FOUND_KHR"),
        ("clGetDeviceIDs", "clGetDeviceIDs gave CL_OUT_OF_RESOURCES"),
        ("clGetDeviceInfo", "clGetDeviceInfo gave CL_OUT_OF_RESOURCES"),
        ("clCreateCommandQueue", "clCreateCommandQueue gave CL_OUT_OF_RESOURCES"),
        ("clBuildProgram", "clBuildProgram gave CL_OUT_OF_RESOURCES"),
        ("event", "run the kernel: the kernel's event gave CL_OUT_OF_RESOURCES"),
    ],
)
def test_a_broken_opencl_driver_is_named(folder, fault, cause):
    named = attempt(folder, "run", "--device opencl", opencl=fault)
    assert (named.returncode, cause in named.stderr) == (1, True)
    by_default = attempt(folder, "run", opencl=fault)
    assert (by_default.returncode, cause in by_default.stdout) == (0, True)


def test_a_run_that_has_been_saved_is_left_to_be_resumed(folder):
    flags = "-n 1e12 -d 0 --checkpoint 0.001"
    run = attempt(folder, "photon", flags, opencl="event", STAND_IN_AFTER="out/out.ckpt")
    assert run.returncode == 1
    assert "photons; add --resume" in run.stderr
    assert "CL_OUT_OF_RESOURCES" in run.stderr
    assert list(contents(folder / "out")) == ["out.ckpt"]


def test_finished_channels_outlive_their_device(folder):
    assert attempt(
        folder, "fnirs", "--device opencl", LIGHTFAST_RESCUE=".", **AFTER_A_RUN
    ).returncode
    (refuge,) = folder.glob("lightfast-rescued-*")
    saved = rows_of(refuge / "out.csv")
    assert [row["quality"] for row in saved] == ["ok", "not_run"] * 2

    (folder / "sign").unlink()
    assert "so cpu takes over" in attempt(folder, "fnirs", **AFTER_A_RUN).stderr
    assert attempt(folder, "fnirs", "--device cpu", "wanted").returncode == 0
    mixed, on_the_cpu = rows_of(folder / "out/out.csv"), rows_of(folder / "wanted/out.csv")
    assert (mixed[::2], mixed[1::2]) == (saved[::2], on_the_cpu[1::2])


def test_finished_channels_outlive_a_signal(folder):
    faults = AFTER_A_RUN | {"opencl": "signal"}
    run = attempt(folder, "fnirs", "--device opencl", LIGHTFAST_RESCUE=".", **faults)
    assert run.returncode == -signal.SIGTERM
    (refuge,) = folder.glob("lightfast-rescued-*")
    assert refuge.name in run.stderr
    assert [row["quality"] for row in rows_of(refuge / "out.csv")] == ["ok", "not_run"] * 2


def test_finished_pictures_outlive_their_device(folder):
    (folder / "in.xyz").write_text("1\n\nC 0 0 0\n" * 3)
    words = "spheres in.xyz --size 9x9 --samples 1 --occlusion 2 --device opencl -o out/a.png"
    run = failing_drivers.attempt(folder, [os.environ["LIGHTFAST"], *words.split()], **AFTER_A_RUN)
    assert (run.returncode, list(contents(folder / "out"))) == (1, ["a-0000.png"])
    assert "only the first 1 picture(s) were drawn: OpenCL cannot run" in run.stderr
