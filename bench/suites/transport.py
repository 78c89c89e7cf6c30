"""Photons per millisecond of transport alone, as each program reports it."""

from dataclasses import replace

from ..harness import Case, Harness, fill
from ..program import Program

# On an H100 these counts keep Lightfast busy for 150 ms or more. On two cores they keep it, and
# the fastest peer, busy for about a second.
CASES = (
    Case("voxels", "cube60", gpu=1.1e8, cpu=2e6, cpu_peer=2e5),
    Case("voxels", "cube60b", gpu=7e7, cpu=1.2e6, cpu_peer=1.2e5),
    Case("voxels", "spherebox", gpu=6e7, cpu=1.5e6, cpu_peer=2e5),
    Case("voxels", "sphshells", gpu=2.4e7, cpu=3e5, cpu_peer=2.5e4),
    Case("voxels", "colin27", gpu=1.3e7, cpu=2e5, cpu_peer=2e4),
    Case("voxels", "skinvessel", gpu=3e7, cpu=3e5, cpu_peer=5e4),
    Case("voxels", "slab400", gpu=7e6, cpu=2e5, cpu_peer=2e4),
    Case("meshes", "dmmc-cube60b", gpu=5e7, cpu=1e6, cpu_peer=2e5),
    Case("meshes", "dmmc_sphshells", gpu=1.2e7, cpu=2e5, cpu_peer=3e4),
    Case("meshes", "head_mesh", gpu=7e6, cpu=1e5, cpu_peer=1.5e4),
    Case("untuned", "isotropic-head", gpu=4e7, cpu=5e5, cpu_peer=5e4),
    Case("untuned", "gated-layers", gpu=3e7, cpu=3e5, cpu_peer=4e4),
    Case("untuned", "buried-fibre", gpu=1e7, cpu=1.5e5, cpu_peer=3e4),
)
WARM_UP_PHOTONS = 1000


def run(harness: Harness) -> None:
    for case, scene in harness.select(CASES):
        # The wheels are there for the headline scenes; elsewhere they would only cost time.
        peers = harness.peers_for(scene, wheels=case.group != "untuned")
        programs: list[Program] = [*harness.ours, *peers]
        for program in programs:
            job = harness.job(case, scene, program)
            with harness.measure("transport", case, program, job) as entry:
                if program.uses_opencl and harness.hardware == "cpu":
                    # PoCL finishes compiling at the first launch, which counts as transport.
                    harness.run(program, replace(job, photons=WARM_UP_PHOTONS))
                outcomes = [harness.run(program, job) for _ in range(harness.repeats)]
                median = sorted(outcomes, key=lambda each: each.photons_per_ms)[len(outcomes) // 2]
                fill(entry, median.photons_per_ms, median)
