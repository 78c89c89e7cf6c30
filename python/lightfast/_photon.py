"""Monte Carlo light transport."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _job, _native
from ._options import flags
from ._progress import Meter, Progress
from ._results import Picture, Why

Input: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | None

# The keywords that stand for keys, since the command has no flag for them.
KEYS = {
    "media": "Domain.Media",
    "detectors": "Optode.Detector",
    "replay": "Session.ReplaySeeds",
    "omega": "Forward.Omega",
    "t0": "Forward.T0",
    "t1": "Forward.T1",
    "dt": "Forward.Dt",
}


class Estimate(NamedTuple):
    value: float
    error: float  # The standard error. NaN if it is unknown.

    def __str__(self) -> str:
        return f"{self.value:.5g} ± {self.error:.2g}"


def estimate(value: float, error: float | None) -> Estimate:
    return Estimate(value, float("nan") if error is None else error)


def arrange(
    run: "_native.PhotonRun", content: str, cells: str
) -> tuple[NDArray[Any] | None, tuple[str, ...]]:
    """Puts space and time first, and leaves out the other axes that have one entry."""
    if content not in run["fields"]:
        return None, ()
    values = np.moveaxis(_job.field_of(run, content), 0, -1)
    space = ("x", "y", "z") if cells == "grid" else (cells.removesuffix("s"), "", "")
    others = (
        name if size > 1 else ""
        for name, size in zip(("detector", "source", "pattern"), values.shape[4:], strict=True)
    )
    names = (*space, "gate", *others)
    return values[tuple(slice(None) if name else 0 for name in names)], tuple(filter(None, names))


class PhotonResult:
    """What a run found. Print it for the command's summary."""

    def __init__(self, handle: object, run: "_native.PhotonRun") -> None:
        self._handle = handle
        self._summary = run["summary"].decode(errors="replace")
        # That of `lightfast photon --report`.
        self.report: dict[str, Any] = json.loads(run["report"])
        output, energy = self.report["output"], self.report["energy"]
        self.quantity: str = output["quantity"]
        self.unit: str = output["unit"]
        self.notes: list[str] = self.report["notes"]
        # Shares of the launched light.
        self.absorbed = estimate(energy["absorbed"], energy["absorbed_error"])
        self.readings = [
            estimate(each["weight"], each["error"]) for each in self.report["detectors"]
        ]

        basis = output["basis"]
        self.field, self.axes = arrange(run, "field", basis)
        self.errors = arrange(run, "errors", basis)[0]
        self.second = arrange(run, "second", basis)[0]
        self.surface = arrange(run, "surface", "faces")[0]
        image = arrange(run, "image", "grid")[0]
        self.image = None if image is None else image[:, :, 0]
        self.faces = _job.table_of(run["faces"], np.dtype([("element", "u4"), ("corner", "u4")]))
        self.detected = _job.columns_of(run)
        self.arrivals = _job.table_of(run["arrivals"], _job.ARRIVAL)
        self.trajectories = _job.table_of(run["waypoints"], _job.WAYPOINT)

    def __str__(self) -> str:
        return self._summary

    def __repr__(self) -> str:
        field = "no field" if self.field is None else f"{self.field.shape} in {self.unit}"
        return f"<PhotonResult: {self.quantity}, {field}, absorbed {self.absorbed}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": None}

    def _run(self) -> object:
        if self._handle is None:
            raise RuntimeError("a pickled result has no scene, so plot or save it where it is made")
        return self._handle

    def plot(self) -> Picture:
        """Gives slices through the source, as `--png` draws them."""
        if self.field is None:
            raise ValueError("there is no field to plot")
        return Picture("png", _native.photon_picture(self._run()))

    def save(self) -> list[Path]:
        """Writes the files that the command would, as `session`, `outputformat` and so on say."""
        return list(map(Path, _native.photon_save(self._run())))


