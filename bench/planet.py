"""Times the planet's quadtree beside its brute force, on 2.5e6 points, and compares their bytes."""

import ctypes
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import draws
from .library import (
    TUNE_ALWAYS,
    Device,
    Tuning,
    common_options,
    median_ms,
    print_heading,
    print_row,
)

HEIGHT = 1118
TARGETS = {1024: 5, 65536: 10}


class Params(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("seed", ctypes.c_uint64),
        ("planes", ctypes.c_uint32),
        ("brute_force", ctypes.c_bool),
        ("tuning", Tuning),
        ("progress", ctypes.c_void_p * 2),
    )


@dataclass(frozen=True)
class Case:
    name: str
    planes: int
    height: int  # Of a map twice as wide, or of one with as many pixels as there are points.
    points: NDArray[np.float32] | None


def measure(device: Device, case: Case, brute_force: bool) -> tuple[float, float, NDArray[Any]]:
    """Gives the milliseconds of a whole call and of its kernels, and the heights."""
    params = Params(ctypes.sizeof(Params), 1, case.planes, brute_force, Tuning(TUNE_ALWAYS))
    first = (device.handle, ctypes.byref(params))
    points, size = case.points, (2 * case.height, case.height)
    heights = np.zeros(2 * case.height**2, np.int32)
    kernels: list[float] = []

    def call() -> None:
        if points is None:
            kernels.append(device.run("lf_planet_map", *first, *size, heights.ctypes))
        else:
            count = ctypes.c_size_t(len(points))
            kernels.append(
                device.run("lf_planet_points", *first, points.ctypes, count, heights.ctypes)
            )

    # The first call tunes and compiles. Only the CPU's longest runs cannot afford a second.
    whole = median_ms(call, 1e-9) - device.report.tune_ms
    if kernels[0] < 2000:
        kernels.clear()
        whole = median_ms(call, 1)
    return whole, statistics.median(kernels), heights


def cases() -> Iterator[Case]:
    scattered = np.random.default_rng(1).standard_normal((2 * HEIGHT**2, 3), np.float32)
    for name, points in (("map", None), ("scattered", scattered)):
        yield from (Case(name, planes, HEIGHT, points) for planes in TARGETS)


def random_case(random: draws.Random) -> Case:
    height, planes = int(draws.spread(random, 64, 2048)), int(draws.spread(random, 16, 65536))
    kind = draws.pick(random, ("map", "map", "scattered", "clustered"))
    points = random.standard_normal((2 * height**2, 3), np.float32)
    points[:, 0] += 20 * (kind == "clustered")
    return Case(f"{kind}, {len(points):,}", planes, height, None if kind == "map" else points)


def main() -> None:
    parser = common_options(__doc__)
    draws.add_options(parser)
    options = parser.parse_args()
    device = Device(options.build, options.device, options.threads)
    print_heading(
        f"Milliseconds on {device}",
        *("Points", "Planes", "Brute force", "in kernels", "Default", "in kernels"),
        *("Ratio", "in kernels", "Target", "Brute force's tests a ns"),
    )
    sample, gains = map(random_case, draws.streams(options.seed, options.count)), []
    for case in sample if options.count else cases():
        *brute, expected = measure(device, case, True)
        *tree, heights = measure(device, case, False)
        if not np.array_equal(heights, expected):
            raise SystemExit(f"{case.name}, {case.planes} planes: the heights differ")
        ratios = [a / b for a, b in zip(brute, tree, strict=True)]
        gains.append(ratios[0])
        target = TARGETS[case.planes] if case.name == "map" else ""
        rate = len(heights) * case.planes / brute[1] / 1e6
        print_row([case.name, case.planes, *brute, *tree, *ratios, target, rate])
    draws.print_summary(gains)


if __name__ == "__main__":
    main()
