"""The C binding, in python/binding/. It trusts the other modules to have checked arrays' shapes."""

from collections.abc import Callable
from typing import Any, NotRequired, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

# A contiguous host array, or a GPU array's address, length and lf_scalar.
_Array: TypeAlias = NDArray[Any] | tuple[int, int, int]
_Words: TypeAlias = tuple[bytes, ...]
_Layers: TypeAlias = list[dict[str, Any]]  # One or two. The later's keys replace the earlier's.
_Progress: TypeAlias = Callable[[int, int], object] | None
_Placement: TypeAlias = tuple[str, str, str, float, float, float]
_Labels: TypeAlias = tuple[bytearray, int, tuple[int, int, int]]
_Parameter: TypeAlias = tuple[str, str, str, int, list[tuple[str, int, int]]]

class PhotonRun(TypedDict):
    labels: NotRequired[_Labels]  # For pmcx, with reflectance.
    mask: NotRequired[_Labels]  # With dumpmask. Detectors are marked in it.
    report: bytes
    summary: bytes
    fields: dict[str, tuple[memoryview, tuple[int, ...], str]]  # With a shape and MCX's name.
    columns: list[tuple[int, int]]
    records: memoryview | None
    arrivals: memoryview | None
    has_seeds: bool
    paths: memoryview | None
    faces: memoryview | None
    waypoints: memoryview | None
    media: bytes

version: str

def devices() -> list[tuple[str, str, str, bool, bool, int, int]]: ...
def photon(
    words: _Words, layers: _Layers, progress: _Progress, whole: bool, /
) -> tuple[object, PhotonRun]: ...
def photon_why(words: _Words, layers: _Layers, progress: _Progress, /) -> list[bytes]: ...
def photon_picture(run: object, /) -> bytes: ...
def photon_save(run: object, /) -> list[str]: ...
def kernel_read(text: str, file_name: str, /) -> tuple[object, str, list[_Parameter]]: ...
def kernel_call(
    kernel: object,
    action: int,
    dialect: int,
    items: int,
    arrays: list[_Array],
    device: str | None,
    threads: int,
    tuning: tuple[str | None, str | None, bool, bool, bool],
    progress: _Progress,
    /,
) -> Any: ...
def take(
    table: _Array,
    row_bytes: int,
    index: _Array,
    mode: int,
    out: _Array,
    device: str | None,
    threads: int,
    /,
) -> None: ...
def interp(
    x: _Array,
    xp: _Array,
    fp: _Array,
    left: float | None,
    right: float | None,
    out: _Array,
    device: str | None,
    threads: int,
    /,
) -> None: ...
def bincount(
    index: _Array, weights: _Array | None, bins: _Array | None, device: str | None, threads: int, /
) -> int: ...
def spheres(
    words: _Words, columns: list[NDArray[Any] | None] | None, progress: _Progress, /
) -> tuple[bytearray, int, int, _Placement]: ...
def png(pixels: NDArray[np.uint8], width: int, height: int, /) -> bytes: ...
def planet(
    words: _Words, points: NDArray[np.float32] | None, progress: _Progress, /
) -> tuple[bytearray, int, _Placement]: ...
def planet_picture(
    words: _Words, heights: NDArray[np.int32], width: int, height: int, /
) -> bytes: ...
