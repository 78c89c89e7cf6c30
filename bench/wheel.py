"""Runs a scene's JSON through pmcx, pmcxcl or pmmc, which print the same summary as the commands.

python -m bench.wheel MODULE -f FILE -n PHOTONS -E SEED -G DEVICE [-c ENGINE] [--calls N]
python -m bench.wheel lightfast -f FILE -n PHOTONS -E SEED --device NAME [--threads N] [--calls N]
python -m bench.wheel MODULE -L
"""

import argparse
import contextlib
import ctypes
import importlib
import json
import re
import sys
import time
from pathlib import Path
from types import ModuleType

import numpy as np

from .jarray import Json, decode
from .process import Finished, RunError
from .program import Calls

PACKAGE_PARENT = Path(__file__).resolve().parent.parent
ABSORBED = r"absorbed:? *([0-9.]+)%"
OUTPUT_TYPES = {"x": "flux", "f": "fluence", "e": "energy"}


def python(code: str, *folders: Path) -> tuple[str, ...]:
    """Runs `code` from any folder. Modules in `folders` come before those that are installed."""
    start = f"import sys; sys.path[:0] = {[str(each) for each in (PACKAGE_PARENT, *folders)]}; "
    return sys.executable, "-c", start + code


def command(module: str, *folders: Path) -> tuple[str, ...]:
    return *python(f"from {__name__} import main; main()", *folders), module


def read_calls(done: Finished) -> Calls:
    done.check()
    times = [float(each) for each in re.findall(r"call took ([0-9.]+) s", done.text)]
    if len(times) != 2:
        raise RunError(f"printed no times: {done.complaint()}")
    absorbed = done.number(ABSORBED) / 100 if re.search(ABSORBED, done.text) else None
    return Calls(times[0], times[1], absorbed)


def media(document: Json) -> list[list[float]]:
    return [[row[key] for key in ("mua", "mus", "g", "n")] for row in document["Domain"]["Media"]]


def common_settings(document: Json) -> Json:
    session, forward, source = (
        document["Session"],
        document["Forward"],
        document["Optode"]["Source"],
    )
    direction = np.array(source["Dir"][:3], float)
    detectors = [[*each["Pos"], each["R"]] for each in document["Optode"].get("Detector", ())]
    return ({"detpos": detectors} if detectors and session.get("DoPartialPath") else {}) | {
        "tstart": forward["T0"],
        "tend": forward["T1"],
        "tstep": forward["Dt"],
        "srctype": source.get("Type", "pencil"),
        "srcpos": source["Pos"],
        "srcdir": (direction / np.linalg.norm(direction)).tolist(),
        "srcparam1": source.get("Param1", [0, 0, 0, 0]),
        "srcparam2": source.get("Param2", [0, 0, 0, 0]),
        "isreflect": int(session["DoMismatch"]),
        "issavedet": int(session.get("DoPartialPath", 0)),
        "outputtype": OUTPUT_TYPES[session.get("OutputType", "x")],
    }


def voxel_settings(document: Json) -> Json:
    domain, shapes = document["Domain"], document.get("Shapes")
    settings = {
        "prop": media(document),
        "issrcfrom0": domain["OriginType"],
        "unitinmm": domain["LengthUnit"],
    }
    if shapes is None:
        floats = np.fromfile(domain["VolumeFile"], np.float32)
        return settings | {"vol": floats.reshape(-1, *domain["Dim"], order="F")}
    if isinstance(shapes, dict):
        return settings | {"vol": np.asfortranarray(decode(shapes))}
    volume = np.ones(domain["Dim"], np.uint8, order="F")
    return settings | {"vol": volume, "shapes": json.dumps({"Shapes": shapes})}


def mesh_settings(document: Json) -> Json:
    mesh, session = document["Mesh"], document["Session"]
    elements = decode(mesh["MeshElem"])
    return {
        "node": decode(mesh["MeshNode"]).astype(float),
        "elem": elements[:, :4].astype(np.int32),
        "elemprop": elements[:, 4].astype(np.int32),
        "prop": media(document),
        "e0": mesh["InitElem"],
        "method": "elem" if session.get("RayTracer") == "s" else "grid",
        "basisorder": session.get("BasisOrder", 1),
    }


def load(name: str, for_mesh: bool = False) -> ModuleType:
    if name == "lightfast":
        return importlib.import_module("lightfast.pmmc" if for_mesh else "lightfast.pmcx")
    # Unless the system's C++ library is loaded before the wheel, PoCL fails to build its kernel.
    with contextlib.suppress(OSError):
        ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
    # The extension alone: the package round it adds only helpers, and time to import them.
    return importlib.import_module(f"_{name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module")
    parser.add_argument("-L", dest="list_devices", action="store_true")
    parser.add_argument("-f", dest="file", type=Path)
    parser.add_argument("-n", dest="nphoton", type=int)
    parser.add_argument("-E", dest="seed", type=int)
    parser.add_argument("-G", dest="gpuid", type=int)
    parser.add_argument("-c", dest="compute")
    parser.add_argument("--device")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--calls", type=int, default=1)
    args = parser.parse_args()
    if args.list_devices:
        load(args.module).gpuinfo()
        return
    document = json.loads(args.file.read_text())
    settings = common_settings(document)
    settings |= mesh_settings(document) if "Mesh" in document else voxel_settings(document)
    keys = ("nphoton", "seed", "gpuid", "compute", "device", "threads")
    settings |= {key: vars(args)[key] for key in keys if vars(args)[key] is not None}
    for _ in range(args.calls):
        start = time.perf_counter()
        result = load(args.module, "Mesh" in document).run(settings)
        print(f"\ncall took {time.perf_counter() - start:.6f} s")
        if args.module == "lightfast" and "stat" in result:
            print(f"absorbed: {result['stat']['energyabs'] / result['stat']['energytot']:%}")
        del result


if __name__ == "__main__":
    main()
