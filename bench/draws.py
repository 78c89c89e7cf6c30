"""What the seeded random samples share: their options, their draws and their summary."""

import argparse
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

Random = np.random.Generator
T = TypeVar("T")


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def add_options(parser: argparse.ArgumentParser, count: int = 0) -> None:
    add = parser.add_argument_group("a random sample").add_argument
    add("--seed", type=natural, default=1)
    add("--count", type=natural, default=count, help="how many random cases to time")


def streams(seed: int, count: int) -> Iterator[Random]:
    """One for each case, so that a longer sample starts with the shorter one."""
    return (np.random.default_rng((seed, index)) for index in range(count))


def spread(random: Random, low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def pick(random: Random, choices: Sequence[T]) -> T:
    return choices[int(random.integers(len(choices)))]


def print_summary(ratios: Sequence[float]) -> None:
    if ratios:
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")
