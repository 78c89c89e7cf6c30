"""Several sources, shared patterns, tables of angles, RF, and voxels that are not cubes."""

import jdata
import meshio
import nibabel
import numpy as np
import pytest
from command import (
    GATE_S,
    MUA,
    SIZE,
    UNIT_MM,
    clear_energy,
    clear_mesh,
    clear_volume,
    detected_of,
    field_of,
    outputs,
    photon,
    read_mch,
    refusal,
    report_of,
)

BEAM = clear_energy()[1, 2, :, 0]
TRANSMITTED = 1 - BEAM.sum()
LIGHT_MM_PER_S = 299792458000


def near(expected):
    return pytest.approx(expected, rel=1e-3, abs=1e-6)


def two_pencils(scene):
    """The second has three times the weight, and a detector of its own."""
    scene["Optode"]["Source"]["Pos"] = [[1.5, 2.5, 0, 1], [3.5, 0.5, 0, 3]]
    scene["Optode"]["Detector"][0]["Pos"] = [3.5, 0.5, 6]
    scene["Session"]["OutputType"] = "e"
    return scene


def two_patterns(scene):
    """Over the voxels (0 and 1, 2, :). The first lights one of them, and the second both."""
    scene["Optode"]["Source"] |= {
        "Type": "pattern",
        "Pos": [0, 2, 0],
        "Param1": [2, 0, 0, 2],
        "Param2": [0, 1, 0, 1],
        "SrcNum": 2,
        "Pattern": {"Nx": 2, "Ny": 1, "Data": [0, 1, 5, 1]},
    }
    scene["Optode"]["Detector"][1]["R"] = 3
    scene["Session"]["OutputType"] = "e"
    return scene


@pytest.mark.parametrize(
    ("choice", "shares"),
    [("0", [[0.25, 0.75]]), ("-1", [[0.5, 0], [0, 1.5]]), ("2", [[0, 1]])],
)
@pytest.mark.parametrize("make", [clear_volume, clear_mesh])
def test_sources_are_summed_kept_apart_or_picked(tmp_path, make, choice, shares):
    summary = photon(tmp_path, two_pencils(make()), "--srcid", choice, "-F", "jnii")
    field = field_of(tmp_path)[: SIZE[0], : SIZE[1], : SIZE[2]]  # A mesh's grid has more planes.
    for layer, (first, second) in zip(
        np.moveaxis(field.reshape(*SIZE, 2, -1), 4, 0), shares, strict=True
    ):
        assert layer[1, 2, :, 0] == near(first * BEAM)
        assert layer[3, 0, :, 0] == near(second * BEAM)
    if make is clear_volume:
        assert field.shape == (*SIZE, 2, 1) + (2,) * (len(shares) > 1)
        own_line = "source #2 total simulated energy: 1500.00\tabsorbed: 45.1"
        assert (own_line in summary) == (choice == "-1")


def test_a_column_of_parameters_is_read_only_if_it_has_one_meaning(tmp_path):
    def disks(count, param1):
        scene = clear_volume()
        places = [[1.5, 2.5, 0]] * count
        scene["Optode"]["Source"] |= {"Type": "disk", "Pos": places, "Param1": param1}
        return scene

    def field(count, param1):
        photon(tmp_path, disks(count, param1), "--srcid", "-1")
        return field_of(tmp_path)

    radii = [[1.4], [0.3], [1], [0.5], [0.8]]
    assert np.array_equal(field(5, radii), field(5, [[*row, 0] for row in radii]))
    assert np.array_equal(field(2, [[1.4], [0.3], [0], [0]]), field(2, [1.4, 0.3]))
    for count in (2, 4):
        assert "Param1: a column" in refusal(tmp_path, disks(count, radii[:count]))


def test_detected_photons_and_readings_name_their_source(tmp_path):
    report = report_of(tmp_path, two_pencils(clear_volume()), "--srcid", "-1")
    found = detected_of(tmp_path)
    assert set(zip(found["detid"].flat, found["srcid"].flat, strict=True)) == {(2, 1), (1, 2)}
    readings = [(r["source"], r["id"], r["support"], r["weight"]) for r in report["detectors"]]
    lit = ("enough", near(TRANSMITTED))
    assert readings == [(1, 1, "none", 0), (1, 2, *lit), (2, 1, *lit), (2, 2, "none", 0)]
    photon(tmp_path, two_pencils(clear_volume()), "-F", "mc2")
    header, rows = read_mch(tmp_path / "out.mch")
    assert (header["sources"], set(rows[:, 0])) == (2, {65536 + 2, 2 * 65536 + 1})


