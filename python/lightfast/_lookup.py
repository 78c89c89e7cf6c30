"""NumPy's take, interp and bincount, on all cores or a GPU."""

import math
from typing import Any, Literal

import numpy as np

from . import _native
from ._arrays import Dense, GpuArray, choose_device, dense, first_on_gpu, unwrap, zeros_beside

MODES = {"raise": 0, "clip": 1, "wrap": 2}
SINGLE, DOUBLE, COUNT = np.dtype("f4"), np.dtype("f8"), np.dtype("i8")

# NumPy finishes so few items before a kernel could be made ready. What it refuses goes on to the
# library, so that a message does not depend on the length.
FEW_ITEMS = 1 << 14


def indices(index: Any) -> Dense:
    array = dense(index, "index")
    dtype = array.dtype
    if dtype is COUNT or (dtype.kind in "iub" and dtype.isnative):
        return array
    if type(array) is GpuArray or (dtype.kind not in "iu" and array.size):
        raise TypeError(f"index: must be integers, not {dtype}")
    return np.asarray(array, COUNT)


def reals(values: Any, name: str, single_too: bool) -> Dense:
    array = dense(values, name)
    dtype = array.dtype
    if dtype == DOUBLE or (single_too and dtype == SINGLE):
        return array
    if type(array) is GpuArray or dtype.kind not in "fiub":
        raise TypeError(f"{name}: must be {'float32 or ' * single_too}float64, not {dtype}")
    return np.asarray(array, DOUBLE)


def take(
    table: Any,
    index: Any,
    axis: Literal[0] | None = None,
    *,
    mode: Literal["raise", "clip", "wrap"] = "raise",
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """Picks entries of the flattened table, or with `axis=0` its rows."""
    table, index = dense(table, "table"), indices(index)
    if axis not in (None, 0) or mode not in MODES:
        raise ValueError('axis must be None or 0, and mode "raise", "clip" or "wrap"')
    if table.dtype.hasobject:
        raise TypeError("table: cannot hold Python objects")
    gpu = first_on_gpu(table, index)
    # NumPy wraps by repeated subtraction, which for a large index never ends.
    if not (gpu or device) and index.size <= FEW_ITEMS and mode != "wrap":
        try:
            return table.take(index, axis, mode=mode)
        except (IndexError, TypeError):
            pass
    shape, row_bytes = index.shape, table.itemsize
    if axis == 0:
        shape, row_bytes = shape + table.shape[1:], row_bytes * math.prod(table.shape[1:])
    out = zeros_beside(gpu, shape, table.dtype) if gpu else np.empty(shape, table.dtype)
    if not row_bytes:  # Rows of no bytes still need their indices checked.
        take(np.zeros(table.shape[0], "u1"), unwrap(index), mode=mode, device=device)
        return unwrap(out)
    try:
        _native.take(table, row_bytes, index, MODES[mode], out, choose_device(gpu, device), threads)
    except ValueError as error:
        if str(error).startswith("index["):
            raise IndexError(*error.args) from None
        raise
    return unwrap(out)


def interp(
    x: Any,
    xp: Any,
    fp: Any,
    left: float | None = None,
    right: float | None = None,
    *,
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """Evaluates, at each x, the straight lines between the points (xp, fp)."""
    x, xp, fp = reals(x, "x", True), reals(xp, "xp", False), reals(fp, "fp", False)
    if xp.ndim != 1 or fp.ndim != 1:
        raise ValueError("xp and fp must have one axis each")
    gpu = first_on_gpu(x, xp, fp)
    few = not (gpu or device) and x.size <= FEW_ITEMS and 1 < xp.size == fp.size
    if few and np.count_nonzero(xp[:-1] <= xp[1:]) == xp.size - 1:
        return np.interp(x, xp, fp, left, right)
    out = zeros_beside(gpu, x.shape, DOUBLE) if gpu else np.empty(x.shape)
    _native.interp(x, xp, fp, left, right, out, choose_device(gpu, device), threads)
    return unwrap(out)


def bincount(
    index: Any,
    weights: Any = None,
    minlength: int = 0,
    *,
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """Counts each value of `index`, or sums the weights that go with it."""
    index = indices(index)
    if weights is not None:
        weights = reals(weights, "weights", True)
        if weights.shape != index.shape:
            raise ValueError(f"weights: must have the shape {index.shape}, not {weights.shape}")
    if minlength < 0:
        raise ValueError("minlength: cannot be negative")
    gpu = first_on_gpu(index, weights)
    if not (gpu or device) and index.size <= FEW_ITEMS:
        try:
            return np.bincount(index, weights, minlength)
        except (ValueError, TypeError, MemoryError):
            pass
    device = choose_device(gpu, device)
    length = max(_native.bincount(index, None, None, device, threads), minlength)
    dtype = COUNT if weights is None or not index.size else DOUBLE
    bins = zeros_beside(gpu, (length,), dtype) if gpu else np.zeros(length, dtype)
    if index.size:
        _native.bincount(index, weights, bins, device, threads)
    return unwrap(bins)
