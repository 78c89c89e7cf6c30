"""The features that bench.features times, as the keys of pmcx and pmmc."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import meshes
from .jarray import Json, decode, encode

Settings = dict[str, Any]

OMEGA = 2 * np.pi * 100e6
SOURCES = 4
PATTERNS = np.random.default_rng(1).uniform(0.1, 1, (8, 16, 16)).astype(np.float32)
MESH_CELLS = 15


@dataclass(frozen=True)
class Feature:
    name: str
    settings: Settings
    first: Settings = field(default_factory=dict)  # An untimed call, whose photons are replayed.
    share: float = 1  # Of the photons.
    output: str = "flux"  # The result whose size shows that both did the same work.
    peer: Settings = field(default_factory=dict)  # Keys that only the peer gets.


def replay(name: str, scene: Settings, **keys: Any) -> Feature:
    return Feature(f"replay, {name}", scene | keys, first=scene | {"issaveseed": 1})


COMMON: Settings = {
    "prop": [[0, 0, 1, 1], [0.005, 1, 0.01, 1.37]],
    "tstart": 0,
    "tend": 5e-9,
    "tstep": 5e-9,
    "srcdir": [0, 0, 1],
    "issavedet": 0,
    "seed": 1,
}


def voxel_features() -> list[Feature]:
    cube = COMMON | {"vol": np.ones((60, 60, 60), np.uint8, order="F")}
    cube |= {"srcpos": [29, 29, 0], "issrcfrom0": 1}
    detecting = cube | {"issavedet": 1, "detpos": [[29, 19, 0, 4], [29, 39, 0, 4]]}
    detecting |= {"maxdetphoton": 10**7}  # Or the peers would replay fewer photons than we do.
    several = cube | {"srcpos": [[15 + 10 * i, 29, 0, 1] for i in range(SOURCES)]}
    several |= {"srcdir": [[0, 0, 1, 0]] * SOURCES}
    shared = cube | {"srctype": "pattern", "srcpos": [10, 10, 0], "srcnum": len(PATTERNS)}
    shared |= {"srcparam1": [40, 0, 0, 16], "srcparam2": [0, 40, 0, 16]}
    adjoint = detecting | {"outputtype": "adjoint", "detdir": [[0, 0, 1, 0]] * 2, "srcid": -1}
    crowded = detecting | {"detpos": [[29, 29, 0, 1]]}
    return [
        Feature("plain", cube),
        Feature("several sources, summed", several),
        Feature("several sources, apart", several | {"srcid": -1}),
        Feature("8 shared patterns", shared | {"srcpattern": np.asfortranarray(PATTERNS)}),
        Feature("frequency domain", cube | {"omega": OMEGA}),
        Feature("phase table", cube | {"invcdf": np.linspace(-0.9, 0.9, 19, dtype=np.float32)}),
        Feature("angle table", cube | {"angleinvcdf": np.linspace(0, 0.25, 11, dtype=np.float32)}),
        Feature("trajectories", cube | {"debuglevel": "M"}, share=0.02, output="traj"),
        Feature("adjoint", adjoint | {"issavedet": 0}, output="jmua"),
        Feature("a detector at the source", crowded, output="detp"),
        replay("Jacobian", detecting, outputtype="jacobian"),
        replay("scatterings", detecting, outputtype="nscat"),
        replay("RF", detecting, outputtype="rf", omega=OMEGA),
    ]


def mesh_features() -> list[Feature]:
    mesh = meshes.jittered(MESH_CELLS)["Mesh"]
    nodes, elements = decode(mesh["MeshNode"]).astype(float), decode(mesh["MeshElem"])
    grid = COMMON | {"node": nodes, "elem": elements[:, :4], "elemprop": elements[:, 4]}
    grid |= {"srcpos": [15.1, 15.2, 1e-3], "isreflect": 1, "method": "grid"}
    by_element = grid | {"method": "elem", "basisorder": 0}

    far_layer = nodes[elements[:, :4] - 1, 2].mean(axis=1) > 30 - 30 / MESH_CELLS
    wide = grid | {"elemprop": np.where(far_layer, -2, 1).astype(np.int32)}
    wide |= {"issavedet": 1, "issaveexit": 1, "isextdet": 1}
    several = grid | {"srcpos": [[6.1 + 6 * i, 15.2, 1e-3, 1] for i in range(SOURCES)]}
    several |= {"srcdir": [[0, 0, 1, 0]] * SOURCES, "srcid": -1}
    detector: Settings = {"detpos": [[15, 8, 0, 4]]}
    adjoint = grid | detector | {"outputtype": "adjoint", "detdir": [[0, 0, 1, 0]], "srcid": -1}
    # pmmc leaves absorption out of a replayed photon's weight, so there is next to none.
    detecting = by_element | detector | {"issavedet": 1, "issaveexit": 1}
    detecting |= {"prop": [[0, 0, 1, 1], [1e-5, 1, 0.01, 1.37]]}

    # MMC's CPU engine lacks these, or prints each step.
    opencl: Settings = {"compute": "opencl"}
    return [
        Feature("wide-field detector", wide, output="detp"),
        Feature("frequency domain", grid | {"omega": OMEGA}, output="fluximag", peer=opencl),
        replay("Jacobian", detecting, outputtype="wl"),
        Feature("trajectories", grid | {"debuglevel": "M"}, share=0.01, output="traj", peer=opencl),
        Feature("several sources, apart", several, peer=opencl),
        Feature("adjoint", adjoint, output="jmua", peer=opencl),
        replay("scatterings", detecting, outputtype="wp"),
    ]


def shared_patterns_document() -> Json:
    """MMC wants filler on top."""
    corners = 60.0 * meshes.CUBE_CORNERS
    nodes = np.vstack([corners[:4] - (0, 0, 2), corners])
    elements = np.vstack([meshes.CUBE_ELEMENTS, meshes.CUBE_ELEMENTS + 4])
    document = meshes.document(nodes, elements, (10, 10, -1), 1)
    labels = np.repeat([-1, 1], len(meshes.CUBE_ELEMENTS))
    document["Mesh"]["MeshElem"] = encode(np.column_stack([elements, labels]).astype(np.int32))
    document["Optode"]["Source"] |= {"Type": "pattern", "Pattern": encode(PATTERNS)}
    document["Optode"]["Source"] |= {"Param1": [40, 0, 0, 16], "Param2": [0, 40, 0, 16]}
    return document


def mesh_commands() -> dict[str, tuple[Json, list[str]]]:
    """Documents and flags. On a GPU, pmmc has hung with output by element or node."""
    box = meshes.jittered(MESH_CELLS)
    return {
        "8 shared patterns": (shared_patterns_document(), []),
        "per element": (box, ["-M", "s", "-C", "0"]),
        # Energy, since MMC scales the fluence of surface nodes.
        "per node": (box, ["-M", "s", "-C", "1", "-O", "e"]),
        "surface reflectance": (box, ["-M", "s", "-C", "0", "-X", "1"]),
    }
