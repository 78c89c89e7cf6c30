"""lightfast.photon, against Beer's law and the command."""

import json
import pickle
import tracemalloc

import command
import lightfast
import numpy as np
import pytest
from command import GATE_S, MUA, SIZE, UNIT_MM, clear_flux, clear_mesh, clear_volume

MEDIA = [[0, 0, 1, 1], [MUA, 0, 1, 1], [MUA, 0, 1, 1]]
LABELS = np.ones(SIZE, "u1")
LABELS[:, :, 2:] = 2


def clear(**changes):
    """The scene of clear_volume, by keywords."""
    options = {"volume": LABELS, "media": MEDIA, "unitinmm": UNIT_MM, "t1": 2 * GATE_S}
    options |= {"source": {"pos": (1.5, 2.5, 0), "dir": np.array([0, 0, 1])}, "dt": GATE_S}
    options |= {"detectors": [[4.5, 0.5, 0, 0.4], [1.5, 2.5, 6, 0.4]], "photons": 1e3}
    return lightfast.photon(**options | {"seed": np.int64(7), "device": "cpu"} | changes)


def test_a_result_has_units_errors_and_detected_photons(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = clear()
    np.testing.assert_allclose(result.field, clear_flux(), rtol=1e-5)
    assert (result.axes, result.unit) == (("x", "y", "z", "gate"), "1/(mm^2 s)")
    through = np.exp(-MUA * UNIT_MM * SIZE[2])
    assert result.absorbed == pytest.approx((1 - through, 0), abs=1e-5)
    assert [each.value for each in result.readings] == pytest.approx([0, through], rel=1e-5)
    assert np.isnan(result.readings[0].error)
    assert np.array_equal(result.detected["detid"], np.full((1000, 1), 2))
    np.testing.assert_allclose(result.detected["ppath"], [[2, 4]] * 1000, rtol=1e-5)
    assert "simulated 1000 photons" in str(result)
    assert (capfd.readouterr(), list(tmp_path.iterdir())) == (("", ""), [])


@pytest.mark.parametrize(
    "volume",
    [
        *(LABELS.astype(dtype) for dtype in ("i2", "u4", "i8", "f2", "f8", ">u2")),
        np.asfortranarray(LABELS),
        np.repeat(LABELS, 2, axis=1)[:, ::2],
        LABELS.tolist(),
        LABELS > 0,
        np.full((*SIZE, 1), MUA),
        np.asfortranarray(np.broadcast_to(np.float32([MUA, 0]), (*SIZE, 2))),
        np.broadcast_to(np.float32([MUA, 0, 1, 1]), (*SIZE, 4)),
    ],
)
def test_any_type_and_order_of_volume(volume):
    np.testing.assert_allclose(clear(volume=volume).field, clear_flux(), rtol=1e-5)


def test_arrays_are_neither_copied_nor_changed():
    volume = np.ones((100, 100, 100), "u1")
    tracemalloc.start()
    result = clear(volume=volume, photons=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < volume.nbytes / 4 < result.field.nbytes
    painted = clear(volume=volume, photons=1, shapes='{"Shapes":[{"ZLayers":[[1,100,2]]}]}')
    assert (painted.report["source"]["label"], volume.max()) == (2, 1)


def test_files_and_dicts_give_the_commands_bytes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = clear_volume()
    scene["Domain"]["Media"][1] = [0.1, 2, 0.5, 1.3]
    command.photon(tmp_path, scene, "-F", "mc2", "--png", "slices.png")
    expected = (tmp_path / "out.mc2").read_bytes()

    result = lightfast.photon(tmp_path / "in.json", device="cpu", session="own", outputformat="mc2")
    assert result.field.tobytes("F") == expected
    assert [path.name for path in result.save()] == ["own.mc2", "own.mch"]
    assert (tmp_path / "own.mch").read_bytes() == (tmp_path / "out.mch").read_bytes()
    assert result.plot().data == (tmp_path / "slices.png").read_bytes()

    changed = {"media": np.array(scene["Domain"]["Media"]), "device": "cpu"}
    (tmp_path / "clear.json").write_text(json.dumps(clear_volume()))
    for job in ("clear.json", {key.lower(): each for key, each in clear_volume().items()}):
        assert lightfast.photon(job, **changed).field.tobytes("F") == expected


def test_a_mesh_counts_its_nodes_from_0():
    mesh = clear_mesh()["Mesh"]
    given = {"volume": None, "nodes": mesh["MeshNode"], "outputtype": "e"}
    given["elements"] = np.array(mesh["MeshElem"], "u1")[:, :4] - 1
    result = clear(**given, labels=[2] * 6, method="elem", basisorder=0)
    assert (result.axes, result.field.shape) == (("element", "gate"), (6, 2))
    assert result.field.sum() == pytest.approx(1 - np.exp(-MUA * UNIT_MM * SIZE[2]), rel=1e-5)
    assert result.report["source"]["label"] == 2
    assert clear(**given, method="elem").axes == ("node", "gate")


def test_keywords_replace_a_key_however_the_job_spells_it():
    mesh = clear_mesh()["Mesh"]
    given = {"nodes": mesh["MeshNode"], "elements": np.array(mesh["MeshElem"])[:, :4] - 1}
    rest = {key: each for key, each in clear_mesh().items() if key != "Mesh"}
    corner = {"MeshNode": 9 * np.eye(4, 3), "MeshElem": [[1, 2, 3, 4]]}
    for other in ({"Mesh": {"MeshFile": "other.msh"}}, {"Shapes": corner}):
        result = lightfast.photon(rest | other, **given, device="cpu")
        assert result.report["domain"]["elements"] == 6

    dotted = {"Optode.Source.Pos": [0.5, 0.5, 0]} | clear_volume()
    result = lightfast.photon(dotted, source={"pos": (1.5, 2.5, 0)}, device="cpu")
    np.testing.assert_allclose(result.field, clear_flux(), rtol=1e-5)

    for job, geometry in ((clear_mesh(), {"volume": LABELS}), (clear_volume(), given)):
        with pytest.raises(ValueError, match="Shapes: gives voxels, but the job has a mesh"):
            lightfast.photon(job, **geometry, device="cpu")
    with pytest.raises(ValueError, match="VolumeFile: gives voxels, but the job has a mesh"):
        lightfast.photon(clear_mesh() | {"Domain.VolumeFile": "head.bin"}, device="cpu")
    with pytest.raises(TypeError, match="source: must be a dict"):
        lightfast.photon(clear_volume(), source=[1, 2, 3], device="cpu")


def test_errors_replay_and_paths():
    first = clear(error_map=True, saveseed=True, debug="M", photons=100)
    assert first.errors.shape == first.field.shape
    np.testing.assert_allclose(first.arrivals["time_s"], 3 / 2.99792458e11, rtol=1e-5)
    assert first.arrivals["detector"].tolist() == [2] * 100
    assert first.trajectories["photon"].tolist() == np.repeat(range(100), 2).tolist()
    np.testing.assert_allclose(first.trajectories["position"][-1], [1.5, 2.5, 6], atol=1e-4)

    again = clear(replay=first, outputtype="jacobian", replaydet=-1)
    assert (again.axes[-2:], again.unit) == (("gate", "detector"), "mm")
    np.testing.assert_allclose(again.field[1, 2, :, 0, 1], UNIT_MM, rtol=1e-5)
    with pytest.raises(ValueError, match="saveseed=True"):
        clear(replay=clear())
    assert clear(savedet=0).detected == {}


def test_arrays_outlive_their_result_and_results_can_be_pickled():
    field = clear().field
    copy = pickle.loads(pickle.dumps(clear()))
    assert np.array_equal(field, copy.field)
    with pytest.raises(RuntimeError, match="pickled"):
        copy.plot()


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"media": [[0, 0, 1, 1], [1, 1, 2, 1], MEDIA[2]]}, ValueError, r"Domain.Media\[1\].g"),
        ({"media": [[0, 0, 1, 1], [np.nan, 1, 0, 1], MEDIA[2]]}, ValueError, "mua"),
        ({"media": object()}, TypeError, "expected text, numbers"),
        ({"volume": LABELS * 9}, ValueError, "label"),
        ({"volume": LABELS + 0.5}, ValueError, "1.5 is not a label"),
        ({"volume": LABELS[0]}, ValueError, "must have 3 or 4 axes"),
        ({"volume": LABELS[:0]}, ValueError, "has no Shapes"),
        ({"source": {"pso": [0, 0, 0]}}, ValueError, 'did you mean "Pos"'),
        ({"nodes": np.eye(3)}, TypeError, "needs both nodes and elements"),
        ({"sed": 1}, ValueError, "did you mean --seed"),
        ({"session": "a\0b"}, ValueError, "null"),
        ({"photons": -1}, ValueError, "--photon"),
        ({"listgpu": 1}, ValueError, "ask for no run"),
        ({"dumpjson": "a.json"}, NotImplementedError, "dumpjson"),
        ({"mediabyte": "svmc"}, NotImplementedError, "split voxels"),
        ({"device": "cuda:99"}, RuntimeError, "device cuda:99"),
        ({"input": "missing.json"}, OSError, "missing.json"),
    ],
)
def test_bad_input_raises_and_prints_nothing(changes, error, message, capfd):
    with pytest.raises(error, match=message):
        clear(**changes)
    assert capfd.readouterr() == ("", "")


def test_why_ranks_a_scenes_placements():
    pins = {"scatters": 1, "crossings": 1, "rounds": 12}
    why = lightfast.why_photon(clear_volume(), device="cpu", threads=1, pin=pins)
    assert why.report["items"] == 1000
    assert [each["knob"] for each in why.report["rankings"]] == ["field"]
