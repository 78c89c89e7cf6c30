"""Seeds, replay, and Jacobians by retracing and from adjoint fields."""

import numpy as np
import pytest
from command import (
    MCH_HEADER,
    MUA,
    SIZE,
    UNIT_MM,
    clear_mesh,
    clear_volume,
    cloudy,
    detected_of,
    field_of,
    photon,
    refusal,
    report_of,
)
from toolchain import skip_if_sanitized

FREQUENCY = 5e9
SECONDS_PER_MM = 1.4 / 299792458000


def modulated(scene):
    scene["Optode"]["Source"]["Frequency"] = FREQUENCY
    return scene


@pytest.mark.parametrize(
    ("form", "saved"), [("jnii", "a_detp.jdat"), ("bnii", "a_detp.jdb"), ("mc2", "a.mch")]
)
@pytest.mark.parametrize("make", [clear_volume, clear_mesh])
def test_a_replay_gives_what_one_command_does(tmp_path, make, form, saved):
    scene, each = cloudy(make()), ("-O", "j", "--replaydet", "-1")
    first = report_of(tmp_path, scene, "-q", "-s", "a", "-F", form, *each)
    photon(tmp_path, scene, *each)
    whole = field_of(tmp_path)
    again = report_of(tmp_path, scene, "-E", saved, "-n", "0", *each)
    assert again["photons"] == again["retraced"] == first["detected"] > 30
    assert np.array_equal(field_of(tmp_path), whole)
    second = report_of(tmp_path, scene, "-E", saved, "--replaydet", "2", "-O", "j")
    assert second["photons"] == first["detectors"][1]["photons"]
    assert field_of(tmp_path).ravel() == pytest.approx(whole[..., 1].ravel(), rel=1e-4, abs=1e-7)


def test_a_replay_may_darken_a_part_of_the_source_pattern(tmp_path):
    scene = clear_volume()
    scene["Optode"]["Detector"] = [{"Pos": [2, 2, 6], "R": 3}]
    source = scene["Optode"]["Source"]
    source |= {"Type": "pattern", "Pos": [0, 0, 0], "Param1": [4, 0, 0, 2], "Param2": [0, 4, 0, 1]}
    source["Pattern"] = {"Nx": 2, "Ny": 1, "Data": [1, 1]}
    photon(tmp_path, scene, "-q", "-s", "a")
    source["Pattern"]["Data"] = [0, 1]
    photon(tmp_path, scene, "-E", "a_detp.jdat", "-O", "j")
    paths = field_of(tmp_path)
    assert [paths[:2].sum(), paths[2:].sum()] == pytest.approx([0, SIZE[2] * UNIT_MM], rel=1e-4)


@pytest.mark.parametrize(("form", "saved"), [("jnii", "a_detp.jdat"), ("mc2", "a.mch")])
def test_a_replay_keeps_each_photon_to_its_own_source(tmp_path, form, saved):
    scene = cloudy(clear_volume())
    alone = report_of(tmp_path, scene, "-q", "-s", "b")
    scene["Optode"]["Source"]["Pos"] = [[1.5, 2.5, 0], [2, 2, 0]]
    assert "came from 1 source(s), but this run has 2" in refusal(
        tmp_path, scene, "-E", "b_detp.jdat"
    )
    photon(tmp_path, scene, "-q", "-s", "a", "-F", form)
    photon(tmp_path, scene, "-E", saved, "-O", "j", "--srcid", "-1")
    both = field_of(tmp_path)
    second = report_of(tmp_path, scene, "-E", saved, "-O", "j", "--srcid", "2")
    assert second["photons"] == second["detected"]
    assert field_of(tmp_path) == pytest.approx(both[..., 1], rel=1e-3, abs=1e-6)
    assert "of the replayed photons" in second["notes"][0]
    assert not alone["notes"]


