"""The package as a guest in a process: threads, forks, signals, progress and memory."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import lightfast
import pytest

SCENE = {"bench": "cube60", "device": "cpu", "threads": 1}
ENDLESS = SCENE | {"photons": 1e14}


def field(seed):
    return lightfast.photon(**SCENE, photons=500, seed=seed).field.tobytes()


def script(text):
    words = [sys.executable, "-c", f"import lightfast\nSCENE = {SCENE}\n{text}"]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_get_the_results_of_calls_in_turn():
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(field, range(1, 9)))
    assert together == [field(seed) for seed in range(1, 9)]
    assert len(set(together)) == 8


def test_two_calls_are_under_way_at_once_and_a_callback_can_end_them():
    meeting = threading.Barrier(2, timeout=60)

    def progress(done, whole):
        assert done < whole == 10**14
        meeting.wait()
        raise ZeroDivisionError

    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(lightfast.photon, **ENDLESS, progress=progress) for _ in range(2)]
    assert [type(call.exception()) for call in calls] == [ZeroDivisionError] * 2


def test_several_devices_share_a_run_and_report_to_the_callers_thread():
    options, callers = SCENE | {"photons": 2e4, "seed": 1}, set()
    shared = lightfast.photon(**options | {"device": ("cpu", "cpu")})
    assert shared.report["scale"]["devices"] == 2
    assert shared.field.tobytes() == lightfast.photon(**options).field.tobytes()

    def progress(*_):
        callers.add(threading.get_ident())
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        lightfast.photon(**ENDLESS | {"device": "cpu,cpu"}, progress=progress)
    assert callers == {threading.get_ident()}
    with pytest.raises(NotImplementedError, match="only a photon run"):
        lightfast.planet(size=4, device="cpu,cpu")
    with pytest.raises(RuntimeError, match="cuda:99"):
        lightfast.photon(**options | {"device": "cpu,cuda:99"})


def test_ctrl_c_ends_a_run_and_the_next_one_works():
    """The timer's thread can send the signal only if the run has released the GIL."""
    text = """import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    lightfast.photon(**SCENE, photons=1e14)
except KeyboardInterrupt:
    print(lightfast.photon(**SCENE, photons=10).report["photons"])"""
    assert script(text) == "10\n"


def test_a_fork_keeps_the_cpu_and_refuses_drivers_that_were_started():
    text = """import multiprocessing
def absorbed(device):
    try:
        return lightfast.photon(**SCENE | {"device": device}, photons=500, seed=1).absorbed
    except RuntimeError as error:
        return error
expected = absorbed("cpu")
lightfast.devices()
with multiprocessing.get_context("fork").Pool(2) as pool:
    first, second, refusal = pool.map(absorbed, ["cpu", "cpu", "opencl"])
print(first == second == expected, refusal)"""
    assert script(text).startswith("True CUDA and OpenCL cannot be used after a fork")


def test_progress_is_shown_when_asked_for(capsys):
    lightfast.photon(**SCENE, photons=1e4, progress=True)
    printed = capsys.readouterr()
    assert (printed.out, printed.err.split()[-1], printed.err[-1]) == ("", "100%", "\n")


def test_calls_and_refusals_keep_no_memory(monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")  # It counts as in use.
    text = """import ctypes, gc, sys, numpy as np
from lightfast import pmcx
class Heap(ctypes.Structure):
    _fields_ = [(str(i), ctypes.c_size_t) for i in range(10)]
heap = ctypes.CDLL(None).mallinfo2
heap.restype = Heap
cfg = dict(vol=np.ones((8, 8, 8), "u1"), prop=np.ones((2, 4)), nphoton=1, srcpos=[4, 4, 1],
           srcdir=[0, 0, 1], device="cpu", threads=1)
def used(calls):
    for _ in range(calls):
        pmcx.run(cfg)
        lightfast.take(cfg["vol"], [1], device="cpu")
        try:
            pmcx.run(cfg, srcdir=[0, 0, 0])
        except ValueError:
            pass
    gc.collect()
    return np.array([getattr(heap(), "7"), sys.getallocatedblocks(), sys.getrefcount(cfg["vol"])])
before = used(50)
print(*(used(200) - before) / 200)"""
    heap_bytes, objects, references = map(float, script(text).split())
    assert heap_bytes < 32  # The least that malloc takes.
    assert objects < 0.5
    assert references == 0
