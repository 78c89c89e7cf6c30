"""Times the planet's quadtree beside its brute force, on 2.5e6 points, and compares their bytes."""

import ctypes
import statistics
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .library import (
    TUNE_ALWAYS,
    Device,
    Tuning,
    common_options,
    median_ms,
    print_heading,
    print_row,
)

WIDTH, HEIGHT = 2236, 1118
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


def measure(
    device: Device, planes: int, brute_force: bool, points: NDArray[np.float32] | None
) -> tuple[float, float, NDArray[Any]]:
    """Gives the milliseconds of a whole call and of its kernels, and the heights."""
    params = Params(ctypes.sizeof(Params), 1, planes, brute_force, Tuning(TUNE_ALWAYS))
    first = (device.handle, ctypes.byref(params))
    heights = np.zeros(WIDTH * HEIGHT, np.int32)
    kernels: list[float] = []

    def call() -> None:
        if points is None:
            kernels.append(device.run("lf_planet_map", *first, WIDTH, HEIGHT, heights.ctypes))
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


def main() -> None:
    options = common_options(__doc__).parse_args()
    device = Device(options.build, options.device, options.threads)
    scattered = np.random.default_rng(1).standard_normal((WIDTH * HEIGHT, 3), np.float32)
    print_heading(
        f"Milliseconds on {device}",
        *("Points", "Planes", "Brute force", "in kernels", "Default", "in kernels"),
        *("Ratio", "in kernels", "Target", "Brute force's tests a ns"),
    )
    for name, points in (("map", None), ("scattered", scattered)):
        for planes, target in TARGETS.items():
            *brute, expected = measure(device, planes, True, points)
            *tree, heights = measure(device, planes, False, points)
            if not np.array_equal(heights, expected):
                raise SystemExit(f"{name}, {planes} planes: the heights differ")
            ratios = [a / b for a, b in zip(brute, tree, strict=True)]
            rate = WIDTH * HEIGHT * planes / brute[1] / 1e6
            print_row(
                [name, planes, *brute, *tree, *ratios, target if points is None else "", rate]
            )


if __name__ == "__main__":
    main()
