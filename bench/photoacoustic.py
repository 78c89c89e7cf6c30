"""A forearm with optical properties in every voxel, written the way SIMPA writes it for MCX."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .jarray import Json
from .voxels import Medium, media_rows, source

SIZE = (375, 100, 125)
VOXEL_MM = 0.2

# Tissues near 800 nm, and the depth in mm below the skin's surface at which each starts.
GEL: Medium = (0.002, 0.01, 0.9, 1.33)
BLOOD: Medium = (0.43, 60, 0.98, 1.36)
LAYERS: list[tuple[float, Medium]] = [
    (0.0, (0.25, 25, 0.9, 1.44)),  # Epidermis
    (0.3, (0.03, 18, 0.9, 1.4)),  # Dermis
    (1.8, (0.009, 11, 0.9, 1.44)),  # Fat
    (4.5, (0.028, 7, 0.9, 1.37)),  # Muscle
]
VESSELS_MM = [(14, 3.2, 0.6), (27, 6.5, 1.5), (38, 3.8, 1.0), (47, 8.0, 1.2), (61, 2.6, 0.4)]


def forearm() -> NDArray[np.float32]:
    """mua, mus, g and n along the last axis of an [x, y, z, 4] array."""
    x, y, z = np.meshgrid(
        *((np.arange(n) + 0.5) * VOXEL_MM for n in SIZE), indexing="ij", sparse=True
    )
    depth = z - (1.5 + 1.5 * ((x - 37.5) / 37.5) ** 2 + 0.15 * np.sin(0.5 * y + 0.2 * x))
    volume = np.empty((*SIZE, 4), np.float32)
    volume[:] = GEL
    for start, medium in LAYERS:
        volume[depth >= start] = medium
    for centre_x, centre_depth, radius in VESSELS_MM:
        across = x - centre_x - 0.8 * np.sin(0.2 * y + centre_x)
        volume[np.hypot(across, depth - centre_depth) <= radius] = BLOOD
    # Perfusion and density vary smoothly, so hardly two voxels share a value.
    volume[..., 0] *= 1 + 0.2 * np.sin(0.31 * x + 0.4 * z) * np.cos(0.43 * y - 0.27 * z)
    volume[..., 1] *= 1 + 0.1 * np.cos(0.23 * x - 0.37 * y) * np.sin(0.53 * z + 0.11 * x)
    return volume


def document(folder: Path, media_format: str) -> Json:
    """`asgn_float` keeps all four properties; `muamus_float` is SIMPA's older form, with two."""
    four = media_format == "asgn_float"
    forearm()[..., : 4 if four else 2].tofile(folder / "volume.bin")
    return {
        "Session": {"DoAutoThread": 1, "DoMismatch": 0},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
        "Optode": {"Source": source("slit", (-62, 50.5, 0.5), (500, 0, 0, 0))},
        "Domain": {
            "OriginType": 0,
            "LengthUnit": VOXEL_MM,
            "Dim": SIZE,
            "Media": media_rows([(0, 0, 1, 1)] if four else [(0, 0, 1, 1), (1, 1, 0.9, 1)]),
            "MediaFormat": media_format,
            "VolumeFile": "volume.bin",
        },
    }
