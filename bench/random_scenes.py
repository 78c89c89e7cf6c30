"""Seeded scenes that nobody tuned on, in voxels and meshes, within caps on their size and work.

A scene is drawn as a few numbers, so that one past the caps costs nothing. Its arrays are made only
when it is written.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import meshes, voxels
from .draws import Random, pick, spread
from .jarray import Json, encode

PREFIX = "random-"
LIGHT_MM_PER_S = 3e11
FEWEST_PHOTONS, MOST_PHOTONS = 1e4, 1e9
VALUES_PER_ELEMENT = 80  # What an element counts for in a scene's size.
FLOAT_FORMATS = {"mua_float": 1, "muamus_float": 2}  # Those that MCX-CL reads too.
MESH_OUTPUTS = {
    "grid": {"RayTracer": "g"},
    "node": {"RayTracer": "s", "BasisOrder": 1},
    "element": {"RayTracer": "s", "BasisOrder": 0},
}
WIDEST_CELLS = 4  # MMC searches all the elements under a wide source for each photon.


@dataclass(frozen=True)
class Draw:
    is_mesh: bool
    cells: tuple[int, ...]  # Voxels along each axis, or cubes of six elements.
    cell_mm: float
    form: str  # The voxels' media format, or a key of MESH_OUTPUTS.
    media: list[voxels.Medium]
    reflect: bool
    light: str  # An isotropic source is buried, and the others shine in along z.
    width: float  # Of a wide source, as a share of the scene's.
    detectors: int
    end_s: float
    gates: int
    output: str
    layout_seed: int

    @property
    def size(self) -> float:
        """Output values, or as many as take the peers about as long as the input does."""
        cells = math.prod(self.cells)
        if not self.is_mesh:
            return cells * max(self.gates, FLOAT_FORMATS.get(self.form, 1))
        outputs = {"grid": cells * self.cell_mm**3, "node": cells, "element": 6 * cells}
        return max(2 * outputs[self.form] * self.gates, 6 * cells * VALUES_PER_ELEMENT)

    @property
    def steps(self) -> float:
        """Roughly the scatterings and crossings of one photon."""
        _, mus, g, n = np.mean(self.media, axis=0)
        sides = self.cell_mm * np.array(self.cells)
        path_mm = 2.5 / (1 / sides).sum()  # A little over 4V/S, whatever the scattering.
        if self.light == "isotropic":
            path_mm += 0.2 * mus * (1 - g) * sides.min() ** 2
        path_mm = min(path_mm * (n**3 if self.reflect else 1), LIGHT_MM_PER_S * self.end_s / n)
        crossings = 1.5 / self.cell_mm
        if self.is_mesh:
            crossings = 2 * crossings + 2 * (self.form == "grid")
        return float(10 + path_mm * (mus + crossings))

    def __str__(self) -> str:
        if self.is_mesh:
            box = "x".join(f"{count * self.cell_mm:.0f}" for count in self.cells)
            domain = f"{6 * math.prod(self.cells):,} elements in {box} mm, by {self.form}"
        else:
            domain = f"{'x'.join(map(str, self.cells))} of {self.cell_mm:.2g} mm, {self.form}"
        mua, mus, g, _ = np.mean(self.media, axis=0)
        return (
            f"{domain}; media {len(self.media)}, mean mua {mua:.2g}, mus {mus:.2g}, g {g:.2f}"
            f"{', Fresnel' if self.reflect else ''}; {self.light}; detectors {self.detectors}; "
            f"gates {self.gates} in {1e9 * self.end_s:.2g} ns; -O {self.output}"
        )

    def document(self, folder: Path) -> Json:
        random = np.random.default_rng(self.layout_seed)
        document = self.as_mesh(random) if self.is_mesh else self.as_voxels(random, folder)
        document["Session"] |= {"DoMismatch": int(self.reflect), "OutputType": self.output}
        document["Session"] |= {"DoPartialPath": int(self.detectors > 0)}
        document["Forward"] = {"T0": 0, "T1": self.end_s, "Dt": self.end_s / self.gates}
        document["Domain"]["Media"] = voxels.media_rows([voxels.AIR, *self.media])
        return document

    def labels(self, random: Random) -> NDArray[np.uint8]:
        """Each medium after the first is a layer or a ball."""
        labels = np.ones(self.cells, np.uint8)
        for label in range(2, len(self.media) + 1):
            centre = (random.random(3) * self.cells).astype(int)
            radius = math.ceil(spread(random, 0.03, 0.3) * min(self.cells))
            box = tuple(
                slice(max(at - radius, 0), min(at + radius, side))
                for at, side in zip(centre, self.cells, strict=True)
            )
            if random.random() < 0.4:
                labels[:, :, box[2]] = label
            else:
                x, y, z = (axis - at for axis, at in zip(np.ogrid[box], centre, strict=True))
                labels[box][x * x + y * y <= radius * radius - z * z] = label
        return labels

    def optodes(self, random: Random, light: Json, unit: float, surface: float) -> Json:
        """Detectors lie on the lit surface. `unit` is a cell's side in the document's lengths."""
        sides = unit * np.array(self.cells[:2])
        places = (sides * random.uniform(0.2, 0.8, (self.detectors, 2))).tolist()
        detectors = [{"Pos": [*place, surface], "R": sides.min() / 30} for place in places]
        return {"Source": light} | ({"Detector": detectors} if detectors else {})

    def as_voxels(self, random: Random, folder: Path) -> Json:
        x, y, z = (random.uniform(0.45, 0.55, 3) * self.cells).tolist()
        half = 0.4 * self.width * min(self.cells[:2])
        along_x, along_y = (2 * half, 0, 0, 0), (0, 2 * half, 0, 0)
        light = {
            "pencil": voxels.source("pencil", (x, y, 0)),
            "isotropic": voxels.source("isotropic", (x, y, z)),
            "cone": voxels.source("cone", (x, y, 0), (self.width, 0, 0, 0)),
            "disk": voxels.source("disk", (x, y, 0), (half, 0, 0, 0)),
            "gaussian": voxels.source("gaussian", (x, y, 0), (half / 2, 0, 0, 0)),
            "slit": voxels.source("slit", (x - half, y, 0), along_x),
            "planar": voxels.source("planar", (x - half, y - half, 0), along_x, along_y),
        }[self.light]
        document = voxels.document(self.cells, (), light, reflect=False, voxel_mm=self.cell_mm)
        document["Optode"] = self.optodes(random, light, 1, 0)
        labels = self.labels(random)
        if self.form not in FLOAT_FORMATS:
            return document | {"Shapes": encode(labels)}
        table = np.array([voxels.AIR, *self.media], np.float32)[:, : FLOAT_FORMATS[self.form]]
        with (folder / "volume.bin").open("wb") as file:
            for plane in labels.T:
                ripple = 0.8 + 0.4 * random.random((*plane.shape, 1), np.float32)
                file.write((table[plane] * ripple).tobytes())
        document["Domain"] |= {"MediaFormat": self.form, "VolumeFile": "volume.bin"}
        del document["Shapes"]
        return document

    def as_mesh(self, random: Random) -> Json:
        nodes, elements = meshes.lattice(self.cells, random)
        labels = self.labels(random).astype(np.int32)
        cell = np.array(self.cells) // 2
        if self.light != "isotropic":
            cell[2] = 0
        # A cube's first element has all its nodes but the third on the cube's low face.
        start = 6 * int(np.ravel_multi_index(tuple(cell), self.cells, order="F"))
        corners = self.cell_mm * nodes[elements[start]]
        shares = (0.25, 0.25, 0.25, 0.25) if self.light == "isotropic" else (0.3, 0.3, 1e-3, 0.399)
        light = voxels.source(self.light, (shares @ corners).tolist(), (self.width, 0, 0, 0))
        if self.light == "planar":
            # MMC needs filler round a wide source, and -1 on the elements that may hold it.
            across = min(WIDEST_CELLS, min(self.cells[:2]) - 2)
            low = cell[:2] - across // 2
            labels[:, :, 0] = 0
            labels[low[0] : low[0] + across, low[1] : low[1] + across, 0] = -1
            side = (across - 0.4) * self.cell_mm
            corner = (self.cell_mm * np.array([*(low + 0.2), 0.3])).tolist()
            light = voxels.source("planar", corner, (side, 0, 0, 0), (0, side, 0, 0))
        by_element = np.repeat(labels.ravel(order="F"), 6)
        document = meshes.document(self.cell_mm * nodes, elements + 1, (), start + 1, by_element)
        document["Session"] |= MESH_OUTPUTS[self.form]
        surface = self.cell_mm * (self.light == "planar")
        return document | {"Optode": self.optodes(random, light, self.cell_mm, surface)}


def any_media(random: Random) -> list[voxels.Medium]:
    """From nearly clear to strongly scattering. A scene's media lie within 10x of each other."""
    mua, mus = spread(random, 1e-3, 0.5), spread(random, 0.02, 50)
    g, unequal = pick(random, (0.01, 0.7, 0.9, 0.9, 0.97)), random.random() < 0.5
    return [
        (
            mua * spread(random, 0.3, 3),
            mus * spread(random, 0.3, 3),
            g,
            random.uniform(1.33, 1.5) if unequal else 1.37,
        )
        for _ in range(round(spread(random, 1, 12)))
    ]


