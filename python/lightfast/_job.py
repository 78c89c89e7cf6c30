"""A photon job's keys on their way to the C loader, and its arrays on their way back."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._native import PhotonRun

Keys = dict[str, Any]

# The groups of a detected photon's columns, under MCX's names and in the order of LF_COLUMN_.
COLUMNS = ("detid", "nscat", "ppath", "mom", "p", "v", "w0")
# As lf_arrival and lf_waypoint.
ARRIVAL = np.dtype(
    [("ticket", "u1", 16), ("weight", "f4"), ("time_s", "f4"), ("detector", "i4"), ("source", "u4")]
)
WAYPOINT = np.dtype(
    [("photon", "u8"), ("position", "f4", 3), ("weight", "f4"), ("source", "u4"), ("element", "u4")]
)
FLOAT_FORMATS = {1: "mua_float", 2: "muamus_float", 4: "asgn_float"}


def plain(value: Any, in_list: bool = False) -> Any:
    """Gives the types that the binding takes. Arrays in C or Fortran order are not copied."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each, in_list=True) for each in value]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    array = np.asarray(value)
    if array.dtype.kind not in "fiub" and array.size:
        raise TypeError(f"expected text, numbers, a list or a dict, not {value!r:.80}")
    if in_list or not array.ndim or not array.size:
        return array.tolist() if array.size else None
    if array.dtype.char in "eg" or not array.dtype.isnative:
        return array.astype("f8" if array.dtype.kind == "f" else array.dtype.newbyteorder("="))
    return array if array.flags.forc and array.flags.aligned else array.copy("K")


def put(keys: Keys, path: str, value: Any) -> None:
    """Sets a key such as "Optode.Source.Pos"."""
    *sections, name = path.split(".")
    for section in sections:
        keys = keys.setdefault(section, {})
    keys[name] = plain(value)


def put_volume(keys: Keys, volume: NDArray[Any]) -> None:
    """Takes labels, or optical properties along a fourth axis."""
    if volume.ndim == 4:
        if volume.shape[3] not in FLOAT_FORMATS or volume.dtype.kind != "f":
            raise NotImplementedError(
                f"not supported: voxels of {volume.shape[3]} {volume.dtype} values; "
                "give labels, or floats for mua, for mua and mus, or for mua, mus, g and n"
            )
        put(keys, "Domain.MediaFormat", FLOAT_FORMATS[volume.shape[3]])
        volume = volume[..., 0] if volume.shape[3] == 1 else np.ascontiguousarray(volume)
    elif volume.ndim != 3:
        raise ValueError(f"a volume must have 3 or 4 axes, but its shape is {volume.shape}")
    put(keys, "Shapes", volume)


def put_mesh(keys: Keys, nodes: Any, elements: Any, labels: Any) -> None:
    """The elements count their nodes from 1."""
    elements = np.asarray(elements)
    if labels is not None:
        if elements.ndim != 2 or np.size(labels) != len(elements):
            raise ValueError(f"there are {np.size(labels)} labels for elements of {elements.shape}")
        # A fifth column is a label too, and gives way.
        corners = elements[:, :4] if elements.shape[1] == 5 else elements
        elements = np.column_stack([corners, np.ravel(labels)])
    put(keys, "Mesh.MeshNode", np.asarray(nodes))
    put(keys, "Mesh.MeshElem", elements)
    put(keys, "Mesh.MeshFile", None)


def parts_of(run: "PhotonRun", content: str) -> NDArray[np.float32]:
    """Has the axes pattern, x, y, z, gate, detector, source, and real or imaginary part."""
    memory, shape, _ = run["fields"][content]
    return np.ndarray(shape, np.float32, memory, order="F")


def field_of(run: "PhotonRun", content: str) -> NDArray[Any]:
    """Lacks the last of those axes. It is complex, and a copy, if there are two parts."""
    parts = parts_of(run, content)
    if parts.shape[-1] == 1:
        return parts[..., 0]
    values = np.empty(parts.shape[:-1], np.complex64, order="F")
    values.real, values.imag = parts[..., 0], parts[..., 1]
    return values


def table_of(memory: memoryview | None, dtype: np.dtype[Any]) -> NDArray[Any] | None:
    return None if memory is None else np.frombuffer(memory, dtype)


def records_of(run: "PhotonRun") -> NDArray[np.float32]:
    """Has a row for each detected photon."""
    width = sum(width for _, width in run["columns"])
    return np.frombuffer(run["records"] or b"", np.float32).reshape(-1, max(width, 1))


def columns_of(run: "PhotonRun") -> dict[str, NDArray[np.float32]]:
    records = records_of(run)
    spans = zip(COLUMNS, run["columns"], strict=True)
    return {name: records[:, first : first + width] for name, (first, width) in spans if width}


def labels_of(data: bytearray, width: int, shape: tuple[int, ...]) -> NDArray[Any]:
    return np.ndarray(shape, f"u{width}", data, order="F")
