"""Scenes for bench.spheres, as rows of x, y, z and radius, and their files."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .draws import Random, pick, spread

Spheres = NDArray[np.float64]

FILLED = 0.92  # How much of the picture `lightfast spheres` fills.


def with_radius(centres: Spheres, radius: float) -> Spheres:
    return np.column_stack([centres, np.full(len(centres), radius)])


def crystal(count: int) -> Spheres:
    """A cube of warm copper."""
    side = round((count / 4) ** (1 / 3))
    corners = np.indices((side, side, side)).reshape(3, -1).T
    basis = np.array([[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
    sites = 3.61 * (corners[:, None] + basis).reshape(-1, 3)
    return with_radius(sites + np.random.default_rng(1).normal(0, 0.08, sites.shape), 1.32)


def capsid(count: int) -> Spheres:
    """A hollow shell of 200 lumps, each as dense as a protein."""
    random = np.random.default_rng(2)

    def directions(how_many: int) -> Spheres:
        drawn = random.normal(size=(how_many, 3))
        return np.asarray(drawn / np.linalg.norm(drawn, axis=1, keepdims=True))

    lumps = 200
    radius = (count / lumps * 4) ** (1 / 3)
    within = directions(count) * radius * random.random((count, 1)) ** (1 / 3)
    return with_radius(within + np.repeat(7 * radius * directions(lumps), count // lumps, 0), 1.7)


def gas(count: int) -> Spheres:
    """A cube that is 5% full, where rays go far and soon part: the worst case for bundles."""
    return with_radius(np.random.default_rng(3).random((count, 3)) * (84 * count) ** (1 / 3), 1.0)


def any_shape(random: Random) -> tuple[str, Spheres]:
    """One of those, of any count, squeezed or stretched, turned, and with any radius."""
    make = pick(random, (crystal, capsid, gas))
    spheres = make(200 * round(spread(random, 5, 5000)))
    stretch, swelling = spread(random, 0.3, 4), spread(random, 0.3, 2)
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    name = f"{make.__name__}, length x{stretch:.2g}, radius x{swelling:.2g}"
    return name, with_radius(spheres[:, :3] * (1, 1, stretch) @ turn, swelling * spheres[0, 3])


def tilted(spheres: Spheres) -> Spheres:
    """Turned so that the view down z shows three sides."""
    axes = np.array([[0.866, 0.5, 0], [-0.215, 0.372, 0.903], [0.451, -0.782, 0.43]])
    return np.column_stack([spheres[:, :3] @ axes.T, spheres[:, 3]])


def lines(form: str, rows: Spheres) -> str:
    return (form * len(rows)) % tuple(rows.ravel().tolist())


def write_xyz(path: Path, spheres: Spheres) -> None:
    path.write_text(f"{len(spheres)}\n\n" + lines("C %.4f %.4f %.4f\n", spheres[:, :3]))


def write_tachyon(path: Path, spheres: Spheres, width: int, height: int, rays: int) -> None:
    """The same view and lights as `--view top --orthographic`, in Tachyon's shortest form."""
    low = (spheres[:, :3] - spheres[:, 3:]).min(axis=0)
    high = (spheres[:, :3] + spheres[:, 3:]).max(axis=0)
    x, y, _ = (low + high) / 2
    shown = max(high[1] - low[1], (high[0] - low[0]) * height / width) / FILLED
    head = f"""Begin_Scene
Resolution {width} {height}
Shader_Mode Full
  Ambient_Occlusion Ambient_Color 0.76 0.76 0.76 Rescale_Direct 0.46 Samples {rays}
End_Shader_Mode
Camera Projection Orthographic Zoom {1 / shown} Aspectratio 1 Antialiasing 0 Raydepth 2
  Center {x} {y} {-high[2] - 1} Viewdir 0 0 1 Updir 0 1 0
End_Camera
Directional_Light Direction 0.431 -0.565 0.704 Color 1 1 1
Background 1 1 1
Texdef t Ambient 0 Diffuse 1 Specular 0 Opacity 1 Color 0.64 0.64 0.64 Texfunc 0
"""
    left_handed = spheres * [1, 1, -1, 1]
    body = lines("Sphere Center %.4f %.4f %.4f Rad %g t\n", left_handed)
    path.write_text(f"{head}{body}End_Scene\n")
