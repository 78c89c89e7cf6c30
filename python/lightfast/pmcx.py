"""Stands for pmcx and pmcxcl: `from lightfast import pmcx`. docs/python.md has the differences."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _compat, _job
from ._compat import Config, gpuinfo, version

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


def _fields(run: "PhotonRun") -> Config:
    flux = _job.field_of(run, _job.FIELD)
    if flux is None:
        return {}
    flux = flux.reshape(-1, *flux.shape[2:5], order="F")
    labels = _job.labels_of(run)
    if labels is None:
        return {"flux": flux}
    dref = np.zeros_like(flux)
    outside = np.repeat(labels == 0, len(flux) // len(labels), axis=0)
    dref[outside] -= flux[outside]
    flux[outside] = 0
    return {"flux": flux, "dref": dref}


def _result(run: "PhotonRun") -> Config:
    if "report" not in run:
        return {"vol": _job.labels_of(run)}
    report = json.loads(run["report"])
    energy = report["energy"]
    stat = {
        "runtime": round(report["times_ms"]["transport"]),
        "nphoton": report["photons"],
        "energytot": float(energy["launched"]),
        "energyabs": float(energy["launched"] * energy["absorbed"]),
        "normalizer": float(report["output"]["normalizer"]),
        "unitinmm": float(report["domain"]["unit_mm"]),
        "workload": [100.0],
    }
    # pmcx's helpers read the bits of these as an integer's.
    if (counts := _job.columns_of(run).get("nscat")) is not None:
        counts.view(np.uint32)[...] = counts.astype(np.uint32)
    return _compat.detected_photons(run) | _fields(run) | {"stat": stat}


def run(cfg: Mapping[str, Any] | None = None, /, **keys: Any) -> Config:
    """Simulates light in voxels, with pmcx's keys and results."""
    given = _compat.gather(cfg, keys)
    return _result(_compat.simulate(given, _keys_of(given), _KEYS, _compat.IGNORED))


def mcxlab(cfg: Mapping[str, Any] | str) -> Any:
    """As `run`, but "detp" is a dict of arrays with a row for each photon."""
    if isinstance(cfg, str):
        return {"gpuinfo": gpuinfo, "version": version}[cfg]()
    given = _compat.gather(cfg, {})
    done = _compat.simulate(given, _keys_of(given), _KEYS, _compat.IGNORED)
    result = _result(done)
    if "stat" in result:
        _compat.split_detected(done, result, result["stat"]["unitinmm"])
    if "nscat" in result.get("detp", ()):
        result["detp"]["nscat"] = result["detp"]["nscat"].view(np.uint32)
    return result


def install() -> None:
    """Makes each later `import pmcx` or `import pmcxcl` in this process give this module."""
    _compat.stand_in(__name__, ("pmcx", "pmcxcl"))


def __getattr__(name: str) -> Any:
    raise _compat.refuse_attribute(__name__, name)
