"""Dose and dose-volume histograms, against closed forms and the energy balance."""

import csv
import json

import numpy as np
import pytest
from command import MUA, SIZE, UNIT_MM, clear_mesh, clear_volume, outputs, photon, refusal

PER_ELEMENT = ("-M", "s", "-C", "0")


def table(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    columns = {key: np.array([row[key] or "nan" for row in rows]) for key in rows[0]}
    return {key: text if key == "quantity" else text.astype(float) for key, text in columns.items()}


def histogram(folder, label, quantity):
    rows = table(folder / "out_dvh.csv")
    chosen = (rows["label"] == label) & (rows["quantity"] == quantity)
    return [rows[key][chosen] for key in ("at_least", "volume_mm3", "volume_share")]


@pytest.mark.parametrize("flags", ["", "-O f -S 0", "-O e", "-U 0", "-O e -U 0", "-X -U 2"])
def test_a_pencil_in_clear_layers_follows_beers_law(tmp_path, flags):
    scene = clear_volume()
    scene["Domain"]["Media"][2][0] = 3 * MUA
    scene["Forward"] = {"T1": 2e-11, "Dt": 4e-12}
    scene["Shapes"].append({"ZLayers": [6, 6, 0]})
    photon(tmp_path, scene, "--dose", "--source-energy", "30", *flags.split())
    mua = MUA * np.array([1, 1, 3, 3, 3])
    dose = -30 * np.diff(np.exp(-UNIT_MM * np.cumsum([0, *mua]))) / UNIT_MM**3
    rows = table(tmp_path / "out_dose.csv")
    assert list(rows["label"]) == [1, 2]
    for row, layers in enumerate((slice(0, 2), slice(2, 5))):
        voxels = SIZE[0] * SIZE[1] * len(mua[layers])
        joules = dose[layers].sum() * UNIT_MM**3
        assert rows["volume_mm3"][row] == voxels * UNIT_MM**3
        assert rows["absorbed_J"][row] == pytest.approx(joules, 1e-4)
        assert rows["absorbed_share"][row] == pytest.approx(joules / 30, 1e-4)
        for name, lit in (("dose_J_per_mm3", dose), ("fluence_J_per_mm2", dose / mua)):
            found = [rows[f"{kind}_{name}"][row] for kind in ("min", "mean", "max")]
            np.testing.assert_allclose(found, [0, lit[layers].sum() / voxels, lit[layers][0]], 1e-4)
            levels, volumes, shares = histogram(tmp_path, row + 1, name)
            counts = [voxels] + [(lit[layers] >= level).sum() for level in levels[1:]]
            np.testing.assert_allclose(volumes, np.array(counts) * UNIT_MM**3)
            np.testing.assert_allclose(shares, np.array(counts) / voxels, 1e-6)
            assert shares[-1] == 0 < shares[-2]


def test_a_slab_under_a_wide_beam_has_a_logarithmic_histogram(tmp_path):
    """The fluence is exp(-mua z) / area, so the share above F is ln(1 / (area F)) / (mua depth)."""
    scene = clear_volume()
    scene["Domain"] |= {
        "Dim": [2, 2, 200],
        "LengthUnit": 0.05,
        "Media": [[0, 0, 1, 1], [1, 0, 1, 1]],
    }
    scene["Shapes"] = [{"ZLayers": [1, 200, 1]}]
    beam = {"Type": "planar", "Pos": [0, 0, 0], "Param1": [2, 0, 0], "Param2": [0, 2, 0]}
    scene["Optode"]["Source"] |= beam
    photon(tmp_path, scene, "--dose", "-n", "1e4")
    levels, _, shares = histogram(tmp_path, 1, "fluence_J_per_mm2")
    assert len(levels) > 80
    expected = np.clip(-np.log(0.01 * levels[1:]) / 10, 0, 1)
    np.testing.assert_allclose(shares[1:], expected, atol=1 / 200)


def turbid_mesh():
    scene = clear_mesh()
    for element in scene["Mesh"]["MeshElem"][:2]:
        element[4] = 2
    scene["Mesh"]["MeshElem"].insert(1, scene["Mesh"]["MeshElem"][0])  # It is left out.
    return scene


@pytest.mark.parametrize("flags", ["", "-O e", "-U 0"])
def test_a_meshs_tissues_add_up_to_the_energy_balance(tmp_path, flags):
    scene = turbid_mesh()
    scene["Domain"]["Media"] = [[0, 0, 1, 1], [0.1, 3, 0.5, 1.4], [0.7, 5, 0.9, 1.3]]
    photon(tmp_path, scene, *PER_ELEMENT, "-O", "e", "-F", "bin")
    energy = np.fromfile(tmp_path / "out.bin").reshape(2, 7).sum(0)
    photon(tmp_path, scene, *PER_ELEMENT, "--dose", "--report", "r.json", *flags.split())
    report = json.loads((tmp_path / "r.json").read_text())
    rows = table(tmp_path / "out_dose.csv")
    element_mm3 = np.prod(SIZE) * UNIT_MM**3 / 6
    np.testing.assert_allclose(rows["volume_mm3"], np.array([4, 2]) * element_mm3, 1e-6)
    np.testing.assert_allclose(rows["absorbed_J"], [energy[3:].sum(), energy[:3].sum()], 1e-3)
    assert rows["min_dose_J_per_mm3"][1] == pytest.approx(min(energy[[0, 2]]) / element_mm3, 1e-3)
    shares = [tissue["absorbed"] for tissue in report["dose"]["tissues"]]
    assert sum(shares) == pytest.approx(report["energy"]["absorbed"], 1e-3)


def test_a_volume_of_floats_is_one_tissue(tmp_path):
    voxels = np.random.default_rng(1).uniform([0, 1, 0, 1], [1, 5, 0.9, 1], (*SIZE, 4))
    voxels[4] = np.nan
    np.save(tmp_path / "v.npy", voxels)
    scene = clear_volume()
    del scene["Shapes"]
    scene["Domain"] |= {"VolumeFile": "v.npy", "MediaFormat": "asgn_float", "Media": [[0, 0, 1, 1]]}
    photon(tmp_path, scene, "--dose", "--report", "r.json")
    report = json.loads((tmp_path / "r.json").read_text())
    (tissue,) = report["dose"]["tissues"]
    assert tissue["volume_mm3"] == voxels[:4, ..., 0].size * UNIT_MM**3
    assert tissue["absorbed"] == pytest.approx(report["energy"]["absorbed"], 1e-3)


def test_energy_does_not_give_the_fluence_of_a_clear_tissue(tmp_path):
    scene = clear_volume()
    scene["Domain"]["Media"][1][0] = 0
    assert "fluence unknown" in photon(tmp_path, scene, "--dose", "-O", "e")
    assert np.isnan(table(tmp_path / "out_dose.csv")["max_fluence_J_per_mm2"][0])
    assert len(histogram(tmp_path, 1, "fluence_J_per_mm2")[0]) == 0
    photon(tmp_path, scene, "--dose")
    found = table(tmp_path / "out_dose.csv")["max_fluence_J_per_mm2"][0]
    assert found == pytest.approx(1 / UNIT_MM**2, 1e-4)


def test_an_earlier_dose_is_not_left_beside_a_new_field(tmp_path):
    photon(tmp_path, clear_volume(), "--dose")
    photon(tmp_path, clear_volume())
    assert {"out_dose.csv.prev", "out_dvh.csv.prev"} <= outputs(tmp_path)


@pytest.mark.parametrize("flags", [(), ("-M", "s")])
def test_cells_that_span_tissues_are_refused_before_the_run(tmp_path, flags):
    message = refusal(tmp_path, clear_mesh(), "--dose", "-n", "1e15", *flags)
    assert message.startswith("lightfast: in.json: Session.RayTracer (-M): ")
    assert "may span tissues; use -M s -C 0" in message
