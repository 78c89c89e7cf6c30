"""The benchmark's command line."""

import argparse
import math
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from . import draws, peers, random_scenes, scenes


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    return math.ceil(positive(text))


def device(text: str) -> str:
    if not re.fullmatch(r"cpu(-\w+)?|(cuda|opencl)(:\d+)?", text):
        raise ValueError(text)
    return text


def make_parser(suites: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m bench", description="Times Lightfast beside its peers."
    )
    add = parser.add_argument_group("what to run").add_argument
    add(
        "--suites",
        nargs="+",
        choices=suites,
        default=[name for name in suites if name != "random"],
        help="default: all but random",
    )
    add("--scenes", nargs="+", default=[], metavar="NAME", help="names or shell patterns")
    add(
        "--device",
        nargs="+",
        type=device,
        default=["cpu"],
        help="cpu, cpu-avx2, cuda[:N] or opencl[:N]",
    )
    add(
        "--hardware",
        choices=("cpu", "gpu"),
        help="where OpenCL and the peers run (default: as the devices)",
    )
    add(
        "--peers",
        nargs="*",
        choices=[p.name for p in peers.PEERS],
        help="default: all that are found",
    )

    add = parser.add_argument_group("how much").add_argument
    add("--photons", type=count, help="one count for every scene and program")
    add("--scale", type=positive, default=1.0, help="multiplies every count")
    add("--threads", type=count, help="CPU threads for every program (default: all cores)")
    add("--repeats", type=count, default=1, help="report the median of this many runs")
    add("--timeout", type=positive, metavar="S", help="per command (default: GPU 30, CPU 600)")
    add("--deadline", type=positive, default=math.inf, metavar="S", help="for the whole benchmark")

    draws.add_options(parser, count=9)
    add = parser.add_argument_group("caps on each random scene").add_argument
    add("--most-values", type=positive, default=6.4e7, metavar="N", help="cells times gates")
    add("--peer-seconds", type=positive, metavar="S", help="of transport (default: GPU 0.6, CPU 2)")

    add = parser.add_argument_group("where").add_argument
    add("--data", type=Path, metavar="DIR", help="the atlases and meshes")
    add(
        "--output",
        type=Path,
        default=Path("build/bench"),
        metavar="STEM",
        help="writes STEM.json and STEM.md",
    )
    add("--keep", type=Path, metavar="DIR", help="a folder in which to leave the scenes")
    add("--lightfast", default="build/lightfast", metavar="PATH")
    for name in peers.PROGRAMS:
        add(f"--{name}", default=name, metavar="PATH", help="default: found on PATH")
    return parser


def parse(suites: Collection[str]) -> argparse.Namespace:
    parser = make_parser(suites)
    args = parser.parse_args()
    for pattern in args.scenes:
        is_random = pattern.startswith(random_scenes.PREFIX)
        if not is_random and not any(fnmatchcase(name, pattern) for name in scenes.NAMES):
            parser.error(f"no scene is called {pattern}; choose from {', '.join(scenes.NAMES)}")
    needed = {"gpu" for name in args.device if name.startswith("cuda")}
    needed |= {"cpu" for name in args.device if name.startswith("cpu")}
    needed |= {args.hardware} - {None}
    if len(needed) > 1:
        parser.error("one run compares programs on the CPU or on the GPU, not both")
    args.hardware = needed.pop() if needed else "gpu"
    args.timeout = args.timeout or (30 if args.hardware == "gpu" else 600)
    args.peer_seconds = args.peer_seconds or (0.6 if args.hardware == "gpu" else 2)
    return args
