"""Times many placements of one kernel or scene, with no help from the engine's own search."""

import ctypes as c
import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from .placement_api import Library
from .process import RunError

Key = TypeVar("Key")
Choices = Mapping[str, str]


def pins_of(choices: Choices) -> str:
    return ",".join(f"{knob}={choice}" for knob, choice in choices.items())


def choices_of(pins: str) -> dict[str, str]:
    return dict(pin.split("=") for pin in pins.split(",") if pin)


def cores() -> int:
    return len(os.sched_getaffinity(0))


def compile_all(
    library: Library,
    compile_one: Callable[[c.c_void_p, str], object],
    all_pins: Sequence[str],
    workers: int,
) -> None:
    """Fills the cache on disk. A device serves one thread, so each opens its own."""
    left = iter(all_pins)

    def work() -> None:
        with library.device() as device:
            for pins in left:
                with suppress(RunError):  # Its timed run will be refused too.
                    compile_one(device, pins)

    with ThreadPoolExecutor(workers) as pool:
        for done in [pool.submit(work) for _ in range(min(workers, len(all_pins)))]:
            done.result()


def play_off(timers: Mapping[Key, Callable[[], float]], rounds: int) -> dict[Key, float]:
    """Medians. They take turns, so that a drifting clock treats all alike."""
    laps = [{key: timer() for key, timer in timers.items()} for _ in range(rounds)]
    return {key: statistics.median(lap[key] for lap in laps) for key in timers}


@dataclass
class Search:
    """A first, rough look at each placement. Its best times are lucky ones, so play those off."""

    time_ms: Callable[[str], float]
    deadline: float
    laps: int
    times: dict[str, float] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @property
    def seen(self) -> int:
        return len(self.times) + len(self.refused)

    def screen(self, all_pins: Iterable[str]) -> None:
        for pins in all_pins:
            if self.is_late or pins in self.times or pins in self.refused:
                continue
            try:
                self.times[pins] = self.least_ms(pins)
            except RunError as error:
                self.refused[pins] = str(error)

    def least_ms(self, pins: str) -> float:
        hopeless = 1.5 * min(self.times.values(), default=float("inf"))
        least = self.time_ms(pins)
        for lap in range(1, self.laps):
            if lap > 1 and least > hopeless:  # The first lap may have been a cold one.
                break
            least = min(least, self.time_ms(pins))
        return least

    def leaders(self, count: int) -> list[str]:
        return sorted(self.times, key=self.times.__getitem__)[:count]