def test_a_saved_replay_of_one_detector_on_a_mesh_runs(tmp_path):
    scene, flags = cloudy(clear_mesh()), ("-E", "a_detp.jdat", "-O", "l", "-P", "2")
    photon(tmp_path, scene, "-q", "-s", "a")
    photon(tmp_path, scene, *flags)
    direct = field_of(tmp_path)
    photon(tmp_path, photon(tmp_path, scene, *flags, "--dumpjson"))
    assert np.array_equal(field_of(tmp_path), direct)


def test_late_gates_hold_the_mean_of_their_own_photons(tmp_path):
    scene = cloudy(clear_volume())
    scene["Forward"] = {"T0": 2e-11, "T1": 2e-10}
    report = report_of(tmp_path, scene, "-O", "j")
    path = UNIT_MM * detected_of(tmp_path)["ppath"].sum(axis=1)
    late = path[SECONDS_PER_MM * path > 2e-11]
    assert report["retraced"] == late.size < report["detected"]
    mean = np.average(late, weights=np.exp(-MUA * late))
    assert field_of(tmp_path).sum() == pytest.approx(mean, rel=1e-3)
    assert "before T0" in report["notes"][0]
    assert "Forward.T0: must be 0 for adjoint" in refusal(tmp_path, scene, "-O", "a")


@pytest.mark.parametrize("kind", ["j", "p", "m", "b", "t", "rfmua", "s"])
def test_each_type_sums_to_its_mean_over_the_detected_photons(tmp_path, kind):
    photon(tmp_path, modulated(cloudy(clear_volume())), "-O", kind, "-w", "SPM", "--png", "p.png")
    found = {key: rows.sum(axis=1) for key, rows in detected_of(tmp_path).items()}
    path, count = UNIT_MM * found["ppath"].astype(float), found["nscat"]
    time = SECONDS_PER_MM * path
    turn = np.exp(2j * np.pi * FREQUENCY * time)
    each = {"j": path, "p": count, "m": found["mom"], "b": path * time, "t": count * time}
    each |= {"rfmua": -path * turn, "s": count * turn}
    parts = field_of(tmp_path).sum(axis=(0, 1, 2, 3, 4), dtype=float)
    total = parts @ [1, 1j] if parts.ndim else parts
    assert total == pytest.approx(
        np.average(each[kind], weights=np.exp(-MUA * path)), rel=1e-3, abs=0
    )


def test_l_is_the_path_length_in_voxels_and_the_jacobian_on_a_mesh(tmp_path):
    photon(tmp_path, clear_volume(), "-O", "l")
    assert field_of(tmp_path).sum() == pytest.approx(
        -np.expm1(-3 * MUA) / (MUA * UNIT_MM), rel=0.06
    )
    photon(tmp_path, clear_mesh(), "-O", "L", "-F", "jnii")
    assert field_of(tmp_path).sum() == pytest.approx(3, rel=1e-3)


