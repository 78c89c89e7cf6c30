"""What pmcx and pmmc have in common: their keys as those of the input files, and their results."""

import difflib
import re
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _job, _native
from ._devices import devices
from ._options import flags
from ._progress import Meter

Config = dict[str, Any]

SEED = 1648335518  # Theirs, so that a script without one repeats itself.
REPLAY_KEY = "Session.ReplaySeeds"
SOURCE_STEP = 1 << 16  # With several sources, a detector's number is raised by so many for each.

# A JSON key, or a flag. Whether it is built, and its default, are the C loader's to say.
KEYS = {
    "nphoton": "Session.Photons",
    "seed": "Session.RNGSeed",
    "session": "Session.ID",
    "outputtype": "Session.OutputType",
    "isreflect": "Session.DoMismatch",
    "isspecular": "Session.DoSpecular",
    "isnormalized": "Session.DoNormalize",
    "issave2pt": "Session.DoSaveVolume",
    "issavedet": "Session.DoPartialPath",
    "issaveexit": "Session.DoSaveExit",
    "issaveref": "Session.DoSaveRef",
    "issaveseed": "Session.DoSaveSeed",
    "ismomentum": "Session.DoDCS",
    "maxdetphoton": "Session.MaxDetPhoton",
    "minenergy": "Session.MinEnergy",
    "voidtime": "Session.DoVoidTime",
    "debuglevel": "Session.DebugFlag",
    "tstart": "Forward.T0",
    "tend": "Forward.T1",
    "tstep": "Forward.Dt",
    "prop": "Domain.Media",
    "unitinmm": "Domain.LengthUnit",
    "steps": "Domain.Step",
    "invcdf": "Domain.InverseCDF",
    "srctype": "Optode.Source.Type",
    "srcpos": "Optode.Source.Pos",
    "srcdir": "Optode.Source.Dir",
    "srcparam1": "Optode.Source.Param1",
    "srcparam2": "Optode.Source.Param2",
    "srcpattern": "Optode.Source.Pattern",
    "srcnum": "Optode.Source.SrcNum",
    "srcid": "Optode.Source.ID",
    "angleinvcdf": "Optode.Source.AngleInverseCDF",
    "detpos": "Optode.Detector",
    "omega": "Forward.Omega",
    "gpuid": "--gpu",
    "respin": "--repeat",
    "replaydet": "--replaydet",
    "maxjumpdebug": "--maxjumpdebug",
    "device": "--device",
    "threads": "--threads",
}

# These could change only speed or printing. A replay works out the weights in `detphotons` anew,
# and cedalion passes its own `cuda` on.
IGNORED = frozenset(
    (
        *("autopilot", "nthread", "nblocksize", "workload", "maxgate", "optlevel", "isatomic"),
        *("sradius", "faststep", "isrefint", "maxvoidstep", "printnum", "flog", "lang"),
        *("isgpuinfo", "compileropt", "internalsrc", "debugphoton", "detphotons", "cuda"),
    )
)
UNBUILT = {"kernelfile": "another kernel in place of the built-in one"}


@dataclass(frozen=True)
class Channels:
    """The pairs of a source and a detector that `sdmap` chooses, as places along an axis."""

    products: NDArray[np.intp]  # Among the Jacobians of all pairs.
    optodes: NDArray[np.intp]  # Among the fields of the sources and then of the detectors.


def gather(cfg: Mapping[str, Any] | None, keywords: Config) -> Config:
    """Leaves out what is None or empty, as MATLAB's users write what is unset."""
    given = {**(cfg or {}), **keywords}
    return {key: value for key, value in given.items() if not is_unset(value)}


def is_unset(value: Any) -> bool:
    if isinstance(value, list | tuple | str):
        return not value
    return value is None or getattr(value, "size", 1) == 0


def take(cfg: Config, key: str) -> Any:
    if key not in cfg:
        raise ValueError(f"{key}: is missing")
    return cfg.pop(key)


def refuse_unbuilt(cfg: Config, features: Mapping[str, str]) -> None:
    for key, feature in features.items():
        value = cfg.pop(key, 0)
        if isinstance(value, str) or np.any(value):
            raise NotImplementedError(f"{key}: not supported: {feature}")


