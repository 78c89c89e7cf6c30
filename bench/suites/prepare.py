"""Time and memory to turn a parsed list of nodes and elements into a mesh that can be traced."""

from dataclasses import replace

from ..harness import Case, Harness, fill
from ..peers import Peer
from ..process import RunError
from ..program import Job, Program

CASES = (
    Case("meshes", "jittered-1e5", gpu=0, cpu=1),
    Case("meshes", "jittered-1e6", gpu=0, cpu=1),
    Case("meshes", "jittered-1e7", gpu=0, cpu=1, on_request=True),
)


def mmc_parse_s(harness: Harness, mmc: Peer, job: Job) -> float:
    """MMC prints no preparation time, but it refuses a count of 0 as soon as it has parsed."""
    refused = mmc.execute(replace(job, photons=0), harness.time_limit_s())
    if "nphoton" not in refused.complaint():
        raise RunError(f"did not refuse 0 photons: {refused.complaint()}")
    return refused.wall_s


def run(harness: Harness) -> None:
    for case, scene in harness.select(CASES):
        elements = scene.document["Mesh"]["MeshElem"]["_ArraySize_"][0]
        programs: list[Program] = [*harness.ours[:1], *harness.peers_for(scene)]
        for program in programs:
            job = replace(harness.job(case, scene, program), photons=1)
            with harness.measure("prepare", case, program, job) as entry:
                outcome = harness.run(program, job)
                if isinstance(program, Peer):
                    prepare_ms = 1000 * (outcome.wall_s - mmc_parse_s(harness, program, job))
                else:
                    prepare_ms = outcome.report["times_ms"]["prepare"]
                fill(entry, prepare_ms, outcome)
                entry.absorbed = None  # One photon says nothing about it.
                entry.details["elements"] = elements
            if not entry.error:
                per_element = outcome.peak_bytes / elements
                harness.results.add(replace(entry, table="prepare-memory", value=per_element))