def job_of(job: Input, options: dict[str, Any]) -> tuple[tuple[bytes, ...], list[_job.Keys]]:
    """Gives the flags, any dict that is the job, and the keys that replace the job's."""
    options = {name: value for name, value in options.items() if value is not None}
    keys: _job.Keys = {}
    layers = [keys]
    if isinstance(job, Mapping):
        layers = [_job.plain(job), keys]
    elif job is not None:
        options["input"] = os.fspath(job)
    elif "volume" in options and "bench" not in options:
        options.setdefault("srcfrom0", 1)
    if "photons" in options:
        options["photon"] = options.pop("photons")
    if isinstance(earlier := options.get("replay"), PhotonResult):
        if earlier.arrivals is None:
            raise ValueError("replay: that run kept no photon's seed; give it saveseed=True")
        options["replay"] = earlier.arrivals["ticket"]
    for name, path in KEYS.items():
        if name in options:
            _job.put(keys, path, options.pop(name))
    if not isinstance(source := options.pop("source", {}), Mapping):
        raise TypeError('source: must be a dict, such as {"pos": (30, 30, 0), "dir": (0, 0, 1)}')
    for name, value in source.items():
        _job.put(keys, f"Optode.Source.{name}", value)
    if "volume" in options:
        _job.put_volume(keys, np.asarray(options.pop("volume")))
        _job.put(keys, "Domain.VolumeFile", None)
    if options.keys() & {"nodes", "elements", "labels"}:
        if not options.keys() >= {"nodes", "elements"}:
            raise TypeError("a mesh needs both nodes and elements")
        elements = np.asarray(options.pop("elements"))
        if elements.shape[1:] != (4,) or elements.min(initial=0) < 0:
            raise ValueError("elements: must be rows of four nodes, counted from 0")
        from_one = np.add(elements, 1, dtype=np.result_type(elements, np.int64))
        _job.put_mesh(keys, options.pop("nodes"), from_one, options.pop("labels", None))
    if options.get("dumpmask"):
        raise NotImplementedError("not supported: dumpmask, except in lightfast.pmcx")
    return flags(options), layers


def photon(
    job: Input = None,
    /,
    *,
    photons: float | None = None,
    volume: ArrayLike | None = None,
    nodes: ArrayLike | None = None,
    elements: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    media: ArrayLike | None = None,
    source: Mapping[str, Any] | None = None,
    detectors: Any = None,
    progress: Progress = None,
    **options: Any,
) -> PhotonResult:
    """Simulates light in voxels or a mesh. It writes no file.

    `job` is an MCX or MMC input: a file, or a dict with its keys, in which arrays may be NumPy's.
    The keywords replace what it says, or stand without it.

    volume: labels indexed [x, y, z]. A fourth axis holds mua; mua and mus; or mua, mus, g and n.
        Without `job`, its lowest corner is (0, 0, 0).
    nodes, elements, labels: a mesh, whose elements are rows of four nodes counted from 0.
    media: a row of mua, mus (1/mm), g and n for each label. Row 0 is the surroundings.
    source: the members of Optode.Source, such as {"type": "disk", "pos": ..., "dir": ...}.
    detectors: rows of x, y, z and radius.
    t0, t1, dt: the gates, in seconds.
    omega: the source's modulation, in rad/s.
    replay: a result made with `saveseed=True`, or rows of its `arrivals["ticket"]`.
    progress: True, or a function of the photons done and all of them.

    Other keywords, such as `seed`, `unitinmm` and `device`, are the flags of `lightfast photon`.
    """
    options |= {"volume": volume, "nodes": nodes, "elements": elements, "labels": labels}
    options |= {"photons": photons, "media": media, "source": source, "detectors": detectors}
    with Meter(progress) as callback:
        return PhotonResult(*_native.photon(*job_of(job, options), callback, True))


def why_photon(job: Input = None, /, *, progress: Progress = None, **options: Any) -> Why:
    """Times the placements of a scene, which is given as to `photon`, and explains the gaps."""
    with Meter(progress) as callback:
        return Why(*_native.photon_why(*job_of(job, options), callback))
