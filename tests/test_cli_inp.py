"""The legacy text input of MCX and MMC, against the JSON that means the same."""

import numpy as np
import pytest
from command import SIZE, clear_mesh, outputs, photon, refusal

MCX = """500            # photons
7              seed, with no mark before the comment
1.5 2.5 0 1    # source, origin type
0 0.1 1 9
0.e+00 2.e-11 1e-11
v.bin          # volume
0.5 5 1 5
0.5 4 1 4
0.5 6 1 6
2
3 0.5 0.2 1.3  # mus g mua n
1 0.9 0.1 1.4
2\t1.5
1 2 0
3 2 6 2.5
pattern
2 0 0 2
0 1 0 3
p.bin
"""
MMC = "500\n7\n1.5 2.5 0\n0 0.1 1 9\n0 2e-11 1e-11\nbox # tag\n-1\n" + MCX[MCX.index("2\t1.5") :]
MEDIA = [[0, 0, 1, 1], [0.2, 3, 0.5, 1.3], [0.1, 1, 0.9, 1.4]]
SAME = {
    "Session": {"ID": "out", "Photons": 500, "RNGSeed": 7},
    "Forward": {"T0": 0, "T1": 2e-11, "Dt": 1e-11},
    "Optode": {
        "Source": {
            "Type": "pattern",
            "Pos": [1.5, 2.5, 0],
            "Dir": [0, 0.1, 1, 9],
            "Param1": [2, 0, 0, 2],
            "Param2": [0, 1, 0, 3],
            "Pattern": {"Data": [0, 1, 2, 3, 4, 5]},
        },
        "Detector": [[1, 2, 0, 1.5], [3, 2, 6, 2.5]],
    },
}
DOMAIN = {"Dim": SIZE, "OriginType": 1, "LengthUnit": 0.5, "VolumeFile": "v.bin", "Media": MEDIA}
FLAGS = ("-F", "mc2", "-d", "1")


def write_table(path, rows):
    lines = [" ".join(map(str, [i + 1, *row])) for i, row in enumerate(rows)]
    path.write_text("\n".join([f"1 {len(rows)}", *lines]))


@pytest.fixture
def folder(tmp_path):
    np.random.default_rng(1).integers(1, 3, SIZE, "u1").tofile(tmp_path / "v.bin")
    np.arange(6, dtype="f4").tofile(tmp_path / "p.bin")
    write_table(tmp_path / "node_box.dat", clear_mesh()["Mesh"]["MeshNode"])
    write_table(tmp_path / "elem_box.dat", clear_mesh()["Mesh"]["MeshElem"])
    write_table(tmp_path / "prop_box.dat", MEDIA[1:])
    return tmp_path


def results(folder, stem):
    return [(folder / f"{stem}.{ending}").read_bytes() for ending in ("mc2", "mch")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.inp", MCX),
        ("a.inp", MMC),
        ("A.INP", "\ufeff# a title\r\n" + MCX.replace("\n", "\r\n\r\n").replace("patt", "PATT")),
        ("a.txt", MCX.replace("1.5 2.5 0 1", "1.5,2.5,0,1").replace("1 2 0\n", "1, 2; 0\n")),
        ("a.inp", MCX.replace("v.bin", '"v.bin"')),
    ],
    ids=["mcx", "mmc", "windows", "commas", "quotes"],
)
def test_it_gives_the_bytes_of_the_same_json(folder, name, text):
    geometry = {"Mesh": {"MeshID": "box"}} if "box" in text else {"Domain": DOMAIN}
    photon(folder, SAME | geometry, *FLAGS)
    (folder / name).write_bytes(text.encode())
    photon(folder, "", "-f", name, *FLAGS)
    assert results(folder, name) == results(folder, "out")


def test_atlasviewers_call(folder):
    text = MCX[: MCX.index("2\t1.5")].replace("7   ", "-1  ").replace("2.5 0 1", "2.5 1")
    (folder / "fw1.s1.inp").write_text(text + "0 1\n")
    summary = photon(folder, "", "-n", "99", "-U", "0", "-S", "1", "-f", "fw1.s1.inp", "-F", "mc2")
    assert "simulated 99 photons" in summary
    assert "pencil centred at (0.25, 0.75, 0) mm" in summary
    assert (folder / "fw1.s1.inp.mc2").stat().st_size == 4 * 2 * np.prod(SIZE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a.inp:1: expected the number of photons, but the file ends"),
        (MCX.replace("500", "1,000,000"), "a.inp:1: write numbers with a decimal point"),
        (MCX.replace("1.5 2.5 0 1", "1,5 2 0"), "a.inp:3: write numbers with a decimal point"),
        (MCX.replace(" 0.2 1.3", ""), "a.inp:11: expected a medium's mus, g, mua and n"),
        (MCX.replace("\n2\n", "\n-2\n"), "a.inp:10: expected the number of media from 0"),
        (
            MCX.replace("2\t1.5", "3 1"),
            "a.inp:16: expected a detector's x, y and z, but found \"pa",
        ),
        (MCX.replace("2\t1.5", "2"), "a.inp:13: expected the detectors' radius"),
        (MCX.replace("2\t1.5", "1 1"), "a.inp:15: more rows of numbers follow"),
        (MCX.replace("p.bin", ""), "expected the pattern's file"),
        (MCX.replace("0.5 4", "0 4"), "a.inp: Domain.Step: must be three lengths above 0"),
        (MCX.replace("3 0.5 0.2", "3 5 0.2"), "a.inp: Domain.Media[1].g"),
        (MMC.replace("2\t1.5\n1 2 0\n3 2 6 2.5", "1 0\n1 2 0") + "1 0 0 4\n", "the detector's par"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_fault_is_placed_and_the_last_result_is_set_aside(folder, text, cause):
    (folder / "a.inp").write_text(text)
    (folder / "a.inp.mc2").write_text("earlier")
    assert cause in refusal(folder, "", "-f", "a.inp", *FLAGS)
    assert {"a.inp.mc2", "a.inp.mc2.prev"} & outputs(folder) == {"a.inp.mc2.prev"}
