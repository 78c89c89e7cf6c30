"""The variance of each voxel from seed to seed, at equal photons: speed must not cost noise."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..harness import Case, Harness
from ..process import RunError
from ..program import OUTPUT_STEM, Job, Program

CASES = (
    Case("voxels", "cube60b", gpu=1e6, cpu=5e4),
    Case("voxels", "sphshells", gpu=0, cpu=1e4),
    Case("meshes", "dmmc-cube60b", gpu=0, cpu=5e4),
)
SEEDS = range(1, 7)

Samples = NDArray[np.float64]  # [seed, voxel]


def sample(harness: Harness, program: Program, job: Job) -> tuple[Samples, float]:
    """Each seed's output, and the mean absorbed fraction."""
    volumes, absorbed = [], []
    for seed in SEEDS:
        with harness.outputs(program, replace(job, seed=seed)) as outcome:
            file = job.scene.folder / f"{OUTPUT_STEM}.mc2"
            if not file.exists():
                raise RunError(f"wrote no {file.name}")
            volumes.append(np.fromfile(file, "<f8" if job.scene.is_mesh else "<f4"))
            absorbed.append(outcome.absorbed)
    return np.array(volumes, np.float64), float(np.mean(absorbed))


def relative_variance(samples: Samples, reference: Samples) -> float:
    """The geometric mean of the ratio of variances, over voxels that every run of both reached.

    With as many seeds on each side, the logarithm of the ratio is unbiased.
    """
    if samples.shape != reference.shape:
        raise RunError(f"wrote {samples.shape[1]} values where {reference.shape[1]} were expected")
    ours, theirs = samples.var(axis=0), reference.var(axis=0)
    reached = (samples > 0).all(axis=0) & (reference > 0).all(axis=0) & (ours > 0) & (theirs > 0)
    if not reached.any():
        raise RunError("no voxel was reached in every run")
    return float(np.exp(np.log(ours[reached] / theirs[reached]).mean()))


def run(harness: Harness) -> None:
    for case, scene in harness.select(CASES):
        peers = [peer for peer in harness.peers_for(scene) if peer.name != "umcx"]
        if not peers:
            harness.results.note(f"Skipped the noise of {case.scene}: it needs a peer.")
            continue
        programs: list[Program] = [peers[0], *harness.ours[:1]]
        reference: Samples | None = None
        for program in programs:
            job = harness.job(case, scene, program)
            with harness.measure("noise", case, program, job) as entry:
                samples, entry.absorbed = sample(harness, program, job)
                entry.photons *= len(SEEDS)
                reference = samples if reference is None else reference
                entry.value = relative_variance(samples, reference)
            if reference is None:
                break
