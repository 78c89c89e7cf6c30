"""The measurements of one run, saved as JSON after each one so that a killed run keeps them."""

import json
import math
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .jarray import Json
from .program import Role

# Two absorbed fractions agree within this many standard errors, plus this share of their value.
STANDARD_ERRORS = 5
SHARE = 0.005


@dataclass
class Measurement:
    table: str
    group: str  # Rows of one group share a geometric mean.
    row: str
    program: str
    role: Role
    photons: int
    value: float | None = None  # In the table's unit. None if the program failed.
    absorbed: float | None = None
    error: str = ""
    details: Json = field(default_factory=dict)

    def disagrees_with(self, other: "Measurement") -> bool:
        if self.absorbed is None or other.absorbed is None:
            return False
        # A photon's absorbed share lies in [0, 1], which bounds its variance.
        mean = (self.absorbed + other.absorbed) / 2
        variance = max(mean * (1 - mean), 0) * (1 / self.photons + 1 / other.photons)
        limit = STANDARD_ERRORS * math.sqrt(variance) + SHARE * mean
        return not abs(self.absorbed - other.absorbed) <= limit


@dataclass
class Results:
    path: Path
    setting: Json
    notes: list[str] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)  # Of random scenes, by name.

    @classmethod
    def load(cls, path: Path) -> "Results":
        saved = json.loads(path.read_text())
        measurements = [Measurement(**each) for each in saved["measurements"]]
        return cls(
            path, saved["setting"], saved["notes"], measurements, saved.get("descriptions", {})
        )

    def add(self, measurement: Measurement) -> None:
        self.measurements.append(measurement)
        self.save()
        outcome = measurement.error or f"{measurement.value:.6g}"
        print(measurement.table, measurement.row, measurement.program, outcome, file=sys.stderr)

    def describe(self, row: str, text: str) -> None:
        self.descriptions[row] = text
        print(f"{row}: {text}", file=sys.stderr)

    def drop(self, row: str) -> None:
        self.measurements = [each for each in self.measurements if each.row != row]
        del self.descriptions[row]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self.save()
            print(text, file=sys.stderr)

    def save(self) -> None:
        measurements = [asdict(each) for each in self.measurements]
        saved = {"setting": self.setting, "notes": self.notes, "measurements": measurements}
        saved["descriptions"] = self.descriptions
        unfinished = self.path.with_name(f"{self.path.name}.part")
        unfinished.write_text(json.dumps(saved, indent=1) + "\n")
        unfinished.replace(self.path)
