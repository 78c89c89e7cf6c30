"""Times each feature beyond a plain run through Python, beside pmcx or pmcxcl on the same call.

python -m bench.features --device cpu|cuda|opencl [--peer pmcxcl] [--photons N]
"""

import argparse
import contextlib
import ctypes
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .wheel import load

Settings = dict[str, Any]
Run = Callable[[Settings], Settings]

OMEGA = 2 * np.pi * 100e6
WARMING_PHOTONS = 2000
PATTERNS = 8
SOURCES = 4

CUBE: Settings = {
    "vol": np.ones((60, 60, 60), np.uint8, order="F"),
    "prop": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]],
    "tstart": 0,
    "tend": 5e-9,
    "tstep": 5e-9,
    "srcpos": [29, 29, 0],
    "srcdir": [0, 0, 1],
    "issrcfrom0": 1,
    "issavedet": 0,
    "seed": 1,
}
DETECTORS: Settings = {"issavedet": 1, "detpos": [[29, 19, 0, 4], [29, 39, 0, 4]]}
SEVERAL: Settings = {
    "srcpos": [[15 + 10 * i, 29, 0, 1] for i in range(SOURCES)],
    "srcdir": [[0, 0, 1, 0]] * SOURCES,
}
SHARED: Settings = {
    "srctype": "pattern",
    "srcpos": [10, 10, 0],
    "srcparam1": [40, 0, 0, 16],
    "srcparam2": [0, 40, 0, 16],
    "srcnum": PATTERNS,
    "srcpattern": np.asfortranarray(
        np.random.default_rng(1).uniform(0.1, 1, (PATTERNS, 16, 16)), np.float32
    ),
}


@dataclass(frozen=True)
class Feature:
    name: str
    settings: Settings = field(default_factory=dict)
    replays: bool = False  # Only the second call, on the first one's seeds, is timed.
    share: float = 1  # Of the photons.


FEATURES = (
    Feature("plain"),
    Feature("several sources, summed", SEVERAL),
    Feature("several sources, apart", SEVERAL | {"srcid": -1}),
    Feature(f"{PATTERNS} shared patterns", SHARED),
    Feature("frequency domain", {"omega": OMEGA}),
    Feature("phase table", {"invcdf": np.linspace(-0.9, 0.9, 19, dtype=np.float32)}),
    Feature("angle table", {"angleinvcdf": np.linspace(0, 0.25, 11, dtype=np.float32)}),
    Feature("trajectories", {"debuglevel": "M"}, share=0.02),
    Feature(
        "adjoint", DETECTORS | {"outputtype": "adjoint", "detdir": [[0, 0, 1, 0]] * 2, "srcid": -1}
    ),
    Feature("replay, Jacobian", DETECTORS | {"outputtype": "jacobian"}, replays=True),
    Feature("replay, scatterings", DETECTORS | {"outputtype": "nscat"}, replays=True),
    Feature("replay, RF", DETECTORS | {"outputtype": "rf", "omega": OMEGA}, replays=True),
)


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """The peers print from C."""
    sys.stdout.flush()
    kept = os.dup(1)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        ctypes.CDLL(None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def call(run: Run, feature: Feature, photons: int) -> tuple[float, float]:
    """Its seconds, and the size of its output, which shows that both did the same work."""
    settings = CUBE | feature.settings | {"nphoton": photons}
    if feature.replays:
        first = run(CUBE | DETECTORS | {"nphoton": photons, "issaveseed": 1})
        settings |= {"seed": first["seeds"], "detphotons": first["detp"]}
    start = time.perf_counter()
    result = run(settings)
    seconds = time.perf_counter() - start
    if "traj" in result:
        return seconds, float(result["traj"].shape[1])
    return seconds, float(np.abs(result["jmua" if "jmua" in result else "flux"]).sum(dtype=float))


def measure(run: Run, feature: Feature, photons: int) -> tuple[float, float]:
    with silence():
        call(run, feature, WARMING_PHOTONS)
        return call(run, feature, round(photons * feature.share))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--peer", choices=("pmcx", "pmcxcl"), default="pmcxcl")
    parser.add_argument("--photons", type=float, help="3e5 on the CPU and 3e7 on a GPU")
    args = parser.parse_args()
    photons = int(args.photons or (3e5 if args.device == "cpu" else 3e7))
    os.environ["LIGHTFAST_DEVICE"] = args.device
    ours = importlib.import_module("lightfast.pmcx").run
    theirs = load(args.peer).run

    print(f"| Feature | Lightfast, s | {args.peer}, s | Ratio | Output, ours over theirs |")
    print("|---|---|---|---|---|")
    for feature in FEATURES:
        seconds, size = measure(ours, feature, photons)
        try:
            peer_seconds, peer_size = measure(theirs, feature, photons)
            cells = f"{peer_seconds:.3g} | {peer_seconds / seconds:.1f}x | {size / peer_size:.3f}"
        except (RuntimeError, ValueError, KeyError, ZeroDivisionError) as error:
            cells = f"failed: {error!r} | |"
        print(f"| {feature.name} | {seconds:.3g} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
