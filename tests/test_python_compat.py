"""lightfast.pmcx and lightfast.pmmc: their keys, and the shapes and types of their results."""

import importlib
import sys

import numpy as np
import pytest
from command import GATE_S, MUA, SIZE, UNIT_MM, clear_energy, clear_flux, clear_mesh
from lightfast import pmcx, pmmc

THROUGH = np.exp(-MUA * UNIT_MM * SIZE[2])
COMMON = {"nphoton": 1e3, "tstart": 0, "tend": 2 * GATE_S, "tstep": GATE_S, "unitinmm": UNIT_MM}
COMMON |= {"prop": [[0, 0, 1, 1], np.array([MUA, 0, 1, 1])], "srcdir": [0, 0, 1]}
COMMON |= {"srcpos": [1.5, 2.5, 0], "detpos": [[4.5, 0.5, 0, 0.4], [1.5, 2.5, 6, 0.4]]}
COMMON |= {"gpuid": 1, "autopilot": 1}
VOXELS = COMMON | {"vol": np.ones(SIZE, "u1"), "issrcfrom0": 1}
ELEMENTS = np.array(clear_mesh()["Mesh"]["MeshElem"])
MESH = COMMON | {"node": clear_mesh()["Mesh"]["MeshNode"], "e0": 1}
MESH |= {"elem": ELEMENTS[:, :4], "elemprop": ELEMENTS[:, 4]}
TURBID = {"prop": [[0, 0, 1, 1], [0.01, 2, 0, 1]], "detpos": [[1.5, 2.5, 0, 2]]}


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("LIGHTFAST_DEVICE", "cpu")


def layout(array):
    assert array.flags.f_contiguous
    return array.shape, array.dtype.name


def test_pmcx_gives_flux_photons_and_stat(capfd):
    result = pmcx.run(VOXELS)
    assert set(result) == {"flux", "detp", "stat"}
    assert layout(result["flux"]) == ((*SIZE, 2), "float32")
    np.testing.assert_allclose(result["flux"], clear_flux(), rtol=1e-5)
    assert layout(result["detp"]) == ((2, 1000), "float32")
    np.testing.assert_allclose(result["detp"].T, [[2, 6]] * 1000, rtol=1e-5)
    stat = {"nphoton": 1000, "energytot": 1000, "energyabs": 1000 * (1 - THROUGH)}
    stat |= {"normalizer": 1 / (1000 * UNIT_MM**2 * GATE_S), "unitinmm": UNIT_MM}
    assert {key: result["stat"][key] for key in stat} == pytest.approx(stat, rel=1e-5)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"outputtype": "flux"}, clear_flux()),
        ({"outputtype": "Flux"}, clear_flux()),
        ({"outputtype": "fluence", "cuda": False, "detpos": []}, clear_flux() * GATE_S),
        ({"outputtype": "energy", "tstep": 0}, clear_energy()[..., :1]),
        ({"issrcfrom0": None, "srcpos": np.array([[2.5, 3.5, 1]])}, clear_flux()),
        ({"vol": np.ones(SIZE, "f4", order="F")}, clear_flux()),
        ({"vol": np.float32([np.full(SIZE, MUA), np.zeros(SIZE)])}, clear_flux()),
        ({"vol": np.zeros(SIZE), "shapes": '{"Shapes":[{"ZLayers":[[1,6,1]]}]}'}, clear_flux()),
    ],
)
def test_keys_have_pmcxs_meanings(changes, expected):
    np.testing.assert_allclose(pmcx.run(**VOXELS | changes)["flux"], expected, rtol=1e-5)


def test_a_patterns_first_axis_lies_along_its_first_side():
    pattern = np.zeros(SIZE[:2])
    pattern[1, 2] = 1
    source = {"srcpos": [0, 0, 0], "srcparam1": [5, 0, 0, 5], "srcparam2": [0, 4, 0, 4]}
    source |= {"srctype": "pattern", "srcpattern": pattern}
    np.testing.assert_allclose(pmcx.run(VOXELS | source)["flux"], clear_flux(), rtol=1e-4)
    assert np.argwhere(pmmc.run(MESH | source)["flux"][:, :, 0, 0]).tolist() == [[1, 2]]


def test_reflectance_moves_to_dref_and_the_mask_can_be_dumped():
    volume = np.pad(VOXELS["vol"], ((0, 0), (0, 0), (0, 1)))
    result = pmcx.run(VOXELS, vol=volume, issaveref=1, outputtype="energy")
    assert layout(result["dref"]) == layout(result["flux"])
    assert result["dref"][1, 2, 6, 0] == result["dref"].sum() == pytest.approx(THROUGH, rel=1e-5)
    np.testing.assert_allclose(result["flux"][:, :, :6], clear_energy(), rtol=1e-5)
    assert not result["flux"][:, :, 6].any()
    dumped = pmcx.run(VOXELS, vol=volume, dumpmask=1, detpos=None)
    assert set(dumped) == {"vol", "flux", "stat"}
    assert np.array_equal(dumped["vol"], volume)


