"""Results as Markdown. `python -m bench.tables RESULTS.json` prints them again."""

import argparse
import itertools
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from .program import Role
from .results import Measurement, Results

TITLES = {
    "transport": "Transport, photons/ms",
    "whole-warm": "Whole command with a warm cache, seconds",
    "whole-cold": "Whole command with a cold cache, seconds",
    "call-warm": "A second Python call in one process, seconds",
    "call-cold": "The import and a first Python call with a cold cache, seconds",
    "memory": "Peak host memory, MB",
    "noise": "Variance per voxel, relative to the peer's",
    "prepare": "Mesh preparation, ms",
    "prepare-memory": "Peak memory of a one-photon run, bytes per element",
}
SAME_SHAPES = (("dmmc-cube60b", "cube60b"), ("dmmc_sphshells", "sphshells"))

Row = dict[str, Measurement]  # By program.


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cell(entry: Measurement | None) -> str:
    if entry is None:
        return ""
    return "failed" if entry.value is None else figure(entry.value)


def advantage(row: Row, ours: str, rivals: Iterable[str]) -> float | None:
    """How many times better `ours` is than the best of `rivals`."""
    values = [value for name in rivals if name in row and (value := row[name].value)]
    if not values or ours not in row or not (own := row[ours].value):
        return None
    return own / max(values) if row[ours].table == "transport" else min(values) / own


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def photon_counts(row: Row) -> str:
    counts = dict.fromkeys(entry.photons for entry in row.values() if entry.photons)
    return " / ".join(f"{count:.3g}".replace("e+0", "e") for count in counts)


def disagree(row: Row) -> bool:
    return any(a.disagrees_with(b) for a, b in itertools.combinations(row.values(), 2))


def absorbed(row: Row) -> str:
    percents = [100 * entry.absorbed for entry in row.values() if entry.absorbed is not None]
    if not percents:
        return ""
    return f"{min(percents):.2f} to {max(percents):.2f}" + (" **(!)**" if disagree(row) else "")


class Table:
    def __init__(self, entries: Sequence[Measurement]) -> None:
        self.entries = entries
        self.rows: dict[str, Row] = {}
        for entry in entries:
            self.rows.setdefault(entry.row, {})[entry.program] = entry
        self.ours = self.programs("ours")
        self.peers = self.programs("peer")
        self.wheels = self.programs("wheel")
        self.rivals = self.peers or self.wheels

    def programs(self, role: Role) -> list[str]:
        return list(dict.fromkeys(entry.program for entry in self.entries if entry.role == role))

    def figures(self) -> str:
        programs = self.ours + self.peers + self.wheels
        compared = self.ours if self.rivals else []
        header = ["Scene", "Photons", *programs, *(f"{n} ratio" for n in compared), "Absorbed, %"]
        lines = [
            [
                name,
                photon_counts(row),
                *(cell(row.get(program)) for program in programs),
                *(times(advantage(row, ours, self.rivals)) for ours in compared),
                absorbed(row),
            ]
            for name, row in self.rows.items()
        ]
        return markdown(header, lines)

    def mean(self, group: str, ours: str, rivals: Sequence[str]) -> str:
        names = dict.fromkeys(entry.row for entry in self.entries if entry.group == group)
        ratios = [ratio for name in names if (ratio := advantage(self.rows[name], ours, rivals))]
        if not ratios:
            return ""
        coverage = f" ({len(ratios)} of {len(names)})" if len(ratios) < len(names) else ""
        return times(statistics.geometric_mean(ratios)) + coverage

    def means(self) -> str:
        rivals = {"best peer": self.peers} if len(self.peers) > 1 else {}
        rivals |= {name: [name] for name in self.peers}
        if self.wheels:
            rivals["best peer or wheel"] = self.peers + self.wheels
        if len(self.ours) > 1:
            rivals[self.ours[0]] = self.ours[:1]
        if not rivals or not self.ours or len(self.rows) < 2:
            return ""
        lines = [
            [f"{group}, {ours}", *(self.mean(group, ours, names) for names in rivals.values())]
            for group in dict.fromkeys(entry.group for entry in self.entries)
            for ours in self.ours
        ]
        return markdown(["Geometric mean", *(f"against {name}" for name in rivals)], lines)

    def remarks(self) -> Iterable[str]:
        for name, row in self.rows.items():
            if disagree(row):
                shares = (f"{p} {e.absorbed:.2%}" for p, e in row.items() if e.absorbed is not None)
                yield f"- {name}: the absorbed fractions disagree: {', '.join(shares)}."
            yield from (f"- {name}, {p}: {entry.error}" for p, entry in row.items() if entry.error)

    def mesh_costs(self) -> Iterable[str]:
        for (mesh, voxels), ours in itertools.product(SAME_SHAPES, self.ours):
            pair = [self.rows.get(name, {}).get(ours) for name in (mesh, voxels)]
            speeds = [entry.value for entry in pair if entry and entry.value]
            if len(speeds) == len(pair):
                yield f"- {ours}: {mesh} takes {times(speeds[1] / speeds[0])} the time of {voxels}."


def overview(results: Results) -> str:
    """A row for each random scene, with its ratio in every table."""
    entries = [entry for entry in results.measurements if entry.row in results.descriptions]
    tables = {key: Table([entry for entry in entries if entry.table == key]) for key in TITLES}
    columns = {
        f"{key}, {ours}": {n: advantage(row, ours, table.rivals) for n, row in table.rows.items()}
        for key, table in tables.items()
        for ours in table.ours
        if table.rivals
    }
    every_row = Table(entries).rows
    lines = [
        [
            name,
            text,
            photon_counts(every_row[name]),
            *(times(c.get(name)) for c in columns.values()),
        ]
        for name, text in results.descriptions.items()
        if name in every_row
    ]
    known = [[ratio for ratio in column.values() if ratio] for column in columns.values()]
    for name, summary in ("Geometric mean", statistics.geometric_mean), ("Worst", min):
        lines.append([name, "", "", *(times(summary(each) if each else None) for each in known)])
    return markdown(["Scene", "Description", "Photons", *columns], lines)


def render(results: Results) -> str:
    devices = (entry.details.get("device", {}).get("name") for entry in results.measurements)
    setting = results.setting | {"devices": ", ".join(dict.fromkeys(filter(None, devices)))}
    parts = ["\n".join(f"- {key}: {value}" for key, value in setting.items() if value)]
    for key, title in TITLES.items():
        if entries := [entry for entry in results.measurements if entry.table == key]:
            table = Table(entries)
            remarks = [*(table.mesh_costs() if key == "transport" else ()), *table.remarks()]
            parts += [f"## {title}", table.figures(), table.means(), "\n".join(remarks)]
    if results.descriptions:
        parts += ["## Random scenes, against the best peer", overview(results)]
    if results.notes:
        parts += ["## Notes", "\n".join(f"- {note}" for note in results.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    print(render(Results.load(parser.parse_args().results)), end="")
