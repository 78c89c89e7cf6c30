"""Seconds from starting the command to its exit, with an empty kernel cache and a filled one."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ..harness import Case, Harness, fill
from ..program import Job, Outcome, Program
from ..results import Measurement

CASES = (
    Case("atlases", "colin27", gpu=1e7, cpu=1e5),
    Case("atlases", "digimouse", gpu=1e7, cpu=1e5),
    Case("atlases", "USC_19-5_atlas", gpu=1e7, cpu=1e5),
    Case("photoacoustic", "simpa", gpu=1e7, cpu=3e5),
    # No peer runs the scene above on a CPU, so SIMPA's older format stands in for it there.
    Case("photoacoustic", "simpa-muamus", gpu=0, cpu=3e5),
    Case("small job", "cube60", gpu=1e4, cpu=1e4),
    Case("meshes", "head_mesh", gpu=1e7, cpu=1e5),
)
# A short command is repeated, up to this many times, until its runs add up to this long.
MOST_RUNS = 9
ENOUGH_S = 0.7


def warm_median(harness: Harness, program: Program, job: Job, outcomes: list[Outcome]) -> Outcome:
    while len(outcomes) < harness.repeats or (
        len(outcomes) < MOST_RUNS and sum(each.wall_s for each in outcomes) < ENOUGH_S
    ):
        outcomes.append(harness.run(program, job))
    return sorted(outcomes, key=lambda each: each.wall_s)[len(outcomes) // 2]


def time_command(harness: Harness, case: Case, program: Program, job: Job) -> Measurement:
    """Gives the warm measurement."""
    with harness.measure("whole-cold", case, program, job) as entry:
        first = harness.run(program, job)
        fill(entry, first.wall_s, first)
    if entry.error:
        entry = replace(entry, table="whole-warm")
        harness.results.add(entry)
        return entry
    with harness.measure("whole-warm", case, program, job) as entry:
        # For a peer that compiles nothing, the first run is as good as any other.
        has_cache = program.role == "ours" or program.uses_opencl
        median = warm_median(harness, program, job, [] if has_cache else [first])
        fill(entry, median.wall_s, median)
    return entry


def run(harness: Harness) -> None:
    for case, scene in harness.select(CASES):
        # umcx writes no compressed jnii, which is much of the work except in the small job.
        peers = [p for p in harness.peers_for(scene) if p.name != "umcx" or scene.name == "cube60"]
        programs: list[Program] = [*harness.ours, *peers]
        for program in programs:
            with tempfile.TemporaryDirectory(dir=harness.cache) as cache:
                job = harness.job(case, scene, program)
                job = replace(job, cache=Path(cache), output_format="jnii")
                time_command(harness, case, program, job)
