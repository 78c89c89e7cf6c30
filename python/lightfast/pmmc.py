"""Stands for pmmc: `from lightfast import pmmc`. docs/python.md has the differences."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _compat, _job
from ._compat import Config, gpuinfo, version

if TYPE_CHECKING:
    from ._native import PhotonRun

__all__ = ["gpuinfo", "install", "mmclab", "run", "version"]

_KEYS = _compat.KEYS | {
    "node": "Mesh.MeshNode",
    "elem": "Mesh.MeshElem",
    "method": "Session.RayTracer",
    "basisorder": "Session.BasisOrder",
    "nout": "Forward.N0",
    "omega": "Forward.Omega",
    "noderoi": "Mesh.MeshROI",
    "edgeroi": "Mesh.MeshROI",
    "faceroi": "Mesh.MeshROI",
    "compute": "--compute",
    "mcmethod": "--mc",
}
# Lightfast works these out for itself. Its roulette is as unbiased as one of any other size.
_IGNORED = _compat.IGNORED | {"e0", "facenb", "evol", "nvol", "isreoriented", "roulettesize"}
_UNBUILT = {"nodemua": "properties at nodes", "nodemusp": "properties at nodes"}


def _keys_of(cfg: Config) -> _job.Keys:
    for key in cfg.keys() & _UNBUILT.keys():
        raise NotImplementedError(f"{key}: not supported: {_UNBUILT[key]}")
    keys: _job.Keys = {}
    nodes, elements = _compat.take(cfg, "node"), _compat.take(cfg, "elem")
    _job.put_mesh(keys, nodes, elements, cfg.pop("elemprop", None))
    return keys


def _result(run: "PhotonRun") -> Config:
    result = _compat.detected_photons(run)
    flux = _job.field_of(run, _job.FIELD)
    if flux is not None:
        on_grid = json.loads(run["report"])["output"]["basis"] == "grid"
        shape = flux.shape[1:5] if on_grid else (flux.shape[1], flux.shape[4])
        result["flux"] = flux.reshape(shape, order="F").astype(np.float64)
    return result


def run(cfg: Mapping[str, Any] | None = None, /, **keys: Any) -> Config:
    """Simulates light in a tetrahedral mesh, with pmmc's keys and results."""
    given = _compat.gather(cfg, keys)
    return _result(_compat.simulate(given, _keys_of(given), _KEYS, _IGNORED))


def mmclab(cfg: Mapping[str, Any] | str) -> Any:
    """As `run`, but "detp" is a dict of arrays with a row for each photon."""
    if isinstance(cfg, str):
        return {"gpuinfo": gpuinfo, "version": version}[cfg]()
    given = _compat.gather(cfg, {})
    done = _compat.simulate(given, _keys_of(given), _KEYS, _IGNORED)
    unit_mm = float(json.loads(done["report"])["domain"]["unit_mm"])
    return _compat.split_detected(done, _result(done), unit_mm)


def install() -> None:
    """Makes each later `import pmmc` in this process give this module."""
    _compat.stand_in(__name__, ("pmmc",))


def __getattr__(name: str) -> Any:
    raise _compat.refuse_attribute(__name__, name)
