"""Runs a scene's JSON through pmcx, pmcxcl or pmmc, which print the same summary as the commands.

python -m bench.wheel MODULE -f FILE -n PHOTONS -E SEED -G DEVICE [-c ENGINE]
python -m bench.wheel MODULE -L
"""

import argparse
import contextlib
import ctypes
import importlib
import json
from pathlib import Path
from types import ModuleType

import numpy as np

from .jarray import Json, decode

OUTPUT_TYPES = {"x": "flux", "f": "fluence", "e": "energy"}


def media(document: Json) -> list[list[float]]:
    return [[row[key] for key in ("mua", "mus", "g", "n")] for row in document["Domain"]["Media"]]


def common_settings(document: Json) -> Json:
    session, forward, source = (
        document["Session"],
        document["Forward"],
        document["Optode"]["Source"],
    )
    direction = np.array(source["Dir"][:3], float)
    return {
        "tstart": forward["T0"],
        "tend": forward["T1"],
        "tstep": forward["Dt"],
        "srctype": source.get("Type", "pencil"),
        "srcpos": source["Pos"],
        "srcdir": (direction / np.linalg.norm(direction)).tolist(),
        "srcparam1": source.get("Param1", [0, 0, 0, 0]),
        "srcparam2": source.get("Param2", [0, 0, 0, 0]),
        "isreflect": int(session["DoMismatch"]),
        "outputtype": OUTPUT_TYPES[session.get("OutputType", "x")],
    }


def voxel_settings(document: Json) -> Json:
    domain, shapes = document["Domain"], document["Shapes"]
    settings = {
        "prop": media(document),
        "issrcfrom0": domain["OriginType"],
        "unitinmm": domain["LengthUnit"],
        "issavedet": int(document["Session"]["DoPartialPath"]),
    }
    if settings["issavedet"]:
        settings["detpos"] = [[*each["Pos"], each["R"]] for each in document["Optode"]["Detector"]]
    if isinstance(shapes, dict):
        return settings | {"vol": np.asfortranarray(decode(shapes))}
    volume = np.ones(domain["Dim"], np.uint8, order="F")
    return settings | {"vol": volume, "shapes": json.dumps({"Shapes": shapes})}


def mesh_settings(document: Json) -> Json:
    mesh = document["Mesh"]
    elements = decode(mesh["MeshElem"])
    return {
        "node": decode(mesh["MeshNode"]).astype(float),
        "elem": elements[:, :4].astype(np.int32),
        "elemprop": elements[:, 4].astype(np.int32),
        "prop": media(document),
        "e0": mesh["InitElem"],
        "method": "grid",
    }


def load(name: str) -> ModuleType:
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
    parser.add_argument("-n", dest="photons", type=int)
    parser.add_argument("-E", dest="seed", type=int)
    parser.add_argument("-G", dest="device", type=int)
    parser.add_argument("-c", dest="engine")
    args = parser.parse_args()
    module = load(args.module)
    if args.list_devices:
        module.gpuinfo()
        return
    document = json.loads(args.file.read_text())
    settings = common_settings(document)
    settings |= mesh_settings(document) if "Mesh" in document else voxel_settings(document)
    settings |= {"nphoton": args.photons, "seed": args.seed, "gpuid": args.device}
    if args.engine:
        settings["compute"] = args.engine
    module.run(settings)


if __name__ == "__main__":
    main()