def test_a_mesh_keeps_its_sources_apart_in_every_format(tmp_path):
    scene, flags = two_pencils(clear_mesh()), ("-M", "s", "-C", "0", "--srcid", "-1")
    photon(tmp_path, scene, *flags, "-F", "jnii")
    field = field_of(tmp_path)
    assert field.sum(axis=(0, 1)) == near(np.array([0.5, 1.5]) * BEAM.sum())
    photon(tmp_path, scene, *flags)
    index, source, value = np.loadtxt(tmp_path / "out.dat").T
    assert (list(index), list(source)) == ([1, 2, 3, 4, 5, 6] * 4, [1] * 12 + [2] * 12)
    assert value == near(field.ravel("F"))
    photon(tmp_path, scene, *flags, "-F", "vtk")
    assert meshio.read(tmp_path / "out.vtu").cell_data["energy_s2_1"][0] == near(field[:, 0, 1])


def test_each_format_declares_where_the_shared_patterns_lie(tmp_path):
    scene = two_patterns(clear_volume())
    photon(tmp_path, scene, "-w", "DW", "--png", "p.png")
    field = field_of(tmp_path)
    assert field.shape == (2, *SIZE, 2)
    assert field[0, :2, 2, :, 0] == near(np.array([0 * BEAM, BEAM]))
    assert field[1, :2, 2, :, 0].sum(axis=0) == near(BEAM)
    assert field[1, 0].sum() > 0.4 * BEAM.sum()
    assert set(detected_of(tmp_path)["w0"].flat) == {0, 1}
    photon(tmp_path, scene, "-w", "DW", "-F", "mc2")
    assert np.array_equal(np.fromfile(tmp_path / "out.mc2", "<f4"), field.ravel("F"))
    header, rows = read_mch(tmp_path / "out.mch")
    assert (header["patterns"], set(rows[:, 1].view("<u4"))) == (2, {0, 1})
    photon(tmp_path, scene, "-F", "nii")
    image = nibabel.load(tmp_path / "out.nii").get_fdata()
    assert np.array_equal(image, np.concatenate(field, axis=3))


def test_mmc_indexes_shared_patterns_first(tmp_path):
    scene = two_patterns(clear_mesh())
    scene["Optode"]["Source"] |= {"Param2": [0, 1, 0, 2], "SrcNum": None}
    scene["Optode"]["Source"]["Pattern"] = [[[0, 0], [1, 1]], [[1, 1], [0, 0]]]
    photon(tmp_path, scene, "-F", "jnii")
    by_x = field_of(tmp_path).sum(axis=(2, 3, 4))[:, :2]
    assert by_x == near(BEAM.sum() * np.array([[0, 1], [1, 0]]))


def test_tables_give_the_angles_of_launch_and_of_scattering(tmp_path):
    scene = clear_volume()
    scene["Optode"]["Source"] |= {"Dir": [0, 0, 1, 1], "AngleInverseCDF": [0.02, 0.05]}
    scene["Optode"]["Detector"][1]["R"] = 3
    photon(tmp_path, scene, "-w", "V")
    angles = np.arccos(detected_of(tmp_path)["v"][:, 2]) / np.pi
    assert np.unique(angles.round(3)) == near([0.02, 0.05])

    scene = clear_volume()
    scene["Domain"]["Media"][1][1:3] = 1, 0
    scene["Domain"]["InverseCDF"] = [0.9] * 9999
    scene["Optode"]["Detector"][1]["R"] = 9
    photon(tmp_path, scene, "-w", "SM")
    found = detected_of(tmp_path)
    assert found["mom"].sum() / found["nscat"].sum() == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize("make", [clear_volume, clear_mesh])
def test_modulated_light_lags_by_its_time_of_flight(tmp_path, make):
    scene, frequency = make(), 2e10
    scene["Optode"]["Source"]["Frequency"] = frequency
    flags = ("-O", "r", "-F", "jnii", "-d", "1", "--png", "p.png")
    reading = report_of(tmp_path, scene, *flags)["detectors"][1]
    per_mm = 2 * np.pi * frequency / LIGHT_MM_PER_S
    assert (reading["amplitude"], reading["phase_lag_rad"]) == near((TRANSMITTED, 3 * per_mm))
    field = field_of(tmp_path)[1, 2, :6, 0].reshape(6, 2) @ [1, 1j]
    decay = MUA + 1j * per_mm
    expected = -np.diff(np.exp(-decay * UNIT_MM * np.arange(7))) / (decay * UNIT_MM**3 * GATE_S)
    assert field == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize("from_header", [False, True])
def test_positions_stay_in_voxels_that_are_not_cubes(tmp_path, from_header):
    scene, edges = clear_volume(), [1, 0.5, 2]
    del scene["Domain"]["LengthUnit"]
    if from_header:
        nibabel.Nifti1Image(np.ones(SIZE, "u1"), np.diag([*edges, 1])).to_filename(
            tmp_path / "v.nii"
        )
        scene["Domain"]["VolumeFile"] = "v.nii"
        del scene["Shapes"]
    else:
        scene["Domain"]["Step"] = edges
    report = report_of(tmp_path, scene, "-O", "f", "-x", "--dose")
    absorbed = -np.diff(np.exp(-MUA * 2 * np.arange(7)))
    assert field_of(tmp_path)[1, 2, :, 0, 0] == near(absorbed / MUA)
    assert jdata.load(str(tmp_path / "out.jnii"))["NIFTIHeader"]["VoxelSize"][:3] == edges
    found = detected_of(tmp_path)
    assert (found["p"][0], found["ppath"][0].sum()) == (near([1.5, 2.5, 6]), near(12 / 0.5))
    assert sum(tissue["volume_mm3"] for tissue in report["dose"]["tissues"]) == near(120)


