"""Stands for pmmc: `from lightfast import pmmc`. docs/python.md has the differences."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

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
    "detparam1": "Optode.DetParam1",
    "detparam2": "Optode.DetParam2",
    "detpattern": "Optode.DetPattern",
    "noderoi": "Mesh.MeshROI",
    "edgeroi": "Mesh.MeshROI",
    "faceroi": "Mesh.MeshROI",
    "compute": "--compute",
    "mcmethod": "--mc",
}
# Lightfast works these out for itself. Its roulette is as unbiased as one of any other size.
_IGNORED = _compat.IGNORED | {"e0", "facenb", "evol", "nvol", "isreoriented", "isextdet"}
_IGNORED |= {"roulettesize"}
_UNBUILT = {"nodemua": "properties at nodes", "nodemusp": "properties at nodes"}
_UNBUILT |= {"adjointmode": "a choice of adjoint formula"}


def _keys_of(cfg: Config) -> _job.Keys:
    for key, feature in _UNBUILT.items():
        if np.any(cfg.pop(key, 0)):
            raise NotImplementedError(f"{key}: not supported: {feature}")
    keys: _job.Keys = {}
    nodes, elements = _compat.take(cfg, "node"), _compat.take(cfg, "elem")
    _job.put_mesh(keys, nodes, elements, cfg.pop("elemprop", None))
    return keys


def _parts(run: "PhotonRun", content: str, on_grid: bool) -> list[NDArray[np.float32]]:
    """Gives the real part and any imaginary one, by cell, gate and one axis for all else."""
    values = np.moveaxis(_job.parts_of(run, content), 0, -2)
    x, y, z, gates = values.shape[:4]
    shape = (*((x, y, z) if on_grid else (x,)), gates, -1)
    return [values[..., part].reshape(shape, order="F") for part in range(values.shape[-1])]


def _squeezed(values: NDArray[np.float32], dtype: str) -> NDArray[Any]:
    return np.asfortranarray(values[..., 0] if values.shape[-1] == 1 else values, dtype)


def _fields(run: "PhotonRun", on_grid: bool) -> Config:
    fields, result = run["fields"], {}
    if "field" in fields:
        real, *imaginary = _parts(run, "forward" if "forward" in fields else "field", on_grid)
        result["flux"] = _squeezed(real, "f8")
        if imaginary:
            result["fluximag"] = _squeezed(imaginary[0], "f4")
    if "surface" in fields:
        result["dref"] = _squeezed(_parts(run, "surface", False)[0], "f8")
    if "image" in fields:
        result["detimage"] = _parts(run, "image", True)[0][:, :, 0, :, 0]
    for content in fields.keys() & {"field", "second"} if "forward" in fields else ():
        for ending, part in zip(("", "_im"), _parts(run, content, on_grid), strict=False):
            result[fields[content][2] + ending] = part if on_grid else part[:, 0]
    return result


def _perform(cfg: Config, by_name: bool) -> Config:
    run = _compat.simulate(cfg, _keys_of(cfg), _KEYS, _IGNORED)
    report = json.loads(run["report"])
    integers = ["w0"] if report["output"]["patterns"] > 1 else []
    result = _compat.photons_of(run, report, integers)
    result |= _fields(run, report["output"]["basis"] == "grid")
    return _compat.name_columns(run, report, integers, result) if by_name else result


def run(cfg: Mapping[str, Any] | None = None, /, **keys: Any) -> Config:
    """Simulates light in a tetrahedral mesh, with pmmc's keys and results."""
    return _perform(_compat.gather(cfg, keys), False)


def mmclab(cfg: Mapping[str, Any] | str) -> Any:
    """As `run`, but "detp" and "traj" are dicts of arrays with a row for each photon or point."""
    return _compat.ask(cfg) if isinstance(cfg, str) else _perform(_compat.gather(cfg, {}), True)


def install() -> None:
    """Makes each later `import pmmc` in this process give this module."""
    _compat.stand_in(__name__, ("pmmc",))


def __getattr__(name: str) -> Any:
    raise _compat.refuse_attribute(__name__, name)