def test_a_mask_marks_the_detectors_and_its_job_is_read_once():
    with pytest.warns(UserWarning, match="unknown key") as heard:
        result = pmcx.run(VOXELS, dumpmask=True, stranger=1)
    assert len(heard) == 1
    assert np.argwhere(result["vol"] >> 31).tolist() == [[1, 2, 5], [4, 0, 0]]
    np.testing.assert_allclose(result["flux"], clear_flux(), rtol=1e-5)


def test_mcxlab_names_the_columns_and_the_seed_is_fixed():
    cfg = VOXELS | TURBID | {"savedetflag": "dspxvw"}
    detp, raw = pmcx.mcxlab(cfg)["detp"], pmcx.run(cfg)["detp"]
    assert detp["data"].tobytes() == raw.tobytes()
    count = raw.shape[1]
    assert (detp["detid"].shape, detp["p"].shape, detp["w0"].shape) == (
        (count,),
        (count, 3),
        (count, 1),
    )
    assert np.array_equal(detp["nscat"][:, 0], raw[1].view("u4"))
    assert 1 <= detp["nscat"].min() < detp["nscat"].max() < 1000
    np.testing.assert_allclose(detp["prop"], TURBID["prop"])
    assert detp["unitinmm"] == UNIT_MM
    assert pmcx.run(cfg, seed=2)["detp"].tobytes() != raw.tobytes()


def test_replay_takes_the_seeds_of_an_earlier_run():
    cfg = VOXELS | TURBID | {"detpos": [[1.5, 2.5, 0, 1], [3, 2, 0, 1]]}
    first = pmcx.run(cfg, issaveseed=1)
    assert layout(first["seeds"]) == ((16, first["detp"].shape[1]), "uint8")
    cfg |= {"seed": first["seeds"], "detphotons": first["detp"], "outputtype": "jacobian"}
    each = pmcx.run(cfg, replaydet=-1)["flux"]
    assert layout(each) == ((*SIZE, 2, 2), "float32")
    for number in (1, 2):
        paths = UNIT_MM * first["detp"][1, first["detp"][0] == number]
        mean = np.average(paths, weights=np.exp(-0.01 * paths))
        assert each[..., number - 1].sum() == pytest.approx(mean, rel=1e-4)
    second = pmcx.run(cfg, replaydet=2)
    np.testing.assert_allclose(second["flux"], each[..., 1], rtol=1e-4)
    assert np.array_equal(second["detp"], first["detp"][:, first["detp"][0] == 2])
    assert np.array_equal(pmcx.run(cfg, replaydet=2, detphotons=None)["flux"], each[..., 1])
    assert pmcx.run(cfg, outputtype="rf", omega=1e9)["flux"].shape == (*SIZE, 2, 1, 2)
    with pytest.raises(ValueError, match=r"^seed: needs rows of 16 bytes"):
        pmcx.run(cfg, seed=first["seeds"][:8])


def test_several_sources_have_an_axis_and_mark_their_photons():
    sources = {"srcpos": [[0.5, 0.5, 0], [1.5, 2.5, 0]], "srcdir": [[0, 0, 1]] * 2, "srcid": -1}
    result = pmcx.mcxlab(VOXELS | sources)
    assert layout(result["flux"]) == ((*SIZE, 2, 1, 2), "float32")
    np.testing.assert_allclose(result["flux"][..., 0, 1], clear_flux(), rtol=1e-5)
    detp = result["detp"]
    assert set(zip(detp["srcid"], detp["detid"], detp["data"][0], strict=True)) == {(2, 2, 0x20002)}
    apart, pooled = (pmmc.run(MESH | sources, srcid=srcid)["flux"] for srcid in (-1, 0))
    np.testing.assert_allclose(apart[:5, :4, :6, :, 1], clear_flux(), rtol=1e-4)
    np.testing.assert_allclose(pooled, apart.mean(axis=-1), rtol=1e-4)


def test_shared_patterns_lie_within_x_or_last_or_for_a_mesh_first():
    patterns = np.zeros((3, *SIZE[:2]))
    patterns[0, 0, 0] = patterns[1, 4, 1] = patterns[2, 1, 2] = 1
    source = {"srcpos": [0, 0, 0], "srcparam1": [5, 0, 0, 5], "srcparam2": [0, 4, 0, 4]}
    source |= {"srctype": "pattern", "srcpattern": patterns, "srcnum": 3}
    within, last = pmcx.run(VOXELS | source)["flux"], pmcx.mcxlab(VOXELS | source)["flux"]
    assert (within.shape, last.shape) == ((15, 4, 6, 2), (*SIZE, 2, 3))
    assert np.array_equal(within[2::3], last[..., 2])
    for flux in (last, np.moveaxis(pmmc.run(MESH | source)["flux"], 0, -1)):
        assert np.argwhere(flux[:, :, 0, 0]).tolist() == [[0, 0, 0], [1, 2, 2], [4, 1, 1]]


