"""The files of detected photons."""

import jdata
import numpy as np
import pytest
from command import GATE_S, UNIT_MM, clear_mesh, clear_volume, photon, read_mch


def scattering(scene):
    scene["Domain"]["Media"][1:] = [[0.01, 4, 0, 1], [0.01, 2, 0, 1]]
    for detector in scene["Optode"]["Detector"]:
        detector["R"] = 3
    return scene


def read_jdat(path):
    return jdata.loadt(str(path))["MCXData"]


def test_mch_has_every_column_in_order(tmp_path):
    photon(tmp_path, clear_volume(), "-F", "mc2", "-w", "wvpsd", "-x", "-m")
    header, rows = read_mch(tmp_path / "out.mch")
    normalizer = pytest.approx(1 / (1000 * UNIT_MM**2 * GATE_S))
    counts = (1, 2, 2, 14, 1000, 1000, 1000)
    assert header.item() == (b"MCXH", *counts, UNIT_MM, 0, normalizer, 1, 1, 127, 1, 0)
    expected = [2, 0, 0, 2, 4, 0, 0, 1.5, 2.5, 6, 0, 0, 1, 1]
    np.testing.assert_allclose(rows, np.tile(expected, (1000, 1)), atol=1e-4)


def test_jdat_and_mch_agree_and_hold_integer_counts(tmp_path):
    scene = scattering(clear_volume())
    for ending in ("mc2", "jnii"):
        photon(tmp_path, scene, "-F", ending, "-w", "dspmxvw", "-n", "1e5")
    _, rows = read_mch(tmp_path / "out.mch")
    counts = rows[:, 1:3].view("<u4")
    assert counts.sum() == pytest.approx(UNIT_MM * (rows[:, 3:5] @ [4, 2]).sum(), rel=0.3)

    document = read_jdat(tmp_path / "out_detp.jdat")
    arrays, info = document["PhotonData"], document["Info"]
    assert list(arrays) == ["detid", "nscat", "ppath", "mom", "p", "v", "w0"]
    assert arrays["detid"].dtype == arrays["nscat"].dtype == np.uint32
    expected = np.hstack([rows[:, :1], counts, rows[:, 3:]])
    np.testing.assert_array_equal(np.hstack(list(arrays.values())), expected)
    assert (info["TotalPhoton"], info["SavedPhoton"]) == (100000, len(rows))
    assert (info["MediaNum"], info["DetNum"], info["SaveDetFlag"]) == (2, 2, 127)
    assert info["Media"][2] == pytest.approx({"mua": 0.01, "mus": 2, "g": 0, "n": 1})


def test_a_cap_leaves_the_true_count_in_the_header(tmp_path):
    text = photon(tmp_path, clear_volume(), "-F", "mc2", "-H", "10")
    header, _ = read_mch(tmp_path / "out.mch")
    assert (header["detected"], header["saved"]) == (1000, 10)
    assert "990 records dropped" in text


def test_no_detections_give_empty_arrays(tmp_path):
    scene = clear_volume()
    del scene["Optode"]["Detector"][1]
    photon(tmp_path, scene)
    assert read_jdat(tmp_path / "out_detp.jdat")["PhotonData"]["ppath"].shape == (0, 2)


def test_a_detecting_face_is_minus_one(tmp_path):
    scene = clear_volume()
    del scene["Optode"]["Detector"]
    photon(tmp_path, scene, "-F", "mc2", "-B", "______000001")
    assert list(read_mch(tmp_path / "out.mch")[1][:, 0]) == 1000 * [-1]


def test_a_mesh_writes_mmc_rows_with_counts_as_floats(tmp_path):
    photon(tmp_path, scattering(clear_mesh()), "-d", "1", "-F", "bin")
    header, rows = read_mch(tmp_path / "out.mch")
    assert (header["mask"], header["media"], header["columns"]) == (0, 2, 6)
    assert set(rows[:, 0]) == {1, 2}
    assert set(rows[:, 5]) == {1}
    assert rows[:, 1].sum() == pytest.approx(UNIT_MM * 4 * rows[:, 3].sum(), rel=0.3)
