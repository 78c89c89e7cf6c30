"""What is asked of a simulator and what comes back, whichever one it is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from .jarray import Json
from .scenes import INPUT, Scene

Hardware = Literal["cpu", "gpu"]
Role = Literal["ours", "peer", "wheel"]

OUTPUT_STEM = "out"


@dataclass(frozen=True)
class Job:
    scene: Scene
    photons: int
    cache: Path  # For compiled kernels.
    threads: int | None
    seed: int = 1648335518
    output_format: str = "mc2"

    def input_flags(self) -> list[str]:
        return ["-f", INPUT, "-n", str(self.photons), "-E", str(self.seed)]

    def flags(self) -> list[str]:
        """The flags that Lightfast, MCX, MCX-CL and MMC share."""
        return [*self.input_flags(), "-s", OUTPUT_STEM, *self.scene.flags, "-F", self.output_format]

    def environment(self) -> dict[str, str]:
        caches = ("LIGHTFAST_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
        environment = {name: str(self.cache / name.lower()) for name in caches}
        if self.threads:
            counts = ("OMP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT")
            environment |= dict.fromkeys(counts, str(self.threads))
        return environment


@dataclass(frozen=True)
class Outcome:
    photons_per_ms: float
    absorbed: float  # A fraction of the launched energy.
    wall_s: float
    peak_bytes: int
    report: Json = field(default_factory=dict)  # Lightfast's --report.


class Calls(NamedTuple):
    """Two Python calls in a new process. The first one's time includes the import."""

    first_s: float
    second_s: float
    absorbed: float | None


class Program(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def role(self) -> Role: ...

    @property
    def uses_opencl(self) -> bool: ...

    def run(self, job: Job, timeout_s: float) -> Outcome:
        """Leaves its files in the scene's folder under OUTPUT_STEM, or raises RunError."""

    def call_twice(self, job: Job, timeout_s: float) -> Calls:
        """Only for a Python package."""
