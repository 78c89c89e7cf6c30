"""--dumpjson, whose output must run alone and give the same bytes; and binary JData."""

import json

import jdata
import nibabel
import numpy as np
import pytest
from command import SIZE, clear_mesh, clear_volume, outputs, photon, refusal

MEDIA = [[0, 0, 1, 1], [0.1, 2 / 3, 0.1, 1.37], [0.3, 5, 0.8, 1.2]]


def turbid(scene):
    scene["Domain"]["Media"] = MEDIA
    scene["Session"]["DoMismatch"] = 1
    scene["Optode"]["Detector"] = [[1.1, 2, 0, 2], {"Pos": [2, 2, 6], "R": 2}]
    return scene


def from_file(name, **domain):
    scene = turbid(clear_volume())
    del scene["Shapes"], scene["Domain"]["LengthUnit"]
    scene["Domain"] |= {"VolumeFile": name, **domain}
    return scene


def shapes(_):
    scene = turbid(clear_volume())
    scene["Optode"]["Source"] |= {"Pos": [0.1 + 0.2, 2, 1], "Dir": [0, 0, 1, "_NaN_"]}
    return scene, "-r 3 -d 0 -x -w S -B aam___000100 -Z lzma -O e --root there -e 0.3"


def painted(folder):
    np.arange(6, dtype="f4").tofile(folder / "p.bin")
    np.random.default_rng(1).integers(1, 3, SIZE, "u2").tofile(folder / "v.bin")
    scene = from_file("v.bin", OriginType=0, Step=[0.3] * 3)
    scene["Optode"]["Source"] |= {
        "Type": "pattern",
        "Pos": [1, 1, -9],
        "Pattern": {"Data": "p.bin"},
    }
    scene["Optode"]["Source"] |= {"Param1": [3, 0, 0, 2], "Param2": [0, 3, 0, 3]}
    scene["Forward"] = {"T1": 2e-11, "Dt": 7e-12}
    return scene, '-K short -z 1 -k 0 -F bnii -d 3 -H 50 -P {"Shapes":[{"XLayers":[1,1,2]}]}'


def nifti(folder):
    voxels = np.random.default_rng(1).uniform(0.1, 2, (*SIZE, 2))
    voxels[4, 1] = np.nan
    turn = nibabel.eulerangles.euler2mat(0.3, -0.2, 1.1) * [-0.7, 0.7, 0.7]
    image = nibabel.Nifti2Image(voxels, nibabel.affines.from_matvec(turn, [1, 2, 3]))
    image.set_qform(image.affine, 1)
    image.to_filename(folder / "v.nii.gz")
    return from_file("v.nii.gz"), "-K muamus_float -F nii -X"


def mesh_on_a_grid(_):
    scene = turbid(clear_mesh())
    scene["Mesh"]["MeshNode"] = (np.array(scene["Mesh"]["MeshNode"]) * 1.1).tolist()
    scene["Mesh"]["LengthUnit"] = scene["Domain"].pop("LengthUnit")
    scene["Forward"]["N0"] = 1.1
    scene["Optode"]["Source"] |= {"Type": "gaussian", "Param1": [0.3]}
    return scene, "--gridsize 0.7 -e 0.2 -F jnii --momentum"


def mesh_on_nodes(_):
    return turbid(clear_mesh()), "-M s --surface-factor -b 2"


def several(_):
    scene = turbid(clear_volume())
    scene["Domain"] |= {"Step": [0.7, 0.5, 0.9], "InverseCDF": [0.1, 0.7]}
    scene["Optode"]["Source"] |= {"Pos": [[1, 2, 0], [3, 1, 0]], "AngleInverseCDF": [0, 0.1]}
    scene["Optode"]["Source"]["Frequency"] = 1e9
    scene["Optode"]["Detector"][1] |= {"Dir": [0, 0, -1], "NA": 0.9}
    target = "--target-error 9% --target-region 0,0,0,3,3,3 -n 1e5"
    return scene, f"--srcid -2 -q -D M --maxjumpdebug 99 --error-map {target}"