def test_trajectories_follow_the_photons(tmp_path):
    summary = photon(tmp_path, clear_volume(), "-n", "3", "-D", "T")
    assert outputs(tmp_path) == {"out_traj.jdat"}
    paths = jdata.loadjson(str(tmp_path / "out_traj.jdat"))["MCXData"]["Trajectory"]
    assert f"saved trajectory positions: {len(paths['p'])}," in summary
    last = paths["photonid"][:, 0] == 3
    assert paths["p"][last][[0, -1]] == pytest.approx(
        np.array([[1.5, 2.5, 0], [1.5, 2.5, 6]]), abs=1e-3
    )
    assert paths["w0"][last][[0, -1], 0] == near([1, TRANSMITTED])

    photon(tmp_path, clear_mesh(), "-D", "M", "--maxjumpdebug", "20")
    header, rows = read_mch(tmp_path / "out.mct")
    assert 10 < header["saved"] <= 20
    assert rows[-1, 1:5] == near([1.5, 2.5, 6, TRANSMITTED])
    assert set(rows[:, 5].view("<u4")) <= {1, 2, 3, 4, 5, 6}


def test_a_mesh_prints_each_flight_and_each_exit(tmp_path):
    scene = clear_mesh()
    *lines, last = photon(tmp_path, scene, "-n", "3", "-D", "AE").splitlines()
    assert last == "traced 3 of 3 photons"
    assert [line[0] for line in lines] == ["A", "E"] * 3
    flight, leaving = (np.array(line.split()[1:], float) for line in lines[:2])
    assert flight[[0, 1, 2, 3, 5]] == pytest.approx([1.5, 2.5, 0, 1, 6], abs=1e-3)
    assert leaving[:7] == pytest.approx([1.5, 2.5, 6, 0, 0, 1, TRANSMITTED], abs=1e-3)
    assert outputs(tmp_path) == {"out.dat"}

    scene["Forward"] = {"T0": 0, "T1": 5e-12, "Dt": 5e-12}
    assert photon(tmp_path, scene, "-n", "3", "-D", "E", "-l") == last + "\n"
    assert "timed out" in (tmp_path / "out.log").read_text()


def test_a_mesh_gives_the_light_that_leaves_by_each_face(tmp_path):
    scene = clear_mesh()
    photon(tmp_path, scene, "-X", "-S", "0")
    assert outputs(tmp_path) == {"out_dref.dat", "out_faces.dat"}
    light = np.loadtxt(tmp_path / "out_dref.dat")[:, 1].reshape(2, 12)
    corners = np.loadtxt(tmp_path / "out_faces.dat", int)[light[0].argmax(), 1:4]
    assert (light.max(), light.sum()) == near((TRANSMITTED, TRANSMITTED))
    assert sorted(corners) == [5, 7, 8]


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ({}, "--srcid 3", "--srcid: is 3, but Optode.Source.Pos has 2 rows"),
        ({"Dir": [[0, 0, 1]] * 3}, "", "Optode.Source.Dir: has 3 rows, but Pos has 2"),
        ({"Dir": [[0, 0, 1], [0, 0, 0]]}, "", "Dir: (0, 0, 0) points nowhere (source 2)"),
        ({"Pos": [[1, 1, 0]] * 256}, "-F mc2", "cannot number 256 sources"),
        ({"SrcNum": 2}, "", "only patterns can share"),
        ({"AngleInverseCDF": [0.5, 0.2]}, "", "AngleInverseCDF: the values must rise"),
        ({}, "--srcid -1 --dose", "(--dose): needs one field"),
        ({"Frequency": 1e8}, "-O f --dose", "a steady source"),
        ({}, "-O r", "RF output needs"),
    ],
)
def test_what_cannot_go_together_is_refused(tmp_path, source, flags, cause):
    scene = two_pencils(clear_volume())
    scene["Optode"]["Source"] |= source
    assert cause in refusal(tmp_path, scene, *flags.split())
    assert not outputs(tmp_path)


def test_a_step_that_loses_to_the_unit_is_noted(tmp_path):
    scene = clear_volume()
    for step, notes in [(1, []), (2, ["LengthUnit 0.5 beats Domain.Step 2"])]:
        scene["Domain"]["Step"] = [step] * 3
        assert report_of(tmp_path, scene)["notes"] == notes
