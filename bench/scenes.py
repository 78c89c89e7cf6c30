"""Every scene by name, written on first use to a folder of its own."""

import json
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import meshes, photoacoustic, voxels
from .jarray import Json
from .random_scenes import Draw

INPUT = "scene.json"

JITTERED_CELLS = {"jittered-1e5": 26, "jittered-1e6": 55, "jittered-1e7": 119}
PHOTOACOUSTIC_FORMATS = {"simpa": "asgn_float", "simpa-muamus": "muamus_float"}
FROM_DATA = ("colin27", "digimouse", "USC_19-5_atlas", "dmmc_sphshells", "head_mesh")
GENERATED: dict[str, Callable[[], Json]] = {
    "cube60": partial(voxels.cube60, reflect=False),
    "cube60b": partial(voxels.cube60, reflect=True),
    "spherebox": voxels.spherebox,
    "sphshells": voxels.sphshells,
    "skinvessel": voxels.skinvessel,
    "slab400": voxels.slab400,
    "isotropic-head": voxels.isotropic_head,
    "gated-layers": voxels.gated_layers,
    "buried-fibre": voxels.buried_fibre,
    "dmmc-cube60b": meshes.cube60b,
    **{name: partial(meshes.jittered, cells) for name, cells in JITTERED_CELLS.items()},
}
NAMES = (*GENERATED, *PHOTOACOUSTIC_FORMATS, *FROM_DATA)

VOXEL_BYTES = {"byte": 1, "muamus_float": 8, "asgn_float": 16}


class MissingDataError(Exception):
    """The scene is an atlas or a mesh that --data does not hold."""


@dataclass(frozen=True)
class Scene:
    name: str
    folder: Path  # Holds INPUT and the files that it names. Programs run here.
    document: Json
    flags: tuple[str, ...] = ()

    @property
    def is_mesh(self) -> bool:
        return "Mesh" in self.document

    @property
    def media_format(self) -> str:
        return str(self.document.get("Domain", {}).get("MediaFormat", "byte"))

    @property
    def voxels(self) -> int:
        return int(math.prod(self.document["Domain"]["Dim"]))

    @property
    def gates(self) -> int:
        forward: dict[str, float] = self.document["Forward"]
        return round((forward["T1"] - forward["T0"]) / forward["Dt"])


def copy_from_data(name: str, data: Path | None, folder: Path) -> Json:
    if data is None or not (data / f"{name}.json").is_file():
        raise MissingDataError(f"needs {name}.json in the folder given by --data")
    document: Json = json.loads((data / f"{name}.json").read_text(), strict=False)
    # A progress bar slows the peers down.
    document["Session"].pop("DebugFlag", None)
    if tag := document.get("Mesh", {}).get("MeshID"):
        for table in data.glob(f"*_{tag}.dat"):
            shutil.copyfile(table, folder / table.name)
    return document


class Library:
    def __init__(self, work: Path, data: Path | None, keep: bool = False) -> None:
        self.work = work
        self.keep = keep
        self.drawn: dict[str, Draw] = {}
        self.data = data
        self.written: dict[str, Scene] = {}

    def get(self, name: str) -> Scene:
        if name not in self.written:
            self.written[name] = self.write(name)
        return self.written[name]

    def release(self, name: str) -> None:
        folder = self.written.pop(name).folder
        if not self.keep:
            shutil.rmtree(folder)

    def write(self, name: str) -> Scene:
        folder = self.work / name
        folder.mkdir(exist_ok=True)
        flags: tuple[str, ...] = ()
        if name in GENERATED:
            document = GENERATED[name]()
        elif name in self.drawn:
            document = self.drawn[name].document(folder)
        elif name in PHOTOACOUSTIC_FORMATS:
            document = photoacoustic.document(folder, PHOTOACOUSTIC_FORMATS[name])
            flags = ("-O", "F", "-a", "1")
        else:
            document = copy_from_data(name, self.data, folder)
        document["Session"] |= {"ID": name, "Photons": 1000000}
        (folder / INPUT).write_text(json.dumps(document))
        return Scene(name, folder, document, flags)