def take_channels(cfg: Config) -> Channels | None:
    if "sdmap" not in cfg:
        return None
    pairs = np.atleast_2d(cfg.pop("sdmap"))
    sources = 1 if cfg.get("srcid", 0) > 0 else len(np.atleast_2d(cfg.get("srcpos", 0)))
    detectors = len(np.atleast_2d(cfg["detpos"])) if "detpos" in cfg else 0
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "fiu":
        raise ValueError("sdmap: needs rows of a source's number and a detector's")
    if not np.all((pairs >= 1) & (pairs <= (sources, detectors)) & (pairs % 1 == 0)):
        raise ValueError(
            f"sdmap: counts from 1, to {sources} source(s) and {detectors} detector(s)"
        )
    source, detector = pairs.T.astype(np.intp) - 1
    return Channels(source * detectors + detector, np.union1d(source, sources + detector))


def pick(values: NDArray[Any], places: NDArray[np.intp] | None) -> NDArray[Any]:
    """Chooses along the last axis. None keeps all of it."""
    return values if places is None else np.asfortranarray(values[..., places])


def gpu_named(text: str) -> int:
    """Reads "name", or "name:N" for the N-th that has it in its name."""
    match = re.fullmatch(r"(.*):(\d+)", text)
    name, nth = (match[1], int(match[2])) if match else (text, 1)
    listed = gpuinfo()
    found: list[int] = [each["id"] for each in listed if name.lower() in each["name"].lower()]
    if not 1 <= nth <= len(found):
        names = ", ".join(each["name"] for each in listed)
        raise ValueError(f"gpuid: {text!r} names none of the devices: {names}")
    return found[nth - 1]


def seeds_to_replay(cfg: Config) -> NDArray[Any]:
    """A row for each photon, or only for those that `detphotons` gives to `replaydet`."""
    seeds = np.transpose(cfg.pop("seed"))
    if np.all(np.less_equal(cfg.get("replaydet", 0), 0)):
        return seeds
    detectors = np.atleast_2d(cfg.get("detphotons", 0))[0] % SOURCE_STEP
    chosen = detectors == cfg["replaydet"]
    # The first row holds something else if the detectors' numbers were not saved.
    are_numbers = len(detectors) == len(seeds) and np.all((detectors >= 1) & (detectors % 1 == 0))
    return seeds[chosen] if are_numbers and chosen.any() else seeds


def adjust(cfg: Config, keys: _job.Keys) -> None:
    """Rewrites the values whose meaning differs from a file's."""
    if np.ndim(cfg.setdefault("seed", SEED)) == 2:
        _job.put(keys, REPLAY_KEY, seeds_to_replay(cfg))
    if "detdir" in cfg:
        places, aims = np.atleast_2d(take(cfg, "detpos"), cfg.pop("detdir"))
        if len(places) != len(aims) or places.shape[1] != 4:
            raise ValueError("detdir: needs a row for each row of x, y, z and radius in detpos")
        pairs = zip(places, aims, strict=True)
        cfg["detpos"] = [{"Pos": place[:3], "R": place[3], "Dir": aim} for place, aim in pairs]
    if str(cfg.get("outputtype")).lower() == "flux":
        cfg["outputtype"] = "x"
    if np.all(cfg.get("tstep") == 0):
        del cfg["tstep"]
    # Text is a name unless it is a mask, or too short for a model's number.
    if isinstance(gpu := cfg.get("gpuid"), str) and not re.fullmatch(r"[01]+|-?\d\d?", gpu):
        cfg["gpuid"] = gpu_named(gpu)
    # The first that gpuinfo lists is the default device.
    if str(cfg.get("gpuid")) in ("1", "1.0"):
        del cfg["gpuid"]
    if "srcpattern" in cfg:
        cfg["srcpattern"] = {"Data": np.ravel(cfg["srcpattern"], order="F")}


def warn_of_unknown(key: str, known: list[str]) -> None:
    guesses = difflib.get_close_matches(key, known, 1, 0.8)
    hint = f"; did you mean {guesses[0]!r}?" if guesses else ""
    warnings.warn(f"ignored the unknown key {key!r}{hint}", stacklevel=5)


def in_own_terms(message: str, table: Mapping[str, str], cfg: Config) -> str:
    """Puts pmcx's key in place of the file's or the flag that leads a message."""
    message = message.removeprefix("arguments: ").replace(REPLAY_KEY, "seed")
    for key in sorted(table, key=lambda key: key not in cfg):
        lead = rf"(-\w \()?{re.escape(table[key])}\b\)?( \(-[\w-]+\))?"
        if match := re.match(lead, message):
            return key + message[match.end() :]
    return message


