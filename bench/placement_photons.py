"""Measures one photon scene: the rule of thumb and the tuned choice, against a search."""

import ctypes as c
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from . import placement_api as api
from .jarray import Json
from .placement_search import Choices, Search, choices_of, compile_all, cores, pins_of, play_off
from .scenes import INPUT, Scene

FINALISTS, ROUNDS = 2, 3
TUNING_LENGTH, SCREENING_LENGTH = 6, 0.25  # As multiples of a timed run.
MOST_COMPILERS = 12  # Each allocates the scene's tally.
STEPS = (1, 2, 3, 4, 6, 8)
DIALS = {"scatters": STEPS, "crossings": STEPS, "rounds": (4, 6, 8, 12, 16, 24, 32)}


@dataclass(frozen=True)
class Loaded:
    library: api.Library
    device: c.c_void_p
    scene: c.c_void_p

    def run(self, device: c.c_void_p, photons: float, mode: int, pins: str = "") -> api.Report:
        report, how, count = api.Report(), api.tuning(mode, pins), c.c_uint64(int(photons))
        self.library.call(
            "bench_scene_run", device, self.scene, count, c.byref(how), c.byref(report)
        )
        return report

    def pinned_ms(self, photons: float, pins: str) -> float:
        return float(self.run(self.device, photons, api.TUNE_NEVER, pins).run_ms)

    def compile(self, all_pins: list[str]) -> None:
        def compile_one(device: c.c_void_p, pins: str) -> None:
            self.run(device, 0, api.TUNE_NEVER, pins)

        if self.library.describe(self.device).id != b"cpu":
            compile_all(self.library, compile_one, all_pins, min(cores(), MOST_COMPILERS))


@contextmanager
def load(library: api.Library, scene: Scene) -> Iterator[Loaded]:
    words = [word.encode() for word in ("-f", str(scene.folder / INPUT), *scene.flags)]
    argv, handle = (c.c_char_p * len(words))(*words), c.c_void_p()
    try:
        library.call("bench_scene_load", len(words), argv, c.byref(handle))
        with library.device() as device:
            yield Loaded(library, device, handle)
    finally:
        library.dll.bench_scene_free(handle)


def options_of(knob: str, now: str, info: api.DeviceInfo) -> list[str]:
    if knob in DIALS:
        at = DIALS[knob].index(int(now))
        return [str(value) for value in DIALS[knob][max(at - 2, 0) : at + 3]]
    if knob == "field" and info.id == b"cpu":
        return ["queued", "private"]
    if knob == "field":
        ways = ("", "window+", "trail+", "trail:9+")
        return [f"{way}copies:{n}" for way in ways for n in (1, 2, 4, 16, 64)]
    if knob == "group" and info.gpu:
        return ["512x1", "640x1", "768x1", "896x1", "1024x1", "320x2", "512x2", "576x2", "640x2"]
    return [] if knob == "group" else ["readonly", "constant", "texture", "shared"]


def changes(base: Choices, knobs: list[str], info: api.DeviceInfo) -> dict[str, list[str]]:
    """For each knob, `base` with that one changed."""
    return {
        knob: [pins_of({**base, knob: option}) for option in options_of(knob, base[knob], info)]
        for knob in knobs
    }


def single_changes(base: Choices, info: api.DeviceInfo) -> dict[str, list[str]]:
    knobs = [knob for knob in base if knob not in ("scatters", "crossings")]
    return changes(base, sorted(knobs, key=lambda knob: knob in ("rounds", "field", "group")), info)


def search_from(loaded: Loaded, search: Search, chosen: str) -> int:
    """Screens every change of one knob, every pair of the two that set a step's mix, and the best
    of each together. The whole product would take days. It gives how many there were to try."""
    info, base = loaded.library.describe(loaded.device), choices_of(chosen)
    groups = single_changes(base, info)
    if not search.is_late:
        loaded.compile([pins for group in groups.values() for pins in group])
    groups["scatters crossings"] = [
        pins
        for first in changes(base, ["scatters"], info)["scatters"]
        for pins in changes(choices_of(first), ["crossings"], info)["crossings"]
    ]
    # The tables come last, since they matter least if time runs out.
    all_pins = list(dict.fromkeys([chosen, *(p for g in reversed(groups.values()) for p in g)]))
    search.screen(all_pins)
    together = dict(base)
    for knobs, group in groups.items():
        timed = [pins for pins in (chosen, *group) if pins in search.times]
        best = choices_of(min(timed, key=search.times.__getitem__, default=chosen))
        together |= {knob: best[knob] for knob in knobs.split()}
    search.screen([pins_of(together)])
    return len({*all_pins, pins_of(together)})


def measure(library: api.Library, scene: Scene, photons: float, deadline: float) -> Json:
    with load(library, scene) as loaded:
        info = library.describe(loaded.device)
        rule = loaded.run(loaded.device, 1000, api.TUNE_NEVER).placement.decode()
        # The tuner compiles its rivals one by one, which would take most of the time.
        loaded.compile(
            [p for group in single_changes(choices_of(rule), info).values() for p in group]
        )
        tuned = loaded.run(loaded.device, TUNING_LENGTH * photons, api.TUNE_AGAIN)
        chosen = tuned.placement.decode()
        search = Search(partial(loaded.pinned_ms, SCREENING_LENGTH * photons), deadline, laps=1)
        placements = search_from(loaded, search, chosen)
        finalists = [rule, chosen, *search.leaders(FINALISTS)]
        times = play_off({p: partial(loaded.pinned_ms, photons, p) for p in finalists}, ROUNDS)
    best = min(times, key=times.__getitem__)
    return {
        "photons": int(photons),
        "rule": rule,
        "rule_ms": times[rule],
        "chosen": chosen,
        "chosen_ms": times[chosen],
        "candidates": tuned.candidates,
        "best": best,
        "best_ms": times[best],
        "searched": search.seen,
        "placements": placements,
        "rough_ms": search.times,
        "refused": search.refused,
    }
