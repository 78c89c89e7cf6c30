"""Times each feature beyond a plain run, beside pmcx, pmcxcl or pmmc on the same call.

python -m bench.features --device cpu|cuda|opencl [--peer pmcxcl|pmcx|pmmc] [--photons N]
"""

import argparse
import importlib.util
import json
import multiprocessing
import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from . import features_cases, process
from .features_cases import Feature, Settings
from .jarray import Json
from .wheel import load

Timing = tuple[float, float]  # Seconds, and the size of the output.

WARMING_PHOTONS = 2000
COUNTED = ("traj", "detp")
PEER_ERRORS = (RuntimeError, ValueError, KeyError, process.RunError)


def call(
    run: Callable[[Settings], Settings], feature: Feature, photons: int, own_keys: Settings
) -> Timing:
    keys = own_keys | {"nphoton": photons}
    if feature.first:
        first = run(feature.first | keys)
        keys |= {"seed": first["seeds"], "detphotons": first["detp"]}
        run(feature.settings | keys)  # pmcxcl compiles again for each number of seeds.
    start = time.perf_counter()
    output = run(feature.settings | keys)[feature.output]
    seconds = time.perf_counter() - start
    size = output.shape[1] if feature.output in COUNTED else np.abs(output).sum(dtype=float)
    return seconds, float(size)


def silence() -> None:
    """The peers print from C."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)


def call_peer(name: str, feature: Feature, photons: int, keys: Settings, limit_s: float) -> Timing:
    # With no handler the signal ends the process, even inside a call that never returns.
    signal.setitimer(signal.ITIMER_REAL, limit_s)
    try:
        return call(load(name).run, feature, photons, keys | feature.peer)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class Peer:
    """A wheel in a process of its own, which is replaced if it crashes or hangs."""

    def __init__(self, name: str, keys: Settings, limit_s: float) -> None:
        self.call = partial(call_peer, name, keys=keys, limit_s=limit_s)
        self.restart()

    def restart(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), silence)

    def begin(self, feature: Feature, photons: int) -> Future[Timing]:
        return self.pool.submit(self.call, feature, photons)

    def measure(self, warming: Future[Timing], feature: Feature, photons: int) -> Timing:
        try:
            warming.result()
            return self.begin(feature, photons).result()
        except BrokenProcessPool:
            self.restart()
            raise process.RunError("crashed, or passed --timeout") from None


def print_row(name: str, ours: Timing, measure_peer: Callable[[], Timing]) -> None:
    try:
        seconds, size = measure_peer()
        agreement = f"{ours[1] / size:.3f}" if size else "its output is empty"
        cells = f"{seconds:.3g} | {seconds / ours[0]:.1f}x | {agreement}"
    except PEER_ERRORS as error:
        cells = f"failed: {' '.join(str(error).split())} | |"
    print(f"| {name} | {ours[0]:.3g} | {cells} |", flush=True)


def compare_calls(feature: Feature, photons: int, module: str, peer: Peer) -> None:
    run = importlib.import_module(f"lightfast.{module}").run
    photons = round(photons * feature.share)
    # Both compile at once, and are then timed in turn.
    warming = peer.begin(feature, WARMING_PHOTONS)
    call(run, feature, WARMING_PHOTONS, {})
    warming.exception()
    ours = call(run, feature, photons, {})
    print_row(feature.name, ours, partial(peer.measure, warming, feature, photons))


def time_command(command: list[str], document: Json, photons: int, limit_s: float) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "in.json").write_text(json.dumps(document))
        for count in (WARMING_PHOTONS, photons):
            flags = ["-f", "in.json", "-n", str(count), "-E", "1", "-s", "out", "-F", "bin"]
            done = process.run([*command, *flags], folder, {}, limit_s)
            done.check()
        return done.wall_s, float(np.fromfile(folder / "out.bin").sum())


def located(program: str) -> str:
    return str(Path(shutil.which(program) or program).absolute())


def compare_commands(args: argparse.Namespace, name: str, document: Json, flags: list[str]) -> None:
    def timed(program: str, *words: str) -> Timing:
        command = [located(program), *words, *flags]
        return time_command(command, document, int(args.photons), args.timeout)

    def fastest_engine() -> Timing:
        if args.device == "cpu":
            return timed(args.mmc, "-c", "sse", "-G", "-1")
        timings = []
        with suppress(process.RunError):  # It refuses some meshes, and may not have been built.
            timings.append(timed(args.mmc, "-c", "cuda", "-G", "1"))
        return min([*timings, timed(args.mmc, "-c", "opencl", "-G", "1")])

    print_row(f"{name}, as commands", timed(args.lightfast, "photon"), fastest_engine)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cpu", "cuda", "opencl"), default="cpu")
    parser.add_argument("--peer", choices=("pmcx", "pmcxcl", "pmmc"), default="pmcxcl")
    parser.add_argument("--photons", type=float)
    parser.add_argument("--only", default="", help="the features whose names hold this text")
    parser.add_argument("--timeout", type=float, help="seconds for a peer's call")
    parser.add_argument("--deadline", type=float, help="seconds in which a feature may begin")
    parser.add_argument("--lightfast", default="build/lightfast", help="for the commands' rows")
    parser.add_argument("--mmc", default="mmc", help="likewise")
    chosen = parser.parse_args()
    if not importlib.util.find_spec("lightfast"):
        parser.error("cannot import lightfast; install it, or set PYTHONPATH=build/python")
    if not importlib.util.find_spec(f"_{chosen.peer}"):
        parser.error(f"the peer is not installed: pip install {chosen.peer}")
    parser.set_defaults(photons=3e5, timeout=120, deadline=np.inf)
    if chosen.device != "cpu":
        in_mesh = {"photons": 1e7, "timeout": 8, "deadline": 30}
        parser.set_defaults(**(in_mesh if chosen.peer == "pmmc" else {"photons": 3e7}))
    return parser.parse_args()


def main() -> None:
    args, start = parse(), time.monotonic()
    photons, in_mesh = int(args.photons), args.peer == "pmmc"
    os.environ["LIGHTFAST_DEVICE"] = args.device
    engine = {"compute": "sse" if args.device == "cpu" else "opencl"} if in_mesh else {}
    peer = Peer(args.peer, engine, args.timeout)

    features = features_cases.mesh_features() if in_mesh else features_cases.voxel_features()
    module = "pmmc" if in_mesh else "pmcx"
    rows = {each.name: partial(compare_calls, each, photons, module, peer) for each in features}
    if in_mesh:
        commands = features_cases.mesh_commands().items()
        rows = {name: partial(compare_commands, args, name, *job) for name, job in commands} | rows

    print(f"| Feature | Lightfast, s | {args.peer}, s | Ratio | Output, ours over theirs |")
    print("|---|---|---|---|---|")
    for name in (name for name in rows if args.only in name):
        if time.monotonic() - start < args.deadline:
            rows[name]()
        else:
            print(f"| {name} | past --deadline | | | |")


if __name__ == "__main__":
    main()