def any_scene(random: Random, is_mesh: bool) -> Draw:
    stretch = np.exp(random.uniform(-0.4, 0.4, 3))
    stretch /= stretch.prod() ** (1 / 3)
    if is_mesh:
        side, extent_mm = (spread(random, 1e2, 3e6) / 6) ** (1 / 3), spread(random, 15, 150)
        form, light = pick(random, [*MESH_OUTPUTS]), pick(random, ("pencil", "isotropic", "planar"))
    else:
        side, extent_mm = spread(random, 30, 600), spread(random, 3, 200)
        form = pick(random, ("byte", "byte", "byte", "muamus_float", *FLOAT_FORMATS))
        lights = ("pencil", "pencil", "isotropic", "cone", "disk", "gaussian", "slit", "planar")
        light = pick(random, lights)
    media = any_media(random)
    if form in FLOAT_FORMATS:
        media = [(*medium[:2], *media[0][2:]) for medium in media]
    if form == "mua_float":
        media = [(medium[0], *media[0][1:]) for medium in media]
    has_detectors = form not in FLOAT_FORMATS and random.random() < 0.5
    return Draw(
        is_mesh=is_mesh,
        cells=tuple(
            max(round(side * each), 3 if axis < 2 else 2) for axis, each in enumerate(stretch)
        ),
        cell_mm=extent_mm / side,
        form=form,
        media=media,
        reflect=random.random() < 0.5,
        light=light,
        width=spread(random, 0.1, 1),
        detectors=round(spread(random, 1, 16)) * has_detectors,
        end_s=spread(random, 5e-10, 1e-8),
        gates=round(spread(random, 2, 200)) if random.random() < 0.5 else 1,
        output=pick(random, "xfe"),
        layout_seed=int(random.integers(2**32)),
    )


def draw(random: Random, is_mesh: bool, most_values: float, most_steps: float) -> tuple[Draw, int]:
    """A scene within the caps, and its photons. A count that is too high is cut to fit."""
    for _ in range(10000):
        scene, photons = any_scene(random, is_mesh), spread(random, FEWEST_PHOTONS, MOST_PHOTONS)
        photons = min(photons, most_steps / scene.steps)
        if scene.size <= most_values and photons >= FEWEST_PHOTONS:
            return scene, round(float(f"{photons:.2g}"))
    raise SystemExit("no scene is small enough for --most-values and --peer-seconds")
