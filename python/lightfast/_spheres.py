"""Ray-traced pictures of atoms and particles."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._options import flags, spell_size
from ._progress import Meter, Progress
from ._results import Picture, Placement

LONGEST_NAME = 8


@dataclass(frozen=True, eq=False)
class Rendering:
    pixels: NDArray[np.uint8]  # (height, width, 4): sRGB and alpha, in rows from the top.
    placement: Placement

    def plot(self) -> Picture:
        height, width = self.pixels.shape[:2]
        pixels = np.ascontiguousarray(self.pixels, np.uint8).reshape(height, width, 4)
        return Picture("png", _native.png(pixels, width, height))


def column(values: ArrayLike | None, name: str, shape: tuple[int, ...], dtype: str) -> Any:
    if values is None:
        return None
    array = np.asarray(values, dtype)
    if array.shape not in (shape, shape[1:]):
        raise ValueError(f"{name}: must have the shape {shape}, not {array.shape}")
    return np.require(np.broadcast_to(array, shape), requirements=["C", "A"])


def frame_columns(
    positions: Any, radii: Any, colors: Any, values: Any, names: Any
) -> list[NDArray[Any] | None]:
    """In the order of python/binding/spheres.c."""
    positions = np.require(positions, "f8", ["C", "A"])
    if positions.ndim != 2 or positions.shape[1] != 3:
        raise ValueError(f"positions: must have the shape (n, 3), not {positions.shape}")
    each = positions.shape[:1]
    colors = column(colors, "colors", positions.shape, "f4")
    if colors is not None and not np.all((colors >= 0) & (colors <= 255)):
        raise ValueError("colors: must be from 0 to 1, or from 0 to 255")
    if names is not None and np.char.str_len(np.asarray(names, str)).max(initial=0) > LONGEST_NAME:
        raise ValueError(f"names: may have up to {LONGEST_NAME} letters each")
    return [
        positions,
        column(radii, "radii", each, "f4"),
        *([None] * 3 if colors is None else colors.T.copy()),
        column(values, "values", each, "f4"),
        column(names, "names", each, f"S{LONGEST_NAME}"),
        np.empty(each, "f4"),
        np.empty(positions.shape, "u1"),
    ]


def spheres(
    particles: str | os.PathLike[str] | ArrayLike | None = None,
    /,
    *,
    radii: ArrayLike | None = None,
    colors: ArrayLike | None = None,
    values: ArrayLike | None = None,
    names: ArrayLike | None = None,
    frame: int | None = None,
    size: tuple[int, int] | None = None,
    progress: Progress = None,
    **options: Any,
) -> Rendering:
    """Draws one frame of a file, or positions of shape (n, 3).

    Positions may come with `radii`, RGB `colors`, `values` to colour by, and the `names` of their
    elements or types. `size` is the width and the height. Other keywords are the flags of
    `lightfast spheres`.
    """
    if "frames" in options:
        raise TypeError("frames: a call draws one picture, which `frame` chooses")
    options |= {"frames": frame, "size": spell_size(size)}
    columns = None
    if particles is None or isinstance(particles, str | os.PathLike):
        if any(each is not None for each in (radii, colors, values, names)):
            raise TypeError("radii, colors, values and names go with positions, not with a file")
        # A name that starts with a dash would be taken for a flag.
        operands = [os.fsencode(os.path.join(os.curdir, particles))] if particles else []  # noqa: PTH118
    else:
        for name in ("frames", "columns", "color_by"):
            if options.get(name) is not None:
                raise TypeError(f"{name}: needs a file")
        columns = frame_columns(particles, radii, colors, values, names)
        if "hide" in options:  # Hiding closes the gaps in place.
            columns = [None if each is None else each.copy() for each in columns]
        options["color_by"] = None if values is None else "values"
        operands = [b"positions"]
    with Meter(progress) as callback:
        pixels, width, height, placement = _native.spheres(
            (*operands, *flags(options)), columns, callback
        )
    return Rendering(np.frombuffer(pixels, "u1").reshape(height, width, 4), Placement(*placement))
