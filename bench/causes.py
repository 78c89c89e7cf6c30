"""Runs `lightfast why` on kernels with one planted cause each, and on the four questions.

python -m bench.causes --device cuda --output build/causes
"""

from __future__ import annotations

import argparse
import fnmatch
import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NO_MATTER = "placement does not matter"

SPHERES = "examples/kernels/spheres.c spheres=random:{} seen=691200"
FAULTS = "examples/kernels/{}.c planes=normal:{} points=normal:{n} height={n}"
LOOKUP = "examples/kernels/lookup.c table=random:{0} places=random:1e7:0:{0} sums=1e7"
APART = (
    "examples/kernels/lookup_apart.c table=random:N places=random:1e7:0:3200 sums=1e7 entries=3200"
)
HISTOGRAM = (
    "examples/kernels/histogram.c -n {n} bins=random:{n}:0:{0} weights=random:{n} "
    "totals={0} counts={0}"
)
STEADY = "--pin items=1,group=256"
BURSTS = "examples/kernels/bursts.c -n 1e6 marks=216000 burst={} " + STEADY
STREAMED = "--pin places=readonly,group=256"


@dataclass(frozen=True)
class Plant:
    cause: str
    slow: str  # The choice whose gap must get that cause, as KNOB=CHOICE.
    gpu: str | None = None
    cpu: str | None = None


ARITHMETIC = "bench/kernels/planted_arithmetic.c -n {} seeds=random:256 counts=4096"
PLANTS = [
    Plant("addresses", "table=constant", f"{LOOKUP.format(200)} {STEADY} {STREAMED}"),
    Plant("read rate", "planes=texture", f"{FAULTS.format('faults', 1024, n='1e6')} {STEADY}"),
    Plant(
        "footprint",
        "table=constant",
        f"bench/kernels/planted_footprint.c table=random:16384 sums=1e6 {STEADY}",
    ),
    Plant("staging", "table=shared", f"{LOOKUP.format(4096)} {STEADY},grid=full {STREAMED}"),
    Plant(
        "occupancy",
        "table=shared",
        "bench/kernels/planted_waiting.c table=random:3e4 links=random:1e5:0:1e5 ends=1e7 "
        "--pin items=1,group=128,grid=resident,links=readonly",
    ),
    Plant(
        "collisions",
        "counts=atomic",
        f"{HISTOGRAM.format(4, n='1e7')} {STEADY},totals=shared,bins=readonly,weights=readonly",
    ),
    Plant(
        "adds",
        "counts=atomic",
        f"bench/kernels/planted_runs.c -n 1e6 counts=1e6 {STEADY}",
        "bench/kernels/planted_runs.c -n 1e6 counts=1e6",
    ),
    Plant(
        "gathering",
        "counts=*[es]*",
        f"{HISTOGRAM.format('1e6', n='1e6')} {STEADY},totals=atomic,bins=readonly,weights=readonly",
        f"{HISTOGRAM.format('1e7', n='1e5')} --pin totals=atomic",
    ),
    Plant("vectors", "items=1", cpu=FAULTS.format("faults", 1024, n="1e5")),
    Plant(NO_MATTER, "", f"{ARITHMETIC.format('2e6')} {STEADY}", ARITHMETIC.format("1e4")),
]

POINTS = "--pin points=readonly,group=256"
ONLY_FIELD = (
    "photon --bench {} -n 1e7 --pin group={}x1,scatters=1,crossings=1,rounds=12,media=readonly,"
    "samples=readonly,detectors=readonly,emitters=readonly"
)
MESH_TABLES = ",".join(
    f"{name}=readonly"
    for name in ("planes", "links", "labels16", "boxes", "leaves", "corners", "slopes")
)
QUESTIONS = {
    "spheres": f"{SPHERES.format('N')} --sweep 100,8000 --pin group=256",
    "bursts": f"{BURSTS.format('N')} --sweep 1,16",
    "bursts-voxels": f"{ONLY_FIELD.format('cube60b', 1024)},labels8=readonly",
    "bursts-mesh": f"{ONLY_FIELD.format('dmmc-cube60b', 640)},{MESH_TABLES}",
    "faults": f"{FAULTS.format('faults', 'N', n='2.5e6')} --sweep 1024,4096,8192 {POINTS}",
    "faults-branchless": f"{FAULTS.format('faults_branchless', 1024, n='2.5e6')} {POINTS}",
    "lookup": f"{LOOKUP.format('N')} --sweep 200,800,2000,3200 {STREAMED}",
    "lookup-apart": f"{APART} --sweep 3200,12800,51200,204800,819200 {STEADY},grid=full {STREAMED}",
}


def ask_why(options: argparse.Namespace, words: str) -> tuple[str, Any]:
    """Gives the text, and the JSON or else None."""
    flags = ["--device", options.device] + ([] if words.startswith("photon") else ["--unchecked"])
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "why.json")
        command = [options.lightfast, "why", *shlex.split(words), *flags]
        heading = f"$ lightfast {shlex.join(command[1:])}\n"
        try:
            done = subprocess.run(
                [*command, "--report", report],
                cwd=ROOT,
                capture_output=True,
                text=True,
                timeout=options.timeout,
            )
        except subprocess.TimeoutExpired:
            return f"{heading}It timed out.\n", None
        found = None if done.returncode else json.loads(report.read_text())
    return heading + done.stdout + done.stderr, found


def causes_found(plant: Plant, why: Any) -> set[str]:
    if why is None:
        return {"a failure"}
    if not plant.slow:
        return {"placement matters" if why["placement_matters"] else NO_MATTER}
    return {
        gap["cause"]
        for ranking in why["rankings"]
        for gap in ranking["gaps"]
        if fnmatch.fnmatch(f"{ranking['knob']}={gap['slow']['choice']}", plant.slow)
    }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.causes", description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--lightfast", type=lambda path: str(Path(path).resolve()))
    parser.add_argument(
        "--only", nargs="+", default=["*"], help="patterns for causes and questions"
    )
    parser.add_argument("--timeout", type=float, default=90, help="seconds for each command")
    parser.add_argument("--output", type=Path, default=ROOT / "build/causes", help="less .txt")
    parser.set_defaults(lightfast=str(ROOT / "build/lightfast"))
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    on_cpu = options.device == "cpu"
    missed = 0

    def wanted(name: str) -> bool:
        return any(fnmatch.fnmatch(name, pattern) for pattern in options.only)

    with Path(f"{options.output}.txt").open("w") as log:
        for plant in PLANTS:
            words = plant.cpu if on_cpu else plant.gpu
            if not words or not wanted(plant.cause):
                continue
            text, why = ask_why(options, words)
            print(text, file=log, flush=True)
            found = causes_found(plant, why)
            missed += plant.cause not in found
            print(
                f"planted {plant.cause}: found {', '.join(sorted(found)) or 'no gap'}", flush=True
            )
        for name, words in QUESTIONS.items():
            if not on_cpu and wanted(name):
                text, why = ask_why(options, words)
                print(text, file=log, flush=True)
                missed += why is None
                print(f"{name}: {text.count(': unexplained')} unexplained" if why else text)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
