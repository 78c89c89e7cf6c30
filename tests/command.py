"""Running `lightfast photon` on scenes whose answers are known exactly."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import jdata
import numpy as np

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SIZE = (5, 4, 6)
UNIT_MM = 0.5
MUA = 0.2
GATE_S = 1e-9
MCH_HEADER = np.dtype(
    [("magic", "S4")]
    + [(name, "<u4") for name in ("version", "media", "detectors", "columns")]
    + [(name, "<u4") for name in ("photons", "detected", "saved")]
    + [("unit", "<f4"), ("seed_bytes", "<u4"), ("normalizer", "<f4")]
    + [(name, "<u4") for name in ("repeats", "patterns", "mask", "sources", "reserved")]
)


def clear_volume():
    """A pencil through voxels (1, 2, :), which absorb but do not scatter, onto a detector."""
    return {
        "Session": {"ID": "out", "Photons": 1000, "RNGSeed": 7, "DoMismatch": 0},
        "Forward": {"T0": 0, "T1": 2 * GATE_S, "Dt": GATE_S},
        "Domain": {
            "Dim": list(SIZE),
            "OriginType": 1,
            "LengthUnit": UNIT_MM,
            "Media": [[0, 0, 1, 1], [MUA, 0, 1, 1], [MUA, 0, 1, 1]],
        },
        "Shapes": [{"ZLayers": [[1, 2, 1], [3, 6, 2]]}],
        "Optode": {
            "Source": {"Pos": [1.5, 2.5, 0], "Dir": [0, 0, 1]},
            "Detector": [{"Pos": [4.5, 0.5, 0], "R": 0.4}, {"Pos": [1.5, 2.5, 6], "R": 0.4}],
        },
    }


def clear_mesh():
    """The same box as six tetrahedra."""
    scene = clear_volume()
    del scene["Shapes"], scene["Domain"]["Dim"], scene["Domain"]["OriginType"]
    x, y, z = SIZE
    scene["Mesh"] = {
        "MeshNode": [[i, j, k] for k in (0, z) for j in (0, y) for i in (0, x)],
        "MeshElem": [[1, 1 + a, 1 + a + b, 8, 1] for a, b in itertools.permutations((1, 2, 4), 2)],
    }
    return scene


def clear_energy():
    """What each voxel of the clear scenes absorbs in each gate, by Beer's law."""
    energy = np.zeros((*SIZE, 2))
    energy[1, 2, :, 0] = -np.diff(np.exp(-MUA * UNIT_MM * np.arange(SIZE[2] + 1)))
    return energy


def clear_flux():
    return clear_energy() / (MUA * UNIT_MM**3 * GATE_S)


def command_line(folder, scene, *flags):
    (folder / "in.json").write_text(scene if isinstance(scene, str) else json.dumps(scene))
    return [os.environ["LIGHTFAST"], "photon", "-f", "in.json", "--device", "cpu", *flags]


def attempt(folder, scene, *flags, **options):
    line = command_line(folder, scene, *flags)
    return subprocess.run(
        line, cwd=folder, capture_output=True, errors="replace", timeout=300, **options
    )


def photon(folder, scene, *flags):
    """Gives the standard output of a run that must succeed."""
    run = attempt(folder, scene, *flags)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def refusal(folder, scene, *flags, **options):
    """Gives the one line of a run that must fail."""
    run = attempt(folder, scene, *flags, **options)
    assert run.returncode == 1
    assert run.stderr.startswith("lightfast: ")
    assert run.stderr.count("\n") == 1
    return run.stderr


def outputs(folder):
    return {path.name for path in folder.iterdir()} - {"in.json"}


def read_mch(path):
    header = np.fromfile(path, MCH_HEADER, 1)[0]
    rows = np.fromfile(path, "<f4", offset=MCH_HEADER.itemsize)
    return header, rows.reshape(header["saved"], header["columns"])


def report_of(folder, scene, *flags):
    """Gives the report of a run that must succeed."""
    return json.loads(photon(folder, scene, *flags, "--report", "/dev/stdout"))


def field_of(folder, name="out"):
    return jdata.load(str(folder / f"{name}.jnii"))["NIFTIData"]


def detected_of(folder, name="out"):
    return jdata.loadjson(str(folder / f"{name}_detp.jdat"))["MCXData"]["PhotonData"]


def cloudy(scene):
    """A clear scene made to scatter, with a detector on each side and a source between them."""
    scene["Domain"]["Media"][1:] = [[MUA, 4, 0.5, 1.4]] * 2
    scene["Forward"] = {"T0": 0, "T1": 2e-10, "Dt": 1e-10}
    scene["Session"] |= {"OutputFormat": "jnii", "DoPartialPath": 1}
    scene["Optode"]["Detector"] = [
        {"Pos": [3.5, 2, 0], "R": 1, "Dir": [0, 0, 1]},
        {"Pos": [2.5, 2, 5.99], "R": 1.5, "Dir": [0, 0, -1]},
    ]
    return scene
