"""Your own kernels, with their tables and tallies placed by measurement."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import (
    SCALARS,
    Dense,
    GpuArray,
    choose_device,
    dense,
    first_on_gpu,
    unwrap,
    zeros_beside,
)
from ._options import spell
from ._progress import Meter, Progress
from ._results import Placement, Why

RUN, WHY, EMIT = range(3)
DIALECTS = {None: 0, "cuda": 1, "opencl": 2}


class Parameter(NamedTuple):
    name: str
    role: str  # "TABLE", "OUT", "INOUT", "TALLY" or "VALUE".
    type: str
    dtype: np.dtype[Any]  # Of an entry. Numbers of one type make a last axis; others a structure.

    @property
    def is_written(self) -> bool:
        return self.role in ("OUT", "INOUT", "TALLY")


@dataclass(frozen=True)
class KernelResult:
    """Indexed by a parameter's name, it gives the array that the kernel wrote."""

    arrays: dict[str, Any]
    placement: Placement

    def __getitem__(self, name: str) -> Any:
        return self.arrays[name]


def entry_dtype(size: int, fields: list[tuple[str, int, int]]) -> np.dtype[Any]:
    paths, scalars, offsets = zip(*fields, strict=True)
    if len(set(scalars)) == 1:
        return np.dtype((SCALARS[scalars[0]], (len(fields),) if paths[0] else ()))
    names, formats = [path[1:] for path in paths], [SCALARS[each] for each in scalars]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def numbers_in(dtype: np.dtype[Any], start: int = 0) -> Iterator[tuple[int, np.dtype[Any]]]:
    """The offset and type of each number, however the structure nests them."""
    if dtype.fields:
        for member, offset, *_ in dtype.fields.values():
            yield from numbers_in(member, start + offset)
    elif dtype.shape:
        for i in range(math.prod(dtype.shape)):
            yield from numbers_in(dtype.base, start + i * dtype.base.itemsize)
    else:
        yield start, dtype


def holds_entries(array: Dense, entry: np.dtype[Any]) -> bool:
    if array.dtype.names:
        same_numbers = list(numbers_in(array.dtype)) == list(numbers_in(entry))
        return same_numbers and array.itemsize == entry.itemsize
    rows_fit = not entry.shape or array.ndim == 1 or array.shape[-1:] == entry.shape
    return array.dtype == entry.base and rows_fit and array.size % math.prod(entry.shape) == 0


def convert(array: NDArray[Any], entry: np.dtype[Any]) -> NDArray[Any] | None:
    """Reals may round, but an integer must keep its value."""
    if array.dtype.kind not in "fiub" or entry.names:
        return None
    with np.errstate(invalid="ignore"):
        converted = array.astype(entry.base)
    return converted if entry.base.kind == "f" or np.array_equal(converted, array) else None


def given_array(parameter: Parameter, value: Any) -> Dense:
    name, entry = parameter.name, parameter.dtype
    if entry.names and not parameter.is_written and isinstance(value, tuple | list):
        value = np.array(value, entry)
    array = dense(value, name)
    if parameter.is_written:
        writeable = array.writeable if isinstance(array, GpuArray) else array.flags.writeable
        # A memory map, or a tensor on the host, becomes another object round the same memory.
        is_copy = unwrap(array) is not value and not np.may_share_memory(unwrap(array), value)
        if is_copy or not writeable:
            raise ValueError(f"{name}: is written in place, so give a writeable array in C order")
    elif not isinstance(array, GpuArray) and array.dtype != entry.base:
        converted = convert(array, entry)
        array = array if converted is None else converted
    if not holds_entries(array, entry):
        raise TypeError(
            f"{name}: {array.dtype} of shape {array.shape} does not hold {parameter.type} entries"
        )
    return array


def whole_numbers(value: Any, name: str) -> tuple[int, ...]:
    """Takes a count, such as 1e6, or a shape."""
    sizes = value if isinstance(value, tuple) else (value,)
    if not all(0 <= size < 2**63 and size == int(size) for size in sizes):
        raise ValueError(f"{name}: must be a count or a shape, not {value}")
    return tuple(map(int, sizes))


