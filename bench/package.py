"""Times the Python package beside the command, pmcx or pmcxcl, and NumPy.

It imports `lightfast`, so install it or set PYTHONPATH=build/python. A missed target is marked (!).
"""

import argparse
import ctypes
import importlib
import importlib.util
import multiprocessing
import os
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import lightfast
import numpy as np
from lightfast import pmcx

from . import voxels, wheel
from .jarray import Json
from .library import common_options, median_ms, print_heading, print_row
from .ours import Lightfast
from .program import Job
from .scenes import INPUT, Library, MissingDataError
from .suites.transport import CASES

TURNS = 3
SHARE_OF_PHOTONS = 0.5  # Of those in the transport suite.


def judged(ratio: float, met: bool) -> str:
    return f"{ratio:.2f}" + ("" if met else " **(!)**")


def small_call(photons: float) -> Json:
    document = voxels.cube60(reflect=True)
    settings = wheel.common_settings(document) | wheel.voxel_settings(document)
    del settings["shapes"]  # The volume is all tissue already.
    return settings | {"nphoton": photons}


def time_transport(args: argparse.Namespace, work: Path) -> None:
    columns = "Scene", "Command", "Python", "Ratio (target 0.95)", "Python, whole call"
    print_heading(f"Photons/ms, the best of {TURNS} turns", *columns)
    command, scenes = (
        Lightfast(str(args.build.resolve() / "lightfast"), args.device),
        Library(work, args.data),
    )
    for case in CASES:
        try:
            scene = scenes.get(case.scene)
        except MissingDataError as error:
            print_row((case.scene, error, "", "", ""))
            continue
        photons = int(SHARE_OF_PHOTONS * (case.gpu if args.on_gpu else case.cpu))
        job = Job(scene, photons, work, args.threads)
        os.environ["LIGHTFAST_CACHE"] = job.environment()["LIGHTFAST_CACHE"]
        by_command, by_python, whole = 0.0, 0.0, 0.0
        for _ in range(TURNS):
            by_command = max(by_command, command.run(job, 60).photons_per_ms)
            start = timeit.default_timer()
            result = lightfast.photon(
                scene.folder / INPUT, photons=photons, seed=job.seed, **args.where
            )
            whole = max(whole, photons / (1e3 * (timeit.default_timer() - start)))
            by_python = max(by_python, result.report["photons_per_ms"])
        ratio = by_python / by_command
        print_row((case.scene, by_command, by_python, judged(ratio, ratio >= 0.95), whole))


def time_peer(name: str) -> float:
    """Needs a process of its own, because the peer prints."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # Unless the system's C++ library is loaded before the wheel, PoCL fails to build its kernel.
    ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
    call = partial(importlib.import_module(f"_{name}").run, small_call(1e4))
    call()
    return median_ms(call, 3)


def time_call(args: argparse.Namespace, _: Path) -> None:
    peer = "pmcx" if args.on_gpu else "pmcxcl"
    print_heading("A warm call of 1e4 photons in cube60b, ms", "Ours", peer, "Ratio (target 5)")
    call = partial(pmcx.run, small_call(1e4) | args.where)
    call()
    ours = median_ms(call, 1)
    if importlib.util.find_spec(f"_{peer}") is None:
        print_row((ours, "not installed", ""))
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        theirs = process.submit(time_peer, peer).result()
    print_row((ours, theirs, judged(theirs / ours, theirs >= 5 * ours)))


def measure_memory(args: argparse.Namespace, _: Path) -> None:
    print_heading("Resident MB", "After 100 calls", "After 1100", "Ratio (target 1.02)")
    settings, sizes = small_call(100) | args.where, []
    for calls in (100, 1000):
        for seed in range(calls):
            pmcx.run(settings, seed=seed + 1)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        sizes.append(pages * os.sysconf("SC_PAGESIZE") / 1e6)
    print_row((*sizes, judged(sizes[1] / sizes[0], sizes[1] <= 1.02 * sizes[0])))


def microseconds(call: Callable[[], object]) -> float:
    return 1e6 * min(timeit.repeat(call, number=200, repeat=10)) / 200


def time_lookups(args: argparse.Namespace, _: Path) -> None:
    columns = "Job", "NumPy", "Ours", "Ratio (target 10)", "Ours, with the device named"
    print_heading("Look-ups of 100 items, µs", *columns)
    random = np.random.default_rng(1)
    table, index, x = random.random(200), random.integers(0, 200, 100), random.random(100)
    jobs = {"take": (table, index), "interp": (x, np.sort(table), table), "bincount": (index,)}
    for name, arrays in jobs.items():
        call = partial(getattr(lightfast, name), *arrays)
        theirs, ours = microseconds(partial(getattr(np, name), *arrays)), microseconds(call)
        named = microseconds(partial(call, **args.where))
        print_row((name, theirs, ours, judged(ours / theirs, ours <= 10 * theirs), named))


PARTS = {
    "memory": measure_memory,
    "lookup": time_lookups,
    "call": time_call,
    "transport": time_transport,
}


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--data", type=Path, help="the folder of atlases and meshes")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    args = parser.parse_args()
    first = lightfast.photon(bench="cube60", photons=1, device=args.device, threads=args.threads)
    device = first.report["device"]
    print(f"{device['id']}: {device['name']}, {device['driver']}")
    args.device, args.on_gpu = device["id"], device["id"] != "cpu"
    args.where = {"device": args.device, "threads": args.threads}
    with tempfile.TemporaryDirectory() as work:
        for part in args.parts:
            PARTS[part](args, Path(work))


if __name__ == "__main__":
    main()
