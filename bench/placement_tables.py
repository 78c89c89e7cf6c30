"""The results of bench/placement.py as tables in Markdown."""

from collections.abc import Callable, Sequence

from .jarray import Json

WITHIN = 1.05
NOISE = 1.02  # Two timings of one placement may differ by this much.
COLLIDING = ("histogram", "collide", "bursts")


def judged(text: str, met: bool) -> str:
    return text if met else f"**{text} (!)**"


def behind(ours: float, theirs: float) -> str:
    return judged(f"{100 * (ours / theirs - 1):+.1f}%", ours <= WITHIN * theirs)


def table(
    title: str,
    names: Sequence[str],
    results: dict[str, Json],
    needs: str,
    cells: Callable[[str, Json], Sequence[object]],
) -> str:
    rows = [[name, *cells(name, found)] for name, found in results.items() if needs in found]
    lines = [
        "| " + " | ".join(map(str, row)) + " |" for row in (names, ["---"] * len(names), *rows)
    ]
    return "\n".join(["", title, "", *lines, ""]) if rows else ""


def search_cells(_name: str, r: Json) -> Sequence[object]:
    verdict = behind(r["chosen_ms"], r["best_ms"])
    if r["searched"] < r["placements"]:
        verdict += " or more"
    times = f"{r['chosen_ms']:.4g}", f"{r['best_ms']:.4g}", verdict
    return *times, f"{r['searched']} of {r['placements']}", r["chosen"], r["best"]


def photon_cells(name: str, r: Json) -> Sequence[object]:
    return f"{100 * (r['rule_ms'] / r['best_ms'] - 1):+.1f}%", *search_cells(name, r)


def hand_cells(_name: str, r: Json) -> Sequence[object]:
    ours, theirs = r["beside_hand_ms"], r["hand_ms"]
    return f"{1e3 * ours:.0f}", f"{1e3 * theirs:.0f}", behind(ours, theirs), r["hand"]


def plain_cells(name: str, r: Json) -> Sequence[object]:
    gain = r["plain_ms"] / r["chosen_ms"]
    met = gain >= (2 if name in COLLIDING else 1 / NOISE)
    return f"{r['chosen_ms']:.4g}", f"{r['plain_ms']:.4g}", judged(f"{gain:.2f}x", met)


def tuning_cells(_name: str, r: Json) -> Sequence[object]:
    first, cached = r["first_tuning_ms"] / 1e3, r["cached_tuning_ms"]
    return r["candidates"], judged(f"{first:.2f}", first < 3), judged(f"{cached:.2f}", cached < 5)


def markdown(results: Json) -> str:
    kernels, photons = results["kernels"], results["photons"]
    searched = ("Chosen, ms", "Best, ms", "Behind", "Tried", "Chosen", "Best")
    parts = [
        f"{results['device']}. The targets are for a GPU, and (!) marks a miss.\n",
        table(
            "Against an exhaustive search. Target: within 5%.",
            *(("Kernel", *searched), kernels, "best", search_cells),
        ),
        table(
            "Photon scenes against a search around the choice. Target: within 5%.",
            *(("Scene", "Untuned, behind", *searched), photons, "best", photon_cells),
        ),
        table(
            "Against hand-written CUDA, whose output is the same. Target: within 5%.",
            ("Kernel", "Lightfast, us", "By hand, us", "Behind", "Best by hand"),
            *(kernels, "hand", hand_cells),
        ),
        table(
            "Against the plain kernel. Target: never slower, and 2x on colliding tallies.",
            *(("Kernel", "Chosen, ms", "Plain, ms", "Gain"), kernels, "plain_ms", plain_cells),
        ),
        table(
            "Tuning, with compiling. Target: 3 s the first time, and 5 ms from the cache.",
            ("Kernel", "Candidates", "First, s", "Cached, ms"),
            *(kernels, "first_tuning_ms", tuning_cells),
        ),
    ]
    return "".join(parts) + "".join(f"\n{note}\n" for note in results["notes"])
