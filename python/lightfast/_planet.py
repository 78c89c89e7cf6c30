"""Terrain on a sphere from random faults."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._options import flags, spell_size
from ._progress import Meter, Progress
from ._results import Picture, Placement

AS_ARRAY = b"--output=heights.npy"


@dataclass(frozen=True, eq=False)
class Planet:
    # In steps of one fault. A map's rows go from north to south, and from longitude -180 to 180.
    heights: NDArray[np.int32]
    placement: Placement
    _map_flags: tuple[bytes, ...] | None = field(repr=False)

    def plot(self) -> Picture:
        """Gives the map in colour, with `ocean` of its area under water."""
        if self._map_flags is None:
            raise ValueError("only a map can be plotted, and these are the heights at points")
        height, width = self.heights.shape
        heights = np.ascontiguousarray(self.heights, np.int32)
        return Picture("png", _native.planet_picture(self._map_flags, heights, width, height))


def planet(
    points: ArrayLike | None = None,
    *,
    size: int | tuple[int, int] | None = None,
    progress: Progress = None,
    **options: Any,
) -> Planet:
    """Gives a map of `size`, or the heights in the directions `points`, of shape (..., 3).

    Other keywords, such as `seed`, `planes` and `ocean`, are the flags of `lightfast planet`.
    """
    words = (AS_ARRAY, *flags(options | {"size": spell_size(size)}))
    directions = None
    if points is not None:
        directions = np.require(points, np.float32, ["C", "A"])
        if directions.shape[-1:] != (3,):
            raise ValueError(f"points: the shape must end in 3, but is {directions.shape}")
        words += (b"--points=points",)
    with Meter(progress) as callback:
        data, width, placement = _native.planet(words, directions, callback)
    shape = (-1, width) if directions is None else directions.shape[:-1]
    heights = np.frombuffer(data, np.int32).reshape(shape)
    return Planet(heights, Placement(*placement), words if directions is None else None)
