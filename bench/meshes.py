"""Generated tetrahedral meshes, as MMC documents."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .draws import Random
from .jarray import Json, encode
from .voxels import AIR, CUBE_TISSUE, media_rows

# Six tetrahedra round a cube's diagonal. Corners count from 1, x fastest.
CUBE_ELEMENTS = np.array(
    [(1, 2, 8, 4), (1, 3, 4, 8), (1, 2, 6, 8), (1, 5, 8, 6), (1, 3, 8, 7), (1, 5, 7, 8)]
)
CUBE_CORNERS = np.array([corner[::-1] for corner in itertools.product((0, 1), repeat=3)])


def document(
    nodes: NDArray[np.float64],
    elements: NDArray[np.int64],
    position: Sequence[float],
    start: int,
    labels: NDArray[np.int32] | int = 1,
) -> Json:
    """One tissue, lit along +z from `position`, which lies in element `start`."""
    labelled = np.empty((len(elements), 5), np.int32)
    labelled[:, :4], labelled[:, 4] = elements, labels
    return {
        "Session": {"DoMismatch": 1, "RayTracer": "g"},
        "Mesh": {
            "MeshNode": encode(nodes.astype(np.float32)),
            "MeshElem": encode(labelled),
            "InitElem": start,
        },
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
        "Optode": {"Source": {"Type": "pencil", "Pos": position, "Dir": [0, 0, 1]}},
        "Domain": {"Media": media_rows([AIR, CUBE_TISSUE])},
    }


def cube60b() -> Json:
    return document(60.0 * CUBE_CORNERS, CUBE_ELEMENTS, (30.1, 30.2, 0), 2)


def lattice(cells: Sequence[int], random: Random) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Unit cubes of six elements, x fastest, with the inner nodes displaced. Nodes count from 0."""
    x, y, z = (count + 1 for count in cells)
    nodes = np.indices((z, y, x)).reshape(3, -1)[::-1].T.astype(float)
    inner = ((nodes > 0) & (nodes < cells)).all(axis=1)
    # Up to 0.15 of a cell along each axis is too little to turn an element inside out.
    nodes[inner] += random.uniform(-0.15, 0.15, (inner.sum(), 3))
    first_corners = np.arange(len(nodes)).reshape(z, y, x)[:-1, :-1, :-1].reshape(-1, 1, 1)
    offsets = (CUBE_CORNERS @ (1, x, x * y))[CUBE_ELEMENTS - 1]
    return nodes, (first_corners + offsets).reshape(-1, 4)


def jittered(cells: int) -> Json:
    """A 30 mm box of 6 * cells^3 elements in random order."""
    random = np.random.default_rng(1)
    nodes, elements = lattice((cells,) * 3, random)
    nodes *= 30 / cells
    elements = random.permutation(elements)
    return document(nodes, elements + 1, nodes[elements[0]].mean(axis=0).tolist(), 1)