def test_a_modulated_source_lags_by_the_time_of_flight():
    lag = 1e10 * 5.5 * UNIT_MM / 2.99792458e11
    flux = pmcx.run(VOXELS, omega=1e10)["flux"]
    assert layout(flux) == ((*SIZE, 2), "complex64")
    assert np.angle(flux[1, 2, 5, 0]) == pytest.approx(-lag, rel=1e-2)
    parts = pmmc.run(MESH, omega=1e10)
    assert (parts["fluximag"] / parts["flux"].max())[1, 2, 5, 0] < 0
    np.testing.assert_allclose(parts["fluximag"][:5, :4, :6], flux.imag, rtol=1e-3)
    joined = pmmc.mmclab(MESH | {"omega": 1e10})
    assert set(joined) == {"flux", "detp", "cfg"}
    assert np.array_equal(joined["flux"], parts["flux"] + 1j * parts["fluximag"])


def test_adjoint_products_have_a_layer_for_each_detector():
    aimed = TURBID | {"detpos": [[3, 1, 0, 0.5], [3, 3, 0, 0.5]], "detdir": [[0, 0, 1, 0]] * 2}
    aimed |= {"outputtype": "adjoint_mua_d", "tstep": 0}
    result = pmcx.run(VOXELS | aimed)
    assert layout(result["jmua"]) == layout(result["jd"]) == ((*SIZE, 2), "float32")
    assert layout(result["flux"]) == ((*SIZE, 1, 3), "float32")
    fields = result["flux"][:, :, :, 0]
    expected = -(UNIT_MM**3) * fields[..., :1] * fields[..., 1:]
    np.testing.assert_allclose(result["jmua"], expected, rtol=1e-4)
    assert pmmc.run(MESH | aimed)["jd"].shape == (6, 5, 7, 1, 2)
    assert pmmc.run(MESH | aimed, method="elem")["jmua"].shape == (8, 2)


@pytest.mark.parametrize(
    ("module", "cfg", "lit"),
    [
        (pmcx, VOXELS, [1, 2, 4]),
        (pmmc, MESH, range(5)),
        (pmmc, MESH | {"method": "elem"}, range(5)),
    ],
)
def test_sdmap_chooses_the_pairs(module, cfg, lit):
    cfg = cfg | TURBID | {"srcpos": [[1, 1, 0], [1, 3, 0]], "outputtype": "adjoint", "tstep": 0}
    cfg |= {"detpos": [[3, y, 0, 0.5] for y in (1, 2, 3)], "detdir": [[0, 0, 1]] * 3}
    every, chosen = module.run(cfg), module.run(cfg, sdmap=[[2, 3], [2, 1]])
    assert chosen["jmua"].flags.f_contiguous
    assert np.array_equal(chosen["jmua"], every["jmua"][..., [5, 3]])
    assert np.array_equal(chosen["flux"], every["flux"][..., lit])


def test_trajectories_and_a_meshs_reflectance():
    traj = pmcx.mcxlab(VOXELS | {"debuglevel": "M", "nphoton": 2})["traj"]
    assert traj["id"].tolist() == [1, 1, 2, 2]
    np.testing.assert_allclose(traj["pos"], [[1.5, 2.5, 0], [1.5, 2.5, 6]] * 2, atol=1e-4)
    dref = pmmc.run(MESH, issaveref=1)["dref"]
    assert layout(dref) == ((12, 2), "float64")
    assert dref.max() == dref.sum() == pytest.approx(THROUGH, rel=1e-5)


def test_pmmc_gives_doubles_on_a_grid_nodes_or_elements():
    result = pmmc.run(MESH)
    assert set(result) == {"flux", "detp"}
    assert set(pmmc.run(MESH, issavedet=0)) == {"flux"}
    assert layout(result["flux"]) == ((6, 5, 7, 2), "float64")
    np.testing.assert_allclose(result["flux"][:5, :4, :6], clear_flux(), rtol=1e-4)
    assert layout(pmmc.run(MESH, method="elem")["flux"]) == ((8, 2), "float64")
    result = pmmc.mmclab(MESH | {"method": "elem", "basisorder": 0, "issavedet": 1})
    assert layout(result["flux"]) == ((6, 2), "float64")
    np.testing.assert_allclose(result["detp"]["data"].T, [[2, 0, 6, 1]] * 1000, rtol=1e-5)
    assert np.array_equal(result["detp"]["ppath"].T, result["detp"]["data"][2:3])