def replayed(folder):
    scene = turbid(clear_volume())
    scene["Optode"]["Source"] |= {"Type": "pattern", "Param1": [1, 0, 0, 2], "Param2": [0, 1, 0, 2]}
    scene["Optode"]["Source"]["Pattern"] = np.arange(12).reshape(3, 2, 2).tolist()
    photon(folder, scene, "-q", "-s", "saved")
    return scene, "-E saved_detp.jdat -Y 2 -O p"


def wide_field(folder):
    np.arange(4, dtype="f4").tofile(folder / "p.bin")
    scene = turbid(clear_mesh())
    scene["Mesh"]["MeshElem"][0][4] = -2
    scene["Optode"] |= {"DetParam1": [6, 0, 0, 2], "DetParam2": [0, 6, 0, 2], "DetPattern": "p.bin"}
    scene["Optode"]["Detector"] = [[0, 0, 0, 0]]
    return scene, "-O l -x 2 -F bin"


def files_in(folder):
    paths = (path for path in folder.rglob("out*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    "case", [shapes, painted, nifti, mesh_on_a_grid, mesh_on_nodes, several, replayed, wide_field]
)
def test_the_dump_runs_alone_to_the_same_bytes(tmp_path, case):
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    second.mkdir()
    scene, flags = case(first)
    photon(first, scene, *flags.split())
    dump = photon(first, scene, *flags.split(), "--dumpjson")
    assert "unknown key" not in photon(second, dump)
    assert files_in(second)
    assert files_in(second) == files_in(first)
    assert json.loads(photon(second, dump, "--dumpjson", "2")) == json.loads(dump)


def test_compression_does_not_depend_on_where_memory_lies(tmp_path):
    """Each process has other addresses. Sparse blocks are the ones that showed it."""
    scene = turbid(clear_volume())
    scene["Domain"] |= {"Dim": [32, 32, 32], "Media": [[0, 0, 1, 1], [0.001, 1, 0, 1.4]]}
    scene["Shapes"] = [{"ZLayers": [1, 32, 1]}]
    scene["Forward"] = {"T1": 4e-10, "Dt": 1e-12}
    written = set()
    for _ in range(12):
        photon(tmp_path, scene, "-n", "50", "-B", "mmmmmm")
        written.add((tmp_path / "out.jnii").read_bytes())
    assert len(written) == 1


def test_the_clocks_seed_is_kept_and_only_the_dump_is_written(tmp_path):
    photon(tmp_path, clear_volume(), "-E", "0", "--dumpjson", "job.json")
    assert outputs(tmp_path) == {"job.json"}
    assert json.loads((tmp_path / "job.json").read_text())["Session"]["RNGSeed"] > 0


def test_a_dump_replaces_no_input(tmp_path):
    assert "in.json" in refusal(tmp_path, clear_volume(), "--dumpjson", "in.json")
    assert json.loads((tmp_path / "in.json").read_text()) == clear_volume()


def test_a_bad_frame_is_refused(tmp_path):
    scene, flags = nifti(tmp_path)
    dump = json.loads(photon(tmp_path, scene, *flags.split(), "--dumpjson"))
    assert "the frame are 0.7 mm" in refusal(tmp_path, dump, "-u", "1")
    dump["Domain"]["Frame"]["qfac"] = 0
    assert "Domain.Frame: " in refusal(tmp_path, dump)


def narrowed(tree):
    """Text may lack a number's last bit."""
    if isinstance(tree, dict):
        return {key: narrowed(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return [narrowed(value) for value in tree]
    return np.float32(tree) if isinstance(tree, float) else tree


@pytest.mark.parametrize(
    ("scene", "codec"), [(clear_volume, "zlib"), (clear_volume, "lz4"), (clear_mesh, "lzma")]
)
def test_bnii_holds_what_jnii_does(tmp_path, scene, codec):
    for kind in ("jnii", "bnii"):
        photon(tmp_path, turbid(scene()), "-F", kind, "-Z", codec, "-x")
    for text, binary in (("out.jnii", "out.bnii"), ("out_detp.jdat", "out_detp.jdb")):
        expected, found = (narrowed(jdata.load(str(tmp_path / name))) for name in (text, binary))
        np.testing.assert_equal(found, expected)
