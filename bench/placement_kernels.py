"""Measures one kernel: its tuning, and its choice against a search, the plain kernel and CUDA."""

import ctypes as c
import itertools
import random
import statistics
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from . import placement_api as api
from .jarray import Json
from .placement_cases import Arrays, Case, families, plain_pins
from .placement_search import Search, choices_of, compile_all, cores, play_off
from .process import RunError

FINALISTS, ROUNDS = 8, 15
PROGRAMS_PER_CORE = 8  # That are compiled between looks at the clock.
SPACES = ("global", "constant", "texture", "shared")


class HandJob(c.Structure):
    _fields_ = (
        *((name, c.c_void_p) for name in ("table", "input", "output")),
        *((name, c.c_uint) for name in ("length", "items")),
    )


@dataclass(frozen=True)
class Loaded:
    """A kernel with its arrays on the device."""

    library: api.Library
    device: c.c_void_p
    kernel: c.c_void_p
    arrays: Arrays
    memory: dict[str, c.c_void_p]
    items: int

    def run(self, mode: int, pins: str = "") -> api.Report:
        arguments = {
            name: (self.memory[name], len(array), True)
            if array.ndim
            else (api.address(array), 1, False)
            for name, array in self.arrays.items()
        }
        how = api.tuning(mode, pins)
        return self.library.run(self.device, self.kernel, arguments, self.items, how)

    def pinned_ms(self, pins: str) -> float:
        return float(self.run(api.TUNE_NEVER, pins).run_ms)

    def compile(self, device: c.c_void_p, pins: str) -> None:
        """Lengths are no part of a program, so an entry of each array will do."""
        entries = {name: np.atleast_1d(array)[:1].copy() for name, array in self.arrays.items()}
        arguments = {name: (api.address(entry), 1, False) for name, entry in entries.items()}
        self.library.run(device, self.kernel, arguments, 0, api.tuning(api.TUNE_NEVER, pins))

    def output_of(self, run: Callable[[], object]) -> bytes:
        name, zeros = list(self.arrays.items())[-1]
        self.library.write(self.device, self.memory[name], zeros)
        run()
        return self.library.read(self.device, self.memory[name], zeros).tobytes()


def load(stack: ExitStack, library: api.Library, case: Case, items: int) -> Loaded:
    device = stack.enter_context(library.device())
    kernel = stack.enter_context(library.kernel(case.path))
    arrays = case.arrays(np.random.default_rng(1), items)
    memory = {
        name: stack.enter_context(library.memory(device, array))
        for name, array in arrays.items()
        if array.ndim
    }
    return Loaded(library, device, kernel, arrays, memory, items)


def time_tuning(loaded: Loaded) -> Json:
    first = loaded.run(api.TUNE_ALWAYS)
    cached = [loaded.run(api.TUNE_ALWAYS) for _ in range(5)]
    if first.placement and any(report.origin != api.BY_CACHE for report in cached):
        raise RunError("the choice did not come from the cache")
    return {
        "chosen": first.placement.decode(),
        "candidates": first.candidates,
        "first_tuning_ms": first.tune_ms + first.compile_ms,
        "cached_tuning_ms": statistics.median(r.tune_ms + r.compile_ms for r in cached),
    }


def search_all(loaded: Loaded, all_families: list[list[str]], deadline: float) -> Search:
    """In a random order, so that a search that runs out of time is a fair sample."""
    random.Random(1).shuffle(all_families)
    search, step = Search(loaded.pinned_ms, deadline, laps=4), PROGRAMS_PER_CORE * cores()
    for start in range(0, len(all_families), step):
        if search.is_late:
            break
        batch = all_families[start : start + step]
        compile_all(loaded.library, loaded.compile, [family[0] for family in batch], cores())
        search.screen(itertools.chain(*batch))
    return search


def against_search(loaded: Loaded, case: Case, chosen: str, deadline: float) -> Json:
    info = loaded.library.describe(loaded.device)
    all_families = families(case, info) if case.searched else []
    search = search_all(loaded, all_families, deadline)
    plain = plain_pins(case, choices_of(chosen), info)
    leaders = search.leaders(FINALISTS)
    timers = {pins: partial(loaded.pinned_ms, pins) for pins in (chosen, plain, *leaders)}
    times = play_off(timers, ROUNDS)
    found: Json = {"chosen_ms": times[chosen], "plain_ms": times[plain]}
    if not case.searched:
        return found
    best = min(times, key=times.__getitem__)
    return found | {
        "best": best,
        "best_ms": times[best],
        "searched": search.seen,
        "placements": sum(map(len, all_families)),
        "rough_ms": search.times,
        "refused": search.refused,
    }


def hand_timers(loaded: Loaded, case: Case, reads: Path) -> dict[str, Callable[[], float]]:
    dll = c.CDLL(str(reads))
    dll.reads_time.restype = c.c_char_p
    index = int(loaded.library.describe(loaded.device).id.split(b":")[1])
    table, *inputs, output = loaded.memory.values()
    length = len(loaded.arrays[case.table])
    job = HandJob(table, inputs[0] if inputs else None, output, length, loaded.items)

    def time_ms(*variant: int) -> float:
        ms, name = c.c_float(), case.path.stem.encode()
        if error := dll.reads_time(index, name, c.byref(job), (c.c_int * 4)(*variant), c.byref(ms)):
            raise RunError(f"reads.cu: {error.decode()}")
        return ms.value

    variants = itertools.product(enumerate(SPACES), case.by_hand, (128, 256, 512), (0, 1))
    return {
        f"{name},items={items},group={block},grid={('full', 'resident')[resident]}": partial(
            time_ms, space, items, block, resident
        )
        for (space, name), items, block, resident in variants
    }


def against_hand(loaded: Loaded, case: Case, reads: Path) -> Json:
    """Lightfast runs as a user's second call would, with its choice from the cache."""

    def ours() -> float:
        return float(loaded.run(api.TUNE_ALWAYS).run_ms)

    timers = hand_timers(loaded, case, reads)
    rough = play_off(timers, 3)
    leaders = sorted(rough, key=rough.__getitem__)[:FINALISTS]
    times = play_off({name: timers[name] for name in leaders} | {"": ours}, ROUNDS)
    best = min(leaders, key=times.__getitem__)
    if loaded.output_of(timers[best]) != loaded.output_of(ours):
        raise RunError(f"reads.cu gives another result under {best}")
    return {
        "hand": best,
        "hand_ms": times[best],
        "beside_hand_ms": times[""],
        "hand_rough_ms": rough,
    }


def measure(
    library: api.Library, case: Case, scale: float, reads: Path | None, deadline: float
) -> Json:
    with ExitStack() as stack:
        loaded = load(stack, library, case, int(case.items * scale))
        found = time_tuning(loaded)
        if reads and case.by_hand:
            try:
                found |= against_hand(loaded, case, reads)
            except RunError as error:
                found["hand_failure"] = str(error)
        found |= against_search(loaded, case, found["chosen"], deadline)
    return found
