"""Stands for pmmc: `from lightfast import pmmc`. docs/python.md has the differences."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _compat, _job
from ._compat import Channels, Config, gpuinfo, version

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
_IGNORED |= {"roulettesize", "face"}
_UNBUILT = {"nodemua": "properties at nodes", "nodemusp": "properties at nodes"}
_UNBUILT |= {"adjointmode": "a choice of adjoint formula"}
_ENGINES = ("sse", "omp", "opencl", "cuda", "optix")


def _keys_of(cfg: Config) -> _job.Keys:
    _compat.refuse_unbuilt(cfg, _UNBUILT)
    if "face" in cfg and "elem" not in cfg:
        raise NotImplementedError("face: not supported: a surface in place of elem")
    keys: _job.Keys = {}
    nodes, elements = _compat.take(cfg, "node"), _compat.take(cfg, "elem")
    _job.put_mesh(keys, nodes, elements, cfg.pop("elemprop", None))
    return keys


def _parts(run: "PhotonRun", content: str, on_grid: bool) -> list[NDArray[np.float32]]:
    """Gives the real part and any imaginary one, by any shared pattern, cell, gate and layer."""
    values = _job.parts_of(run, content)
    patterns, x, y, z, gates = values.shape[:5]
    shape = (*(patterns,) * (patterns > 1), *((x, y, z) if on_grid else (x,)), gates, -1)
    return [values[..., part].reshape(shape, order="F") for part in range(values.shape[-1])]


def _squeezed(values: NDArray[np.float32], dtype: str) -> NDArray[Any]:
    return np.asfortranarray(values[..., 0] if values.shape[-1] == 1 else values, dtype)


def _fields(run: "PhotonRun", on_grid: bool, channels: Channels | None) -> Config:
    fields, result = run["fields"], {}
    if "field" in fields:
        real, *imaginary = _parts(run, "forward" if "forward" in fields else "field", on_grid)
        result["flux"] = _squeezed(real, "f8")
        if imaginary:
            result["fluximag"] = _squeezed(imaginary[0], "f4")
    if "surface" in fields:
        result["dref"] = _squeezed(_parts(run, "surface", False)[0], "f8")
    for content in fields.keys() & {"field", "second"} if "forward" in fields else ():
        for ending, part in zip(("", "_im"), _parts(run, content, on_grid), strict=False):
            chosen = _compat.pick(part, channels.products if channels else None)
            result[fields[content][2] + ending] = chosen if on_grid else chosen[:, 0]
    return result


def _join_parts(result: Config) -> None:
    for key in [key for key in result if key.endswith(("imag", "_im"))]:
        whole = key.removesuffix("imag").removesuffix("_im")
        result[whole] = result[whole] + 1j * result.pop(key)


def _name(run: "PhotonRun", report: Config, integers: list[str], result: Config) -> None:
    _compat.name_columns(run, report, integers, result)
    if detp := result.get("detp"):
        detp |= {name: detp[name].astype(np.int32) for name in ("detid", "nscat")}
        detp["w0"] = detp["w0"][:, 0]
    if traj := result.get("traj"):
        traj["eid"] = traj["data"][5].view(np.uint32)


def _perform(cfg: Config, by_name: bool) -> Config:
    if "detpos" in cfg and not str(cfg.get("outputtype")).lower().startswith("adjoint"):
        cfg.setdefault("issavedet", 1)
    channels = _compat.take_channels(cfg)
    run = _compat.simulate(cfg, _keys_of(cfg), _KEYS, _IGNORED)
    report = json.loads(run["report"])
    integers = ["w0"] if report["output"]["patterns"] > 1 else []
    result = _compat.photons_of(run, report, integers)
    result |= _fields(run, report["output"]["basis"] == "grid", channels)
    if by_name:
        _name(run, report, integers, result)
        _join_parts(result)
    if "image" in run["fields"]:
        result["detp"] = _parts(run, "image", True)[0][:, :, 0, :, 0]
    return result


def _prepared(cfg: Mapping[str, Any], option: str | None) -> Config:
    """The mesh stays as it was given, since no source needs elements of its own."""
    if option not in (None, "prep", *_ENGINES):
        raise ValueError(f"option: {option!r} is not prep, nor one of {', '.join(_ENGINES)}")
    engine = {"compute": "sse" if option == "omp" else option} if option in _ENGINES else {}
    prepared = _compat.gather(cfg, engine)
    if np.shape(prepared.get("elem", ()))[1:] == (5,):
        elements = np.asarray(prepared["elem"])
        prepared |= {"elem": elements[:, :4], "elemprop": elements[:, 4]}
    return prepared


def run(cfg: Mapping[str, Any] | None = None, /, **keys: Any) -> Config:
    """Simulates light in a tetrahedral mesh, with pmmc's keys and results."""
    return _perform(_compat.gather(cfg, keys), False)


def mmclab(
    cfg: Mapping[str, Any] | Sequence[Mapping[str, Any]] | str, option: str | None = None
) -> Any:
    """As `run`, but "detp" and "traj" are dicts, RF results are complex, and "cfg" is the input.

    A list gives a list. `option` is a value of `compute`, or "prep" for that "cfg" alone.
    """
    if isinstance(cfg, str):
        return _compat.ask(cfg)
    results = []
    for each in [cfg] if isinstance(cfg, Mapping) else cfg:
        prepared = _prepared(each, option)
        if option == "prep":
            results.append(prepared)
        else:
            results.append(_perform(dict(prepared), True) | {"cfg": prepared})
    return results[0] if isinstance(cfg, Mapping) else results


def install() -> None:
    """Makes each later `import pmmc` in this process give this module."""
    _compat.stand_in(__name__, ("pmmc",))


def __getattr__(name: str) -> Any:
    raise _compat.refuse_attribute(__name__, name)
