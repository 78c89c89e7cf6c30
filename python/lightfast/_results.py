"""What several tools' results share."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple


class Placement(NamedTuple):
    """Where and how a kernel ran."""

    device: str
    pins: str  # In the form that `pin=` takes.
    origin: str  # "default", "pins", "cache" or "measurement".
    tune_ms: float
    compile_ms: float
    run_ms: float


@dataclass(frozen=True)
class Picture:
    """The bytes of a PNG or SVG file. A notebook shows it."""

    format: Literal["png", "svg"]
    data: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        file = Path(path)
        if file.suffix.lower() != f".{self.format}":
            raise ValueError(f"{file}: the name must end in .{self.format}")
        draft = file.with_name(f".{file.name}.{os.urandom(4).hex()}")
        try:
            draft.write_bytes(self.data)
            draft.replace(file)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None


class Why:
    """A kernel's placements, ranked, and the causes of their gaps. Print it to read them."""

    def __init__(self, report: bytes, text: bytes, chart: bytes) -> None:
        self.report: dict[str, Any] = json.loads(report)  # That of `lightfast why --json`.
        self.best: str = self.report["best"]  # In the form that `pin=` takes.
        self._text = text.decode(errors="replace")
        self._chart = chart

    def __str__(self) -> str:
        return self._text

    def plot(self) -> Picture:
        return Picture("svg", self._chart)
