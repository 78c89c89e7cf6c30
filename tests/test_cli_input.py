"""Input, from the command line through to results. test_input_*.c cover each key."""

import base64
import json
import os
import re
import subprocess
import zlib
from pathlib import Path

import jdata
import numpy as np
import pytest
from command import MUA, SIZE, UNIT_MM, clear_energy, clear_mesh, clear_volume, photon, refusal

DOCS = Path(__file__).resolve().parent.parent / "docs"
ENERGY = ("-O", "e", "-F", "mc2")


def read_energy(folder):
    return np.fromfile(folder / "out.mc2", "<f4").reshape((*SIZE, 2), order="F")


def as_jdata(array, kind):
    return {
        "_ArrayType_": kind,
        "_ArraySize_": array.shape,
        "_ArrayZipType_": "zlib",
        "_ArrayZipData_": base64.encodebytes(zlib.compress(array.tobytes())).decode(),
    }


def test_the_manuals_example_runs_without_notes(tmp_path):
    example = (DOCS / "input.md").read_text().split("```json")[1].split("```")[0]
    photon(tmp_path, example, "-n", "100", "--report", "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["domain"]["size_mm"] == [30, 30, 20]
    assert report["notes"] == []


@pytest.mark.parametrize("flags", [["-f", "-"], ["-f"]])
def test_json_may_come_from_standard_input(tmp_path, flags):
    line = [os.environ["LIGHTFAST"], "photon", "--device", "cpu", *ENERGY, *flags]
    subprocess.run(line, input=json.dumps(clear_volume()), text=True, cwd=tmp_path, check=True)
    np.testing.assert_allclose(read_energy(tmp_path), clear_energy(), rtol=1e-4)


def test_the_single_executable_stands_in_for_mcx(tmp_path):
    (tmp_path / "mcx").symlink_to(Path(os.environ["LIGHTFAST"]).with_name("lightfast-photon"))
    line = ["./mcx", "-f", json.dumps(clear_volume()), "--device", "cpu", *ENERGY]
    subprocess.run(line, cwd=tmp_path, check=True)
    np.testing.assert_allclose(read_energy(tmp_path), clear_energy(), rtol=1e-4)
    assert b"--photon" in subprocess.check_output(["./mcx", "-h"], cwd=tmp_path)


def test_the_clocks_seed_repeats_the_run(tmp_path):
    scene = clear_volume()
    scene["Domain"]["Media"][1] = [MUA, 5, 0.5, 1]
    del scene["Session"]["RNGSeed"]
    photon(tmp_path, scene, *ENERGY, "--report", "report.json")
    first = read_energy(tmp_path)
    seed = json.loads((tmp_path / "report.json").read_text())["seed"]
    photon(tmp_path, scene, *ENERGY)
    assert not np.array_equal(read_energy(tmp_path), first)
    photon(tmp_path, scene, *ENERGY, "-E", str(seed))
    np.testing.assert_array_equal(read_energy(tmp_path), first)


@pytest.mark.parametrize("codec", ["zlib", "gzip", "base64", "lzip", "lzma", "lz4", "lz4hc"])
def test_written_labels_can_be_read_back(tmp_path, codec):
    scene = clear_volume()
    del scene["Optode"]["Detector"]
    scene["Shapes"].append({"XLayers": [4, 5, 0]})
    photon(tmp_path, scene, "-M", "-Z", codec)
    scene["Shapes"] = json.loads((tmp_path / "out_vol.jnii").read_text())["NIFTIData"]
    photon(tmp_path, scene, *ENERGY)
    np.testing.assert_allclose(read_energy(tmp_path), clear_energy(), rtol=1e-4)


@pytest.mark.parametrize(("media_format", "values"), [("muamus_float", 2), ("asgn_float", 4)])
def test_simpas_call(tmp_path, media_format, values):
    voxels = np.zeros((*SIZE, 4), "<f4") + np.float32([0, 1e-10, np.nan, 1])
    voxels[..., 0] = np.random.default_rng(1).uniform(0.1, 1, SIZE)
    voxels[..., :values].tofile(tmp_path / "volume.bin")
    media = [{"mua": 0, "mus": 0, "g": 1, "n": 1}] * (2 if values == 2 else 1)
    scene = {
        "Session": {"ID": str(tmp_path / "a_output"), "Photons": 100.0, "DoMismatch": 0},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
        "Optode": {
            "Source": {
                "Type": "pencilarray",
                "Pos": [2.5, 3.5, 0.5],
                "Dir": [0, 0, 1],
                "Param1": [0, 0, 0, 0],
                "Param2": [0, 0, 0, 0],
            }
        },
        "Domain": {
            "OriginType": 0,
            "LengthUnit": UNIT_MM,
            "Media": media,
            "MediaFormat": media_format,
            "Dim": SIZE,
            "VolumeFile": str(tmp_path / "volume.bin"),
        },
    }
    reflectance = ("--saveref", "-H", "100.0", "--bc", "______000001", "--savedetflag", "XV")
    photon(tmp_path, scene, "-O", "F", "-a", "1", "-F", "jnii", *reflectance)

    mua = voxels[1, 2, :, 0]
    absorbed = -np.diff(np.exp(-UNIT_MM * np.cumsum([0, *mua])))
    fluence = jdata.load(str(tmp_path / "a_output.jnii"))["NIFTIData"].reshape(SIZE)
    np.testing.assert_allclose(fluence[1, 2], absorbed / (mua * UNIT_MM**3), rtol=1e-4)
    exits = jdata.load(str(tmp_path / "a_output_detp.jdat"))["MCXData"]["PhotonData"]
    np.testing.assert_allclose(exits["p"], [[1.5, 2.5, 6]] * 100, atol=1e-3)


def test_a_compressed_mesh_gives_the_same_bytes_as_a_listed_one(tmp_path):
    scene = clear_mesh()
    photon(tmp_path, scene, *ENERGY)
    listed = (tmp_path / "out.mc2").read_bytes()
    mesh = scene["Mesh"]
    mesh["MeshNode"] = as_jdata(np.float32(mesh["MeshNode"]), "single")
    mesh["MeshElem"] = as_jdata(np.int32(mesh["MeshElem"]), "int32")
    photon(tmp_path, scene, *ENERGY)
    assert (tmp_path / "out.mc2").read_bytes() == listed


@pytest.mark.parametrize(
    ("scene", "change", "place"),
    [
        (clear_volume, {"Domain.Media": [[0, 0, 1, 1], [0, 0, 2, 1]]}, r"Domain.Media\[1\].g"),
        (clear_volume, {"Domain.Media": [[0, 0, 1, 1], [0, 0, 0, 1]]}, "Shapes"),
        (clear_volume, {"Domain.LengthUnit": -1}, r"Domain.LengthUnit \(-u\)"),
        (clear_volume, {"Optode.Source.Dir": [0, 0, 0]}, "Optode.Source.Dir"),
        (clear_volume, {"Optode.Source.Pos": [99, 99, 0]}, "Optode.Source"),
        (clear_mesh, {"Mesh.MeshElem": [[1, 2, 3, 99, 1]]}, "Mesh.MeshElem"),
        (clear_mesh, {"Domain.Step": 0}, r"Domain.Step \(--gridsize\)"),
    ],
)
def test_the_engines_refusals_name_the_key(tmp_path, scene, change, place):
    message = refusal(tmp_path, scene(), "-j", json.dumps(change))
    assert re.match(f"lightfast: in.json: {place}: ", message)


def test_an_endless_stream_is_refused(tmp_path):
    assert "limit of 1 GB for a stream" in refusal(tmp_path, "", "-f", "/dev/zero")


def test_a_vast_file_is_refused_unread(tmp_path):
    with (tmp_path / "vast.json").open("w") as file:
        file.truncate(16 * 10**9 + 1)
    assert "limit of 16 GB for a file" in refusal(tmp_path, "", "-f", "vast.json")


@pytest.mark.parametrize("flag", ["--png", "--report"])
def test_writing_labels_notes_what_needs_a_run(tmp_path, flag):
    assert "no picture or report is written" in photon(tmp_path, clear_volume(), "-M", flag, "file")