def test_a_wide_field_detectors_image_takes_the_place_of_its_photons():
    camera = {"detpos": [[0, 0, 6, 9]], "detparam1": [5, 0, 0, 5], "detparam2": [0, 4, 0, 4]}
    image = pmmc.run(MESH | camera, issaveexit=2)["detp"]
    assert layout(image) == ((5, 4, 2), "float32")
    assert image[1, 2, 0] == image.sum() == pytest.approx(1000 * THROUGH, rel=1e-4)


def test_mmclab_takes_a_list_and_an_option():
    cfg = MESH | {"elem": ELEMENTS, "elemprop": None, "nphoton": 1}
    plain, traced = pmmc.mmclab([cfg, cfg | {"debuglevel": "M"}], "omp")
    assert (plain["cfg"]["compute"], "traj" in plain) == ("sse", False)
    assert set(traced["traj"]["eid"]) <= set(range(1, 7))
    prepared = pmmc.mmclab(cfg, "prep")
    assert np.array_equal(prepared["elemprop"], ELEMENTS[:, 4])
    assert np.array_equal(pmmc.run(prepared)["flux"], plain["flux"])
    with pytest.raises(ValueError, match=r"^option: 'gpu'"):
        pmmc.mmclab(cfg, "gpu")
    with pytest.raises(NotImplementedError, match=r"^option: .*'preview'"):
        pmcx.mcxlab(VOXELS, "preview")


def test_gpuid_may_be_part_of_a_name():
    name = pmcx.gpuinfo()[0]["name"][1:].swapcase()
    for gpuid in (name, f"{name}:1"):
        np.testing.assert_allclose(pmcx.run(VOXELS, gpuid=gpuid)["flux"], clear_flux(), rtol=1e-5)
    with pytest.raises(ValueError, match=r"^gpuid: .*:99' names none"):
        pmcx.run(VOXELS, gpuid=f"{name}:99")


@pytest.mark.parametrize(
    ("module", "changes", "error", "message"),
    [
        (pmcx, {"vol": None}, ValueError, "^vol: is missing"),
        (pmcx, {"srcdir": [0, 0, 0]}, ValueError, "^srcdir: "),
        (pmcx, {"prop": [[0, 0, 1, 1], [1, 1, 2, 1]]}, ValueError, r"^prop\[1\]\.g: "),
        (pmcx, {"unitinmm": -1}, ValueError, "^unitinmm: "),
        (pmcx, {"srcpos": [1j, 0, 0]}, TypeError, "^srcpos: "),
        (pmcx, {"respin": 0}, ValueError, "^respin: "),
        (pmcx, {"gpuid": 31}, RuntimeError, "there is no GPU 31"),
        (pmcx, {"polprop": np.ones((1, 5))}, NotImplementedError, "^polprop: .*polarisation"),
        (pmcx, {"vol": np.ones((4, *SIZE), "i1")}, NotImplementedError, "voxels of 4 int8"),
        (pmcx, {"kernelfile": "own.cl"}, NotImplementedError, "^kernelfile: "),
        (pmcx, {"sdmap": [[1, 3]]}, ValueError, r"^sdmap: .*1 source\(s\) and 2 detector"),
        (pmmc, {"sdmap": [1, 1, 1]}, ValueError, "^sdmap: needs rows"),
        (pmmc, {"elem": None, "face": np.ones((4, 5))}, NotImplementedError, "^face: "),
        (pmmc, {"elem": ELEMENTS[:, :4] - 1}, ValueError, "^elem: .*count from 1"),
        (pmmc, {"elemprop": [1]}, ValueError, "1 labels for elements"),
        (pmmc, {"edgeroi": np.ones((6, 6))}, NotImplementedError, "^edgeroi: .*implicit"),
        (pmmc, {"nodemua": np.ones(8)}, NotImplementedError, "^nodemua: "),
    ],
)
def test_refusals_name_the_callers_key(module, changes, error, message):
    with pytest.raises(error, match=message):
        module.run((VOXELS if module is pmcx else MESH) | changes)


def test_an_unknown_key_is_warned_of_at_the_call():
    with pytest.warns(UserWarning, match="'isnormalize'; did you mean 'isnormalized'") as caught:
        pmcx.run(VOXELS, isnormalize=0)
    assert caught[0].filename == __file__


def test_install_stands_in_for_both_packages(monkeypatch):
    for name in ("pmcx", "pmcxcl"):
        monkeypatch.setitem(sys.modules, name, None)
    pmcx.install()
    assert importlib.import_module("pmcx") is importlib.import_module("pmcxcl") is pmcx
    assert pmcx.mcxlab("gpuinfo")[0]["id"] == 1
    with pytest.raises(AttributeError, match="has no 'plotvol'"):
        pmcx.plotvol  # noqa: B018
