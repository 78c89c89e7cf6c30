"""Runs one command under a time limit."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

STOPWATCH = Path(__file__).with_name("stopwatch.py")


class RunError(Exception):
    """A program gave no usable result. The benchmark records why and goes on."""


@dataclass(frozen=True)
class Finished:
    text: str  # Standard output and error, without colour codes.
    status: int
    timed_out: bool
    wall_s: float
    peak_bytes: int

    def check(self) -> None:
        if self.timed_out:
            raise RunError(f"stopped after {self.wall_s:.0f} s")
        if self.status:
            raise RunError(f"exit status {self.status}: {self.complaint()}")

    def complaint(self) -> str:
        lines = [line.strip() for line in self.text.splitlines() if line.strip()]
        errors = [line for line in lines if "error" in line.lower()]
        return (errors or lines or ["no output"])[-1][:200]

    def number(self, pattern: str) -> float:
        """The first group of the last match of `pattern`."""
        found = re.findall(pattern, self.text)
        if not found:
            raise RunError(f"printed no summary: {self.complaint()}")
        return float(found[-1])


def run(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], timeout_s: float
) -> Finished:
    with tempfile.TemporaryDirectory() as scratch:
        record, log = Path(scratch, "record"), Path(scratch, "log")
        with log.open("wb") as output:
            subprocess.run(
                [sys.executable, "-I", "-S", STOPWATCH, record, str(timeout_s), *command],
                cwd=folder,
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                check=False,
            )
        text = re.sub(r"\x1b\[[0-9;]*m", "", log.read_text(errors="replace"))
        if not record.exists():
            raise RunError(f"cannot start {command[0]}: {text.strip()[-120:]}")
        return Finished(text, **json.loads(record.read_text()))
