"""Runs Lightfast and reads its report."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import process, wheel
from .program import OUTPUT_STEM, Calls, Job, Outcome, Role


@dataclass(frozen=True)
class Lightfast:
    path: str
    name: str  # A --device value, or "cpu-" and a vector width such as avx2.
    role: Role = "ours"

    @property
    def uses_opencl(self) -> bool:
        return self.name.startswith("opencl")

    @property
    def in_python(self) -> tuple[str, ...]:
        """Calls the package that was built beside the command, or else the installed one."""
        return wheel.command("lightfast", Path(self.path).parent / "python")

    def execute(self, job: Job, timeout_s: float, *words: str) -> process.Finished:
        device, _, simd = self.name.partition("-")
        command = [*words, "--device", device]
        if job.threads:
            command += ["--threads", str(job.threads)]
        environment = job.environment() | ({"LIGHTFAST_SIMD": simd} if simd else {})
        return process.run(command, job.scene.folder, environment, timeout_s)

    def call_twice(self, job: Job, timeout_s: float) -> Calls:
        flags = (*job.input_flags(), "--calls", "2")
        return wheel.read_calls(self.execute(job, timeout_s, *self.in_python, *flags))

    def run(self, job: Job, timeout_s: float) -> Outcome:
        report_file = job.scene.folder / f"{OUTPUT_STEM}_report.json"
        flags = (*job.flags(), "--report", report_file.name)
        done = self.execute(job, timeout_s, self.path, "photon", *flags)
        done.check()
        try:
            report = json.loads(report_file.read_text())
            speed, absorbed = float(report["photons_per_ms"]), float(report["energy"]["absorbed"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise process.RunError(f"unusable report: {error!r}") from error
        return Outcome(speed, absorbed, done.wall_s, done.peak_bytes, report)
