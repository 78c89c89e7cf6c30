"""Arrays as the binding takes them: NumPy's as they are, and a GPU's by address."""

import math
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

# In the order of lf_scalar.
SCALARS = tuple(map(np.dtype, ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")))
LEGACY_DEFAULT_STREAM = 1


def device_of(array: Any) -> str:
    """The name of the GPU that holds an array."""
    return f"cuda:{array.__dlpack_device__()[1]}"


class GpuArray(tuple[int, int, int]):
    """A CuPy or PyTorch array's address, length and lf_scalar, with what describes it."""

    array: Any
    device: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    ndim: int
    size: int
    itemsize: int
    writeable: bool

    def __new__(cls, array: Any, name: str) -> "GpuArray":
        interface = array.__cuda_array_interface__
        dtype, shape = np.dtype(interface["typestr"]), tuple(interface["shape"])
        if dtype.kind != "b" and dtype not in SCALARS:
            raise TypeError(f"{name}: an array on a GPU cannot be {dtype}")
        step = dtype.itemsize
        for size, stride in zip(shape[::-1], (interface.get("strides") or ())[::-1], strict=False):
            if size > 1 and stride != step:
                raise ValueError(f"{name}: an array on a GPU must be contiguous, in C order")
            step *= size
        # Its library then makes that stream, which Lightfast uses, wait for work in progress.
        array.__dlpack__(stream=LEGACY_DEFAULT_STREAM)
        address, read_only = interface["data"]
        scalar = SCALARS.index(np.dtype("u1") if dtype.kind == "b" else dtype)
        self = super().__new__(cls, (address, math.prod(shape), scalar))
        self.array, self.device, self.writeable = array, device_of(array), not read_only
        self.dtype, self.itemsize = dtype, dtype.itemsize
        self.shape, self.ndim, self.size = shape, len(shape), self[1]
        return self


Dense: TypeAlias = NDArray[Any] | GpuArray


def dense(array: Any, name: str) -> Dense:
    """Copies only a host array that is not in C order, or is not aligned."""
    if type(array) is not np.ndarray:
        if hasattr(array, "__cuda_array_interface__"):
            return GpuArray(array, name)
        array = np.asarray(array)
    flags = array.flags
    host: NDArray[Any] = array if flags.c_contiguous and flags.aligned else array.copy()
    return host


def first_on_gpu(*arrays: Dense | None) -> GpuArray | None:
    first = None
    for array in arrays:
        if type(array) is GpuArray:
            first = first or array
            if array.device != first.device:
                raise ValueError(f"the arrays are on both {first.device} and {array.device}")
    return first


def choose_device(gpu: GpuArray | None, device: str | None) -> str | None:
    if gpu is None:
        return device
    if device not in (None, "cuda", gpu.device):
        raise ValueError(f'device: "{device}" cannot reach arrays that are on {gpu.device}')
    return gpu.device


def zeros_beside(gpu: GpuArray, shape: tuple[int, ...], dtype: DTypeLike) -> GpuArray:
    """An array of the same library, on the same GPU."""
    if hasattr(gpu.array, "new_zeros"):
        array = gpu.array.new_zeros(
            shape, dtype=getattr(sys.modules["torch"], np.dtype(dtype).name)
        )
    else:
        array = np.zeros(shape, dtype, like=gpu.array)
    made = GpuArray(array, "the output")
    first_on_gpu(gpu, made)
    return made


def unwrap(array: Dense) -> Any:
    return array.array if type(array) is GpuArray else array
