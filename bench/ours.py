"""Runs Lightfast and reads its report."""

import json
from dataclasses import dataclass

from . import process
from .program import OUTPUT_STEM, Job, Outcome, Role


@dataclass(frozen=True)
class Lightfast:
    path: str
    name: str  # A --device value, or "cpu-" and a vector width such as avx2.
    role: Role = "ours"

    @property
    def uses_opencl(self) -> bool:
        return self.name.startswith("opencl")

    def run(self, job: Job, timeout_s: float) -> Outcome:
        device, _, simd = self.name.partition("-")
        report_file = job.scene.folder / f"{OUTPUT_STEM}_report.json"
        command = [self.path, "photon", *job.flags(), "--device", device]
        command += ["--report", report_file.name]
        if job.threads:
            command += ["--threads", str(job.threads)]
        environment = job.environment() | ({"LIGHTFAST_SIMD": simd} if simd else {})
        done = process.run(command, job.scene.folder, environment, timeout_s)
        done.check()
        try:
            report = json.loads(report_file.read_text())
            speed, absorbed = float(report["photons_per_ms"]), float(report["energy"]["absorbed"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise process.RunError(f"unusable report: {error!r}") from error
        return Outcome(speed, absorbed, done.wall_s, done.peak_bytes, report)
