"""Stands for pmcx and pmcxcl: `from lightfast import pmcx`. docs/python.md has the differences."""

import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _compat, _job
from ._compat import Channels, Config, gpuinfo, version

if TYPE_CHECKING:
    from ._native import PhotonRun

__all__ = ["gpuinfo", "install", "mcxlab", "run", "version"]

_KEYS = _compat.KEYS | {
    "vol": "Shapes",
    "issrcfrom0": "Domain.OriginType",
    "savedetflag": "Session.SaveDataMask",
    "bc": "Session.BCFlags",
    "polprop": "Domain.MieScatter",
    "lambda": "Optode.Source.WaveLength",
    "srciquv": "Optode.Source.IQUV",
    "shapes": "--shapes",
    "dumpmask": "--dumpmask",
    "gscatter": "--gscatter",
    "istrajstokes": "--trajstokes",
}


def _keys_of(cfg: Config) -> _job.Keys:
    keys: _job.Keys = {}
    volume = np.asarray(_compat.take(cfg, "vol"))
    _job.put_volume(keys, np.moveaxis(volume, 0, -1) if volume.ndim == 4 else volume)
    if not isinstance(cfg.get("shapes", ""), str):
        cfg["shapes"] = json.dumps(cfg["shapes"])
    return keys


def _flux(run: "PhotonRun", content: str, retraced: bool) -> NDArray[Any]:
    """Has shared patterns within x, and after the gates as few of two more axes as it needs."""
    values = (_job.parts_of if retraced else _job.field_of)(run, content)
    patterns, x, y, z, gates, detectors, *layers = values.shape
    more = [detectors, math.prod(layers)]
    more = more if more[1] > 1 else more[: detectors > 1]
    return values.reshape(patterns * x, y, z, gates, *more, order="F")


def _adjoint(run: "PhotonRun", channels: Channels | None) -> Config:
    flux = _job.field_of(run, "forward")[0, :, :, :, :, 0]
    result = {"flux": _compat.pick(flux, channels.optodes if channels else None)}
    for content in run["fields"].keys() & {"field", "second"}:
        product = _job.field_of(run, content)
        product = product.reshape(*product.shape[1:4], -1, order="F")
        name = run["fields"][content][2]
        result[name] = _compat.pick(product, channels.products if channels else None)
    return result


def _fields(run: "PhotonRun", report: Config, channels: Channels | None) -> Config:
    fields = run["fields"]
    result: Config = {}
    if "forward" in fields:
        return _adjoint(run, channels)
    if "field" not in fields:
        return result
    flux = result["flux"] = _flux(run, "field", "retraced" in report)
    if "labels" in run:
        labels = _job.labels_of(*run["labels"])
        outside = np.repeat(labels == 0, len(flux) // len(labels), axis=0)
        result["dref"] = np.zeros_like(flux)
        result["dref"][outside] -= flux[outside]
        flux[outside] = 0
    return result


def _stat(report: Config) -> Config:
    energy = report["energy"]
    return {
        "runtime": round(report["times_ms"]["transport"]),
        "nphoton": report["photons"],
        "energytot": float(energy["launched"]),
        "energyabs": float(energy["launched"] * energy["absorbed"]),
        "normalizer": float(report["output"]["normalizer"] or math.nan),
        "unitinmm": float(report["domain"]["unit_mm"]),
        "workload": [100.0],
    }


def _perform(cfg: Config, by_name: bool) -> Config:
    channels = _compat.take_channels(cfg)
    run = _compat.simulate(cfg, _keys_of(cfg), _KEYS, _compat.IGNORED)
    result: Config = {"vol": _job.labels_of(*run["mask"])} if "mask" in run else {}
    report = json.loads(run["report"])
    patterns = report["output"]["patterns"]
    integers = ["nscat", "w0"] if patterns > 1 else ["nscat"]
    result |= _compat.photons_of(run, report, integers) | _fields(run, report, channels)
    result["stat"] = _stat(report)
    if not by_name:
        return result
    for key in result.keys() & {"flux", "dref"} if patterns > 1 else ():
        apart = result[key].reshape(patterns, -1, *result[key].shape[1:], order="F")
        result[key] = np.moveaxis(apart, 0, -1)
    detp = _compat.name_columns(run, report, integers, result).get("detp", {})
    if "detid" in detp and "sources" in report:
        detp["srcid"], detp["detid"] = np.divmod(detp["detid"].astype("i4"), _compat.SOURCE_STEP)
    return result


def run(cfg: Mapping[str, Any] | None = None, /, **keys: Any) -> Config:
    """Simulates light in voxels, with pmcx's keys and results."""
    return _perform(_compat.gather(cfg, keys), False)


def mcxlab(cfg: Mapping[str, Any] | str, option: str | None = None) -> Any:
    """As `run`, but "detp" and "traj" are dicts, and shared patterns have the last axis.

    The options "cuda" and "opencl" choose between pmcx and pmcxcl, and this module is both.
    """
    if option not in (None, "cuda", "opencl"):
        raise NotImplementedError(f'option: not supported: {option!r}; give "cuda" or "opencl"')
    return _compat.ask(cfg) if isinstance(cfg, str) else _perform(_compat.gather(cfg, {}), True)


def install() -> None:
    """Makes each later `import pmcx` or `import pmcxcl` in this process give this module."""
    _compat.stand_in(__name__, ("pmcx", "pmcxcl"))


def __getattr__(name: str) -> Any:
    raise _compat.refuse_attribute(__name__, name)
