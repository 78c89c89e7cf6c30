"""The kernels that bench/placement.py measures, their inputs, and all their placements."""

import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .placement_api import Array, DeviceInfo
from .placement_search import Choices, pins_of

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES, OWN = ROOT / "examples" / "kernels", ROOT / "bench" / "kernels"

Arrays = dict[str, Array]


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    items: float
    arrays: Callable[[np.random.Generator, int], Arrays]  # In the order of the parameters.
    table: str = ""  # The one small enough for every placement.
    streams: tuple[str, ...] = ()  # Tables as long as the run, whose reads take much of its time.
    tallies: tuple[str, ...] = ()
    scans: bool = False
    by_hand: tuple[int, ...] = ()  # The items for each thread that reads.cu has.
    searched: bool = True


def uniform(rng: np.random.Generator, *shape: int) -> Array:
    return rng.random(shape, np.float32)


def faults(rng: np.random.Generator, n: int) -> Arrays:
    planes, points = (rng.standard_normal((count, 4), np.float32) for count in (1024, n))
    return {"planes": planes, "points": points, "height": np.zeros(n, "i4")}


def spheres(rng: np.random.Generator, n: int) -> Arrays:
    return {"spheres": uniform(rng, 100, 4), "seen": np.zeros(n, "i4")}


def lookup(length: int, rng: np.random.Generator, n: int) -> Arrays:
    places = rng.integers(0, length, (n, 2), np.uint32)
    return {"table": uniform(rng, length), "places": places, "sums": np.zeros(n, "f4")}


def search(rng: np.random.Generator, n: int) -> Arrays:
    knots = np.sort(uniform(rng, 4096))
    return {"knots": knots, "keys": uniform(rng, n), "ranks": np.zeros(n, "u4")}


def stencil(rng: np.random.Generator, n: int) -> Arrays:
    weights, signal = uniform(rng, 33), uniform(rng, n + 33)
    return {"weights": weights, "signal": signal, "filtered": np.zeros(n, "f4")}


def histogram(rng: np.random.Generator, n: int) -> Arrays:
    inputs = {"bins": rng.integers(0, 256, n, np.uint32), "weights": uniform(rng, n)}
    return inputs | {"totals": np.zeros(256, "f4"), "counts": np.zeros(256, "u8")}


def collide(_rng: np.random.Generator, _n: int) -> Arrays:
    return {"counts": np.zeros(1 << 16, "u4")}


def bursts(_rng: np.random.Generator, _n: int) -> Arrays:
    return {"marks": np.zeros(216000, "f4"), "burst": np.array(16, "u4")}


def lookup_case(length: int) -> Case:
    arrays, name = partial(lookup, length), f"lookup {length}"
    path = EXAMPLES / "lookup.c"
    return Case(name, path, 1e7, arrays, "table", ("places",), by_hand=(1,), searched=length > 800)


CASES = (
    Case("faults", EXAMPLES / "faults.c", 2.5e6, faults, "planes", (), (), True, (1, 8)),
    Case("spheres", EXAMPLES / "spheres.c", 960 * 720, spheres, "spheres", (), (), True, (1, 4)),
    *map(lookup_case, (200, 800, 3200)),
    Case("search", OWN / "search.c", 1e7, search, "knots", ("keys",)),
    Case("stencil", OWN / "stencil.c", 1e7, stencil, "weights", ("signal",), scans=True),
    Case("histogram", EXAMPLES / "histogram.c", 1e7, histogram, tallies=("totals", "counts")),
    Case("collide", OWN / "collide.c", 2e6, collide, tallies=("counts",)),
    Case("bursts", EXAMPLES / "bursts.c", 1e5, bursts, tallies=("marks",)),
)


def plain_pins(case: Case, knobs: Collection[str], info: DeviceInfo) -> str:
    """Global memory, atomic adds, and an item for each thread."""
    general = {"items": "1", "group": "256" if info.gpu else "32", "grid": "full"}
    choices = {knob: "atomic" if knob in case.tallies else "global" for knob in knobs} | general
    return pins_of({knob: choices[knob] for knob in knobs})


def product(axes: dict[str, list[str]]) -> Iterator[Choices]:
    return (dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values()))


def compiled_axes(case: Case, info: DeviceInfo) -> dict[str, list[str]]:
    if info.id == b"cpu":
        return {"items": ["1", "16", "32", "64", "128"]} if case.scans else {}
    axes = {
        "items": [str(1 << i) for i in range(6 if case.scans else 4)],
        "group": ["64", "128", "256", "512", "1024"] if info.gpu else ["32"],
    }
    if case.table:
        ways = ["global", "readonly", "constant", "texture", "shared", "async"]
        axes[case.table] = ways + ["tiled"] * case.scans
    return axes | {name: ["readonly", "texture"] for name in case.streams}


def tally_ways(info: DeviceInfo) -> list[list[str]]:
    """Those in one list share a program."""
    if info.id == b"cpu":
        return [["atomic", "merge", "private", "merge+private"]]
    nears: tuple[list[str], ...] = ([], ["shared"], ["window:4096"])
    steps = itertools.product(([], ["merge"]), ([], ["warp"]), nears)
    return [
        ["+".join([*merge, *warp, *near, f"copies:{copies}"]) for copies in (1, 8, 64)]
        for merge, warp, near in steps
    ]


def families(case: Case, info: DeviceInfo) -> list[list[str]]:
    """Every placement as pins. Those in one list share a program. A kernel's tallies go alike."""
    grids: list[Choices] = [{}] if info.id == b"cpu" else [{"grid": "full"}, {"grid": "resident"}]
    return [
        [
            pins_of({**choices, **grid, **dict.fromkeys(case.tallies, way)})
            for way in ways
            for grid in grids
        ]
        for choices in product(compiled_axes(case, info))
        for ways in (tally_ways(info) if case.tallies else [[""]])
    ]
