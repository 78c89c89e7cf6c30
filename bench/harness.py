"""What every suite shares: the programs, the choice of scenes, time limits and recording."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .ours import Lightfast
from .peers import Peer
from .process import RunError
from .program import OUTPUT_STEM, Hardware, Job, Outcome, Program
from .results import Measurement, Results
from .scenes import Library, MissingDataError, Scene


@dataclass(frozen=True)
class Case:
    """A scene and its photon counts. It is left out on hardware for which the count is 0."""

    group: str
    scene: str
    gpu: float
    cpu: float
    cpu_peer: float = 0  # A smaller count for the peers on a CPU.
    on_request: bool = False  # Runs only when --scenes asks for it.


@dataclass(frozen=True)
class Sample:
    """Which random scenes to run, and the caps on each one's size and its peers' transport."""

    seed: int
    count: int
    values: float
    peer_s: float


@dataclass
class Harness:
    hardware: Hardware
    ours: list[Lightfast]
    packages: list[Lightfast]  # Those of `ours` that can be called from Python too.
    peers: list[Peer]
    library: Library
    results: Results
    cache: Path
    patterns: Sequence[str]
    sample: Sample
    threads: int | None
    photons: int | None  # Replaces every count.
    scale: float  # Multiplies every count.
    repeats: int
    timeout_s: float
    deadline: float  # On the time.monotonic clock.

    def select(self, cases: Sequence[Case]) -> Iterator[tuple[Case, Scene]]:
        for case in cases:
            named = any(fnmatchcase(case.scene, pattern) for pattern in self.patterns)
            wanted = named if self.patterns else not case.on_request
            if not wanted or not getattr(case, self.hardware):
                continue
            if time.monotonic() >= self.deadline:
                self.results.note("The deadline passed before every scene had run.")
                return
            try:
                yield case, self.library.get(case.scene)
            except MissingDataError as error:
                self.results.note(f"Skipped {case.scene}: it {error}.")

    def peers_for(self, scene: Scene, *, wheels: bool = False) -> list[Peer]:
        return [p for p in self.peers if p.accepts(scene) and (wheels or p.role != "wheel")]

    def job(self, case: Case, scene: Scene, program: Program) -> Job:
        count = getattr(case, self.hardware)
        if self.hardware == "cpu" and program.role != "ours":
            count = case.cpu_peer or count
        photons = self.photons or max(round(count * self.scale), 1)
        return Job(scene, photons, self.cache, self.threads)

    def time_limit_s(self) -> float:
        left_s = self.deadline - time.monotonic()
        if left_s <= 0.01:
            raise RunError("not run: the deadline had passed")
        return min(self.timeout_s, left_s)

    @contextmanager
    def outputs(self, program: Program, job: Job) -> Iterator[Outcome]:
        """Runs the job. Its files last until the block ends."""
        try:
            yield program.run(job, self.time_limit_s())
        finally:
            for file in job.scene.folder.glob(f"{OUTPUT_STEM}*"):
                file.unlink()

    def run(self, program: Program, job: Job) -> Outcome:
        with self.outputs(program, job) as outcome:
            return outcome

    @contextmanager
    def measure(self, table: str, case: Case, program: Program, job: Job) -> Iterator[Measurement]:
        """Records the measurement that the block fills in, or the RunError that ends the block."""
        entry = Measurement(table, case.group, case.scene, program.name, program.role, job.photons)
        try:
            yield entry
        except RunError as error:
            entry.value, entry.error = None, str(error)
        self.results.add(entry)


def fill(entry: Measurement, value: float, outcome: Outcome) -> None:
    entry.value, entry.absorbed = value, outcome.absorbed
    entry.details |= {
        "photons_per_ms": outcome.photons_per_ms,
        "wall_s": outcome.wall_s,
        "peak_bytes": outcome.peak_bytes,
    }
    entry.details |= {k: outcome.report[k] for k in ("device", "times_ms") if k in outcome.report}
