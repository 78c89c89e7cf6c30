"""Finds the installed peers, runs them and reads their summaries."""

import importlib.metadata
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from . import process, wheel
from .program import OUTPUT_STEM, Calls, Hardware, Job, Outcome, Role
from .scenes import Scene
from .wheel import PACKAGE_PARENT

LISTING_TIMEOUT_S = 30


@dataclass(frozen=True)
class Peer:
    name: str
    source: str  # The program or Python package that provides it.
    hardware: tuple[Hardware, ...]
    flags: tuple[str, ...] = ()
    role: Role = "peer"
    uses_opencl: bool = False
    for_meshes: bool = False
    cannot_run: tuple[str, ...] = ()
    command: tuple[str, ...] = ()  # Filled in by `locate`, as is `version`.
    version: str = ""

    def accepts(self, scene: Scene) -> bool:
        refused = any(fnmatchcase(scene.name, pattern) for pattern in self.cannot_run)
        return scene.is_mesh == self.for_meshes and not refused

    def execute(self, job: Job, timeout_s: float, *more: str) -> process.Finished:
        if self.role == "wheel":
            flags = job.input_flags()
        elif self.source == "umcx":  # It has one output format and no -F.
            flags = [*job.input_flags(), "-s", OUTPUT_STEM]
        else:
            flags = job.flags()
        command = [*self.command, *flags, *self.flags, *more]
        environment = job.environment()
        if self.source == "pmcx":
            # pmcx has machine code for one old GPU, and NVIDIA's driver is slow to compile it for
            # any other. That happens once, so let it keep the user's cache.
            del environment["CUDA_CACHE_PATH"]
        return process.run(command, job.scene.folder, environment, timeout_s)

    def run(self, job: Job, timeout_s: float) -> Outcome:
        done = self.execute(job, timeout_s)
        done.check()
        speed = done.number(r"(inf|[0-9.]+) photon/ms")
        absorbed = done.number(wheel.ABSORBED) / 100
        return Outcome(speed, absorbed, done.wall_s, done.peak_bytes)

    def call_twice(self, job: Job, timeout_s: float) -> Calls:
        return wheel.read_calls(self.execute(job, timeout_s, "--calls", "2"))


GPU: tuple[Hardware, ...] = ("gpu",)
CPU: tuple[Hardware, ...] = ("cpu",)
FIRST_GPU = ("-G", "1")
MMC_SUMMARY = ("-D", "T")

# umcx has no per-voxel media, never finishes the next two, and on the rest absorbs a fraction
# that differs from MCX-CL's by far more than noise, so it is not doing the same work.
NOT_FOR_UMCX = (
    *("simpa", "simpa-muamus"),
    *("skinvessel", "digimouse"),
    *("slab400", "isotropic-head", "gated-layers", "buried-fibre"),
    "random-*",  # It does one or the other on most of them.
)

MMC = Peer("mmc", "mmc", GPU, for_meshes=True)
PMMC = replace(MMC, name="pmmc", source="pmmc", role="wheel")
PEERS = (
    Peer("mcx", "mcx", GPU, FIRST_GPU),
    # MCX-CL crashes on a file of four floats per voxel.
    Peer("mcxcl", "mcxcl", CPU + GPU, uses_opencl=True, cannot_run=("simpa",)),
    Peer("umcx", "umcx", CPU, cannot_run=NOT_FOR_UMCX),
    replace(MMC, name="mmc-cuda", flags=(*MMC_SUMMARY, "-c", "cuda", *FIRST_GPU)),
    replace(MMC, name="mmc-opencl", flags=(*MMC_SUMMARY, "-c", "opencl"), uses_opencl=True),
    replace(MMC, name="mmc-sse", flags=(*MMC_SUMMARY, "-c", "sse", "-G", "-1"), hardware=CPU),
    Peer("pmcx", "pmcx", GPU, FIRST_GPU, role="wheel"),
    Peer("pmcxcl", "pmcxcl", CPU + GPU, role="wheel", uses_opencl=True),
    # pmmc never finishes this mesh, even when it is given the neighbours and volumes.
    replace(PMMC, flags=("-c", "opencl"), uses_opencl=True, cannot_run=("dmmc_sphshells",)),
)
PROGRAMS = tuple(dict.fromkeys(peer.source for peer in PEERS if peer.role == "peer"))


def opencl_device(command: tuple[str, ...], hardware: Hardware) -> int:
    """The -G number of the first OpenCL device of this kind in the peer's own list."""
    listing = process.run([*command, "-L"], PACKAGE_PARENT, {}, LISTING_TIMEOUT_S)
    kinds = [kind.lower() for kind in re.findall(r"(\w+) device ID \d+", listing.text)]
    if hardware not in kinds:
        raise process.RunError(f"lists no OpenCL {hardware.upper()}: {listing.complaint()}")
    return kinds.index(hardware) + 1


def locate(peer: Peer, paths: Mapping[str, str], hardware: Hardware) -> Peer:
    """The peer made ready to run, or a RunError that says why it cannot be."""
    if peer.role == "wheel":
        try:
            version = importlib.metadata.version(peer.source)
        except importlib.metadata.PackageNotFoundError:
            raise process.RunError("not installed") from None
        peer = replace(peer, command=wheel.command(peer.source), version=version)
    elif found := shutil.which(paths[peer.source]):
        peer = replace(peer, command=(str(Path(found).absolute()),))
        usage = process.run([*peer.command, "-h"], PACKAGE_PARENT, {}, LISTING_TIMEOUT_S)
        if named := re.search(r"v20\d\d(\.\d+)*", usage.text):
            peer = replace(peer, version=named[0])
    else:
        raise process.RunError(f"not found; give its path with --{peer.source}")
    if peer.uses_opencl:
        peer = replace(peer, flags=(*peer.flags, "-G", str(opencl_device(peer.command, hardware))))
    return peer