def test_blocks_add_up_and_damage_is_named(tmp_path):
    scene = cloudy(clear_volume())
    detected = report_of(tmp_path, scene, "-q", "-s", "a", "-F", "mc2")["detected"]
    block = (tmp_path / "a.mch").read_bytes()
    header = np.frombuffer(block, MCH_HEADER, 1)[0]
    assert len(block) == 64 + detected * (4 * header["columns"] + 16)
    (tmp_path / "b.mch").write_bytes(2 * block)
    assert report_of(tmp_path, scene, "-E", "b.mch")["detected"] == 2 * detected
    assert "would destroy the input" in refusal(
        tmp_path, scene, "-E", "a.mch", "-s", "a", "-F", "mc2"
    )
    assert (tmp_path / "a.mch").read_bytes() == block

    photon(tmp_path, scene, "-q", "-s", "a", "-F", "bnii")
    photon(tmp_path, scene, "-s", "bare")
    for name, content, cause in [
        ("b.mch", block[:-1], "b.mch: is cut short"),
        ("b.mch", block[:-16] + bytes(range(16)), "(-E): the seed of photon"),
        ("b.mch", b"", "does not start with MCXH"),
        ("b.jdb", (tmp_path / "a_detp.jdb").read_bytes()[:-99], "b.jdb: is cut short"),
        ("b.jdt", (tmp_path / "bare_detp.jdat").read_bytes(), "holds no seeds; save them with -q"),
        ("b.txt", b"", "must be a whole number, or a .mch"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert cause in refusal(tmp_path, scene, "-E", name)


def wide_field():
    """The clear mesh under a wide-field detector, lit over x < 4 and y < 4."""
    scene = clear_mesh()
    mesh = scene["Mesh"]
    mesh["MeshNode"] += [[x, y, 7] for x, y, _ in mesh["MeshNode"][4:]]
    mesh["MeshElem"] += [[node + 4 for node in row[:4]] + [-2] for row in mesh["MeshElem"]]
    scene["Optode"] = {
        "Source": {"Type": "planar", "Pos": [0, 0, 0], "Dir": [0, 0, 1]},
        "Detector": [[0, 0, 7, 0]],
        "DetParam1": [8, 0, 0, 4],
        "DetParam2": [0, 4, 0, 2],
        "DetPattern": [0, 1, 0, 0, 0, 0, 0, 0],
    }
    scene["Optode"]["Source"] |= {"Param1": [4, 0, 0], "Param2": [0, 4, 0]}
    return scene


def test_a_wide_field_detector_has_an_image_and_a_pattern(tmp_path):
    summary = photon(tmp_path, wide_field(), "-x", "2", "-F", "jnii", "-q", "-s", "a")
    assert "wide field      1000 photons" in summary
    found = detected_of(tmp_path, "a")
    assert set(found["detid"].flat) <= set(range(7, 13))
    counts, *_ = np.histogram2d(*found["p"].T[:2], bins=(4, 2), range=((0, 8), (0, 4)))
    image = np.fromfile(tmp_path / "a.img", "<f4").reshape((4, 2, 2), order="F")
    assert image[..., 0] == pytest.approx(counts * np.exp(-3 * MUA), rel=1e-4)

    photon(tmp_path, wide_field(), "-E", "a_detp.jdat", "-O", "l", "-F", "jnii")
    field = field_of(tmp_path)  # The path through the air does not count.
    assert (field[2:4, :2].sum(), field.sum()) == pytest.approx((3, 3), rel=1e-3)


def test_a_detector_pattern_leaves_the_readings_and_the_target_alone(tmp_path):
    scene, flags = wide_field(), ("-d", "1", "-n", "1e5", "--target-error", "10%")
    scene["Domain"]["Media"][1] = [MUA, 2, 0.5, 1]
    plain = report_of(tmp_path, scene, *flags)
    patterned = report_of(tmp_path, scene, *flags, "-O", "l")
    assert plain["target"]["met"]
    for key in ("photons", "detected", "energy", "detectors", "target"):
        assert patterned[key] == plain[key]


def test_an_image_of_shared_patterns_is_refused(tmp_path):
    scene = wide_field()
    scene["Optode"]["Source"] |= {"Type": "pattern", "Param1": [4, 0, 0, 1], "Param2": [0, 4, 0, 1]}
    scene["Optode"]["Source"] |= {"SrcNum": 2, "Pattern": {"Nx": 1, "Ny": 1, "Data": [1, 2]}}
    assert "one image cannot hold shared patterns" in refusal(tmp_path, scene, "-x", "2")


def fluences(folder, scene, *flags):
    """Of the source and the two detectors."""
    scene["Forward"]["Dt"] = scene["Forward"]["T1"]
    photon(folder, scene, "-O", "f", "--srcid", "-2", *flags)
    return field_of(folder).squeeze().astype(float)


@pytest.mark.parametrize("rf", [False, True])
def test_adjoint_types_are_products_of_the_forward_fields(tmp_path, rf):
    scene = cloudy(clear_volume())
    scene["Optode"]["Source"]["Frequency"] = rf * FREQUENCY

    def joined(field):
        parts = field.reshape(*SIZE, 1 + rf, -1)
        return np.tensordot(parts, [1, 1j][: 1 + rf], (3, 0))

    def assert_close(name, expected):
        found = joined(field_of(tmp_path, name))
        np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-5 * abs(expected).max())

    light = joined(fluences(tmp_path, scene))
    slopes = np.array(np.gradient(light, UNIT_MM, axis=(0, 1, 2), edge_order=2))
    by_d = -(UNIT_MM**3) * (slopes[..., :1] * slopes[..., 1:]).sum(axis=0)
    scene["Optode"]["Source"]["Weight"] = 4
    photon(tmp_path, scene, "-O", "w", "--png", "p.png")
    assert_close("out", -(UNIT_MM**3) * light[..., :1] * light[..., 1:])
    assert_close("out_jd", by_d)
    photon(tmp_path, scene, "-O", "q")
    assert_close("out_jmusp", by_d / (3 * 0.5**2 * 4**2))
    photon(tmp_path, scene, "-O", "u")
    assert_close("out", by_d / (3 * 0.5 * 4**2))


def test_adjoint_types_match_finite_differences_where_light_diffuses(tmp_path):
    """Mirrors make a column a slab of 12 mm, whose middle half is changed.

    A detector's beam stands for a point one transport length deep, where the fluence is read.
    Over seeds the ratios are 0.95 +- 0.006 and 0.98 +- 0.035: diffusion theory is that good.
    """
    skip_if_sanitized("it needs many photons, and other tests run the same code")
    mua, mus, g = 0.01, 2, 0.5
    scene = clear_volume()
    scene["Session"] |= {"Photons": 150000, "BCFlags": "mm_mm_", "DoPartialPath": 0}
    scene["Forward"] = {"T0": 0, "T1": 5e-9, "Dt": 5e-9}
    scene["Domain"] |= {"Dim": [8, 8, 24], "Media": [[0, 0, 1, 1]] + [[mua, mus, g, 1]] * 2}
    scene["Shapes"] = [{"ZLayers": [[1, 24, 1], [7, 18, 2]]}]
    scene["Optode"]["Source"] |= {"Type": "planar", "Pos": [0, 0, 0]}
    scene["Optode"]["Source"] |= {"Param1": [8, 0, 0], "Param2": [0, 8, 0]}
    scene["Optode"]["Detector"] = [{"Pos": [4, 4, 24], "R": 4, "Dir": [0, 0, -1]}]
    photon(tmp_path, scene, "-O", "q")
    by_mua, by_musp = (field_of(tmp_path, name)[:, :, 6:18].sum() for name in ("out", "out_jmusp"))

    def reading(mua, mus):
        scene["Domain"]["Media"][2] = [mua, mus, g, 1]
        photon(tmp_path, scene, "-O", "f")
        return field_of(tmp_path)[:, :, 21:23].mean()

    assert by_mua == pytest.approx((reading(1.5 * mua, mus) - reading(0.5 * mua, mus)) / mua, 0.08)
    change = reading(mua, 1.25 * mus) - reading(mua, 0.75 * mus)
    assert -by_musp == pytest.approx(change / (0.5 * mus * (1 - g)), 0.15)


def test_a_table_of_cosines_gives_the_adjoint_its_g(tmp_path):
    scene = cloudy(clear_volume())
    scene["Domain"]["InverseCDF"] = [0.6, 0.8, 0.9]
    g = np.mean([-0.2, 0.7, 0.85, 0.95])
    photon(tmp_path, scene, "-O", "d")
    by_d = field_of(tmp_path)
    photon(tmp_path, scene, "-O", "v")
    assert field_of(tmp_path) == pytest.approx(by_d / (3 * (1 - g) ** 2 * 4**2), rel=1e-4)


def test_an_adjoint_target_is_of_the_true_sources_alone(tmp_path):
    scene = cloudy(clear_volume())
    scene["Optode"]["Detector"][1] = {"Pos": [1.5, 2.5, 0], "R": 0.5, "Dir": [0, 0, 1]}
    report = report_of(tmp_path, scene, "-O", "a", "-n", "1e6", "--target-error", "5%")
    own, others = report["detectors"][:2], report["detectors"][2:]
    assert report["target"]["reached"] == pytest.approx(max(r["error"] / r["weight"] for r in own))
    assert max(r["error"] / r["weight"] for r in others) > 0.05
    assert ["target_met" in r for r in own + others] == [True] * 2 + [False] * 4


def test_a_detector_that_faces_away_is_named(tmp_path):
    scene = cloudy(clear_volume())
    scene["Optode"]["Detector"][0] |= {"Dir": [0, 0, -1], "NA": 0.5}
    assert "no photons: its Dir must point into the tissue" in photon(tmp_path, scene)
    scene["Optode"]["Detector"][0]["Pos"][2] = -0.1
    assert "from source 2 on, they are the detectors" in refusal(tmp_path, scene, "-O", "a")


def test_a_mesh_without_a_field_still_has_its_normalizer(tmp_path):
    scene = cloudy(clear_mesh())
    scene["Optode"]["Source"]["Pos"] = [[1.5, 2.5, 0], [2, 2, 0]]
    found = [report_of(tmp_path, scene, "-S", save)["output"]["normalizer"] for save in "01"]
    assert found[0] == pytest.approx(found[1], rel=1e-5)


def test_adjoint_types_on_elements_and_nodes(tmp_path):
    scene, volume = cloudy(clear_mesh()), np.prod(SIZE) * UNIT_MM**3 / 6
    light = fluences(tmp_path, scene, "-M", "s", "-C", "0")
    photon(tmp_path, scene, "-O", "a", "-M", "s", "-C", "0")
    assert field_of(tmp_path)[:, 0] == pytest.approx(
        -volume * light[:, :1] * light[:, 1:], rel=1e-4
    )
    assert "a gradient needs" in refusal(tmp_path, scene, "-O", "d", "-M", "s", "-C", "0")

    light, by_mua, by_d = (
        fluences(tmp_path, scene, "-M", "s"),
        np.zeros((8, 2)),
        np.zeros((8, 2)),
    )
    overlaps = (1 + np.eye(4)) / 20
    for corners in np.array(scene["Mesh"]["MeshElem"])[:, :4] - 1:
        points, values = UNIT_MM * np.array(scene["Mesh"]["MeshNode"])[corners], light[corners]
        slopes = np.linalg.solve(points[1:] - points[0], values[1:] - values[0])
        by_mua[corners] -= volume / 4 * values[:, 0] @ overlaps @ values[:, 1:]
        by_d[corners] -= volume / 4 * slopes[:, 0] @ slopes[:, 1:]
    photon(tmp_path, scene, "-O", "w", "-M", "s")
    assert field_of(tmp_path)[:, 0] == pytest.approx(by_mua, rel=1e-3)
    assert field_of(tmp_path, "out_jd")[:, 0] == pytest.approx(by_d, rel=1e-3)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-O a", "Optode.Detector[0]: adjoint output needs its Dir"),
        ("-O a -U 0", "adjoint output has no raw sums"),
        ("-O j --error-map", "--error-map: does not apply"),
        ("-O j --dose", "--dose: does not apply"),
        ("-O j -Y 3", "(-Y): there is no detector 3"),
        ('-O j -j {"Optode":{"Detector":null}}', "Optode.Detector: there are none"),
    ],
)
def test_what_a_jacobian_lacks_is_named(tmp_path, flags, cause):
    assert cause in refusal(tmp_path, clear_volume(), *flags.split())
