"""Lightfast's peak resident memory on the CPU, where no driver adds to it, against its budget."""

from dataclasses import replace

from ..harness import Case, Harness, fill
from ..results import Measurement
from ..scenes import VOXEL_BYTES, Scene

CASES = tuple(
    Case("voxels", name, gpu=0, cpu=5e5)
    for name in ("spherebox", "colin27", "USC_19-5_atlas", "slab400", "simpa")
)
THREAD_COUNTS = (2, 16)
MEGABYTE = 1e6


def budget_bytes(scene: Scene) -> float:
    """16 bytes per output value, twice the volume, and 500 MB."""
    return scene.voxels * (16 * scene.gates + 2 * VOXEL_BYTES[scene.media_format]) + 500 * MEGABYTE


def run(harness: Harness) -> None:
    for case, scene in harness.select(CASES):
        for program in harness.ours[:1]:
            for threads in THREAD_COUNTS:
                job = harness.job(case, scene, program)
                job = replace(job, threads=threads, output_format="jnii")
                with harness.measure("memory", case, program, job) as entry:
                    entry.program = f"{threads} threads"
                    outcome = harness.run(program, job)
                    fill(entry, outcome.peak_bytes / MEGABYTE, outcome)
        budget = budget_bytes(scene) / MEGABYTE
        harness.results.add(
            Measurement("memory", case.group, case.scene, "budget", "peer", 0, budget)
        )