class Kernel:
    """A kernel in the language of docs/kernels.md. The keywords are the flags of `lightfast run`.

    Call it with the number or shape of the items, and an argument for each parameter by name. An
    OUT or a TALLY is an array to write in place, or the length or shape of a new one of zeros. An
    OUT that is left out gets an entry for each item.
    """

    def __init__(
        self,
        text: str,
        *,
        file_name: str = "<kernel>",
        device: str | None = None,
        threads: int = 0,
        pin: str | Mapping[str, Any] | None = None,
        tag: str | None = None,
        retune: bool = False,
        no_tune: bool = False,
        unchecked: bool = False,
        progress: Progress = None,
    ) -> None:
        if retune and no_tune:
            raise ValueError("retune and no_tune contradict each other")
        self._source = text, file_name
        self._device, self._threads, self._progress = device, threads, progress
        self._tuning = spell(pin) if pin else None, tag, retune, no_tune, unchecked
        self._handle, self.name, parameters = _native.kernel_read(*self._source)
        self.parameters = {
            name: Parameter(name, role, type_name, entry_dtype(size, fields))
            for name, role, type_name, size, fields in parameters
        }

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], **options: Any) -> "Kernel":
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        return cls(text, file_name=os.fspath(path), **options)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._handle = _native.kernel_read(*self._source)[0]

    def __call__(self, items: float | tuple[int, ...], /, **arguments: Any) -> KernelResult:
        arrays, placement = self._perform(RUN, items, arguments)
        written = (each.name for each in self.parameters.values() if each.is_written)
        return KernelResult({name: unwrap(arrays[name]) for name in written}, Placement(*placement))

    def why(self, items: float | tuple[int, ...], /, **arguments: Any) -> Why:
        """Times every placement and explains the gaps. It changes no array."""
        return Why(*self._perform(WHY, items, arguments)[1])

    def emit(
        self,
        dialect: Literal["cuda", "opencl"] | None,
        items: float | tuple[int, ...],
        /,
        **arguments: Any,
    ) -> str:
        """Gives the best placement as a stand-alone program. None is the device's own dialect."""
        if dialect not in DIALECTS:
            raise ValueError(f'dialect: must be "cuda", "opencl" or None, not {dialect!r}')
        return str(self._perform(EMIT, items, arguments, DIALECTS[dialect])[1])

    def _bind(self, items: tuple[int, ...], arguments: dict[str, Any]) -> dict[str, Dense]:
        for name in arguments.keys() - self.parameters.keys():
            raise TypeError(
                f"{name}: no such parameter; the kernel has {', '.join(self.parameters)}"
            )
        arrays, shapes = {}, {}
        for name, parameter in self.parameters.items():
            if name not in arguments and parameter.role != "OUT":
                raise TypeError(f"{parameter.role}({parameter.type}, {name}) has no argument")
            value = arguments.get(name, items)
            if parameter.role in ("OUT", "TALLY") and isinstance(
                value, int | float | np.number | tuple
            ):
                shapes[name] = whole_numbers(value, name) + parameter.dtype.shape
            else:
                arrays[name] = given_array(parameter, value)
        gpu = first_on_gpu(*arrays.values())
        for name, shape in shapes.items():
            dtype = self.parameters[name].dtype.base
            arrays[name] = zeros_beside(gpu, shape, dtype) if gpu else np.zeros(shape, dtype)
        return arrays

    def _perform(
        self, action: int, items: Any, arguments: dict[str, Any], dialect: int = 0
    ) -> tuple[dict[str, Dense], Any]:
        shape = whole_numbers(items, "items")
        arrays = self._bind(shape, arguments)
        with Meter(self._progress) as callback:
            return arrays, _native.kernel_call(
                self._handle,
                action,
                dialect,
                min(math.prod(shape), 2**64 - 1),
                [arrays[name] for name in self.parameters],
                choose_device(first_on_gpu(*arrays.values()), self._device),
                self._threads,
                self._tuning,
                callback,
            )