def simulate(
    cfg: Config, keys: _job.Keys, table: Mapping[str, str], ignored: frozenset[str]
) -> "_native.PhotonRun":
    """Adds what is left of `cfg` to `keys` by `table`, and runs them."""
    refuse_unbuilt(cfg, UNBUILT)
    adjust(cfg, keys)
    options = {}
    for key, value in cfg.items():
        place = table.get(key)
        if place is None:
            if key not in ignored:
                warn_of_unknown(key, [*table, *ignored, "sdmap"])
        elif place.startswith("--"):
            options[place[2:]] = value
        else:
            try:
                _job.put(keys, place, value)
            except TypeError as error:
                raise TypeError(f"{key}: {error}") from None
    try:
        with Meter("P" in str(cfg.get("debuglevel", "")).upper()) as callback:
            return _native.photon(flags(options), [keys], callback, False)[1]
    except (ValueError, NotImplementedError) as error:
        raise type(error)(in_own_terms(str(error), table, cfg)) from None


def photons_of(run: "_native.PhotonRun", report: Config, integers: list[str]) -> Config:
    """Gives "detp", "seeds" and "traj", with a column for each photon or point.

    The groups of columns in `integers` get the bits of a uint32, which the peers' helpers expect.
    """
    result: Config = {}
    if run["paths"]:
        result["traj"] = np.frombuffer(run["paths"], np.float32).reshape(-1, 6).T
    records, columns = _job.records_of(run), _job.columns_of(run)
    arrivals = _job.table_of(run["arrivals"], _job.ARRIVAL)
    if not len(records):
        return result
    for name in columns.keys() & integers:
        columns[name].view(np.uint32)[...] = columns[name].astype(np.uint32)
    if arrivals is not None and "sources" in report and "detid" in columns:
        own = columns["detid"][:, 0].astype(np.int32) & (SOURCE_STEP - 1)
        columns["detid"][:, 0] = own + SOURCE_STEP * (arrivals["source"] + 1)
    if arrivals is not None and run["has_seeds"]:
        result["seeds"] = arrivals["ticket"].copy().T
    return result | {"detp": records.T}


def name_columns(
    run: "_native.PhotonRun", report: Config, integers: list[str], result: Config
) -> Config:
    """Names what mcxlab and mmclab name alike."""
    if "detp" in result:
        detp: Config = {
            name: column.view(np.uint32) if name in integers else column
            for name, column in _job.columns_of(run).items()
        }
        if "detid" in detp:
            detp["detid"] = detp["detid"][:, 0].astype(np.int64)
        detp["prop"] = np.frombuffer(run["media"], np.float32).reshape(-1, 4).astype(float)
        detp["unitinmm"] = float(report["domain"]["unit_mm"])
        result["detp"] = detp | {"data": result["detp"]}
    if "traj" in result:
        numbers = result["traj"][0].view(np.uint32)
        result["traj"] = {"pos": result["traj"][1:4].T, "id": numbers, "data": result["traj"]}
    return result


def ask(question: str) -> Any:
    if question not in ("gpuinfo", "version"):
        raise ValueError(f'expected a dict, "gpuinfo" or "version", not {question!r}')
    return gpuinfo() if question == "gpuinfo" else version()


def gpuinfo() -> list[Config]:
    """Lists the GPUs that `gpuid` counts, or else the CPU. What Lightfast does not know is 0."""
    found = devices()
    gpus = [each for each in found if each.gpu]
    back_end = gpus[0].id.partition(":")[0] if gpus else "cpu"
    listed = [each for each in found if each.id == "cpu" or each.gpu]
    listed = [each for each in listed if each.id.startswith(back_end)]
    unknown = ("major", "minor", "constmem", "sharedmem", "regcount", "clock", "core")
    return [
        dict.fromkeys((*unknown, "autoblock", "autothread", "maxgate"), 0)
        | {"name": each.name, "id": number, "devcount": len(listed)}
        | {"globalmem": each.memory_bytes, "sm": each.units}
        for number, each in enumerate(listed, 1)
    ]


def version() -> str:
    return f"lightfast {_native.version}"


def stand_in(module: str, names: tuple[str, ...]) -> None:
    for name in names:
        sys.modules[name] = sys.modules[module]


def refuse_attribute(module: str, name: str) -> AttributeError:
    return AttributeError(
        f"{module} has no {name!r}: it runs simulations, and lacks the loaders, plots and "
        "post-processing of the package that it stands for"
    )
