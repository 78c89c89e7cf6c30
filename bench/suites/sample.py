"""Seeded random scenes through the command and through Python, each cold and warm."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from .. import draws, random_scenes
from ..harness import Case, Harness
from ..program import Job, Program
from ..scenes import Scene
from .whole import time_command

# About what the slower peers manage in a second, on a GPU and on one core.
PEER_STEPS = {"gpu": 5e9, "cpu": 5e6}
MESH_SLOWDOWN = {"gpu": 3, "cpu": 1}
MESH_EVERY = 3
# The peers time their transport in whole milliseconds, with the launch.
LEAST_TRANSPORT_S = 0.1


def time_calls(harness: Harness, case: Case, program: Program, job: Job) -> None:
    warm_s = None
    with harness.measure("call-cold", case, program, job) as entry:
        entry.value, warm_s, entry.absorbed = program.call_twice(job, harness.time_limit_s())
    harness.results.add(replace(entry, table="call-warm", value=warm_s))


def time_scene(harness: Harness, case: Case, scene: Scene, peer_s_each: float) -> None:
    peers = harness.peers_for(scene, wheels=True)
    commands: list[Program] = [*harness.ours, *(p for p in peers if p.role == "peer")]
    packages: list[Program] = [*harness.packages, *(p for p in peers if p.role == "wheel")]
    for program in commands:
        with tempfile.TemporaryDirectory(dir=harness.cache) as cache:
            job = replace(harness.job(case, scene, program), cache=Path(cache))
            warm = time_command(harness, case, program, job)
        if job.photons * peer_s_each >= LEAST_TRANSPORT_S:
            speed = warm.details.get("photons_per_ms")
            harness.results.add(replace(warm, table="transport", value=speed))
    for program in packages:
        with tempfile.TemporaryDirectory(dir=harness.cache) as cache:
            job = replace(harness.job(case, scene, program), cache=Path(cache))
            time_calls(harness, case, program, job)


def run(harness: Harness) -> None:
    sample, hardware = harness.sample, harness.hardware
    cores = (harness.threads or os.cpu_count() or 1) if hardware == "cpu" else 1
    for index, random in enumerate(draws.streams(sample.seed, sample.count)):
        name = f"{random_scenes.PREFIX}{sample.seed}-{index + 1}"
        is_mesh = (index + 1) % MESH_EVERY == 0
        rate = cores * PEER_STEPS[hardware] / (MESH_SLOWDOWN[hardware] if is_mesh else 1)
        draw, photons = random_scenes.draw(random, is_mesh, sample.values, rate * sample.peer_s)
        if is_mesh and hardware == "gpu" and draw.light == "planar":
            # Under a planar source MMC's OpenCL engine absorbed three times what its own CPU's did.
            draw = replace(draw, light="cone")
        harness.library.drawn[name] = draw
        group = "random meshes" if is_mesh else "random voxels"
        for case, scene in harness.select([Case(group, name, gpu=photons, cpu=photons)]):
            harness.results.describe(name, str(draw))
            time_scene(harness, case, scene, draw.steps / rate)
            harness.library.release(name)
            # Without its fastest peer a scene would flatter us.
            if time.monotonic() >= harness.deadline:
                harness.results.drop(name)
                harness.results.note(f"The deadline cut {name} short, so it is left out.")
