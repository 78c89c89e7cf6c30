"""Each format of the field, read by the library that its users read it with."""

import base64
import json
import lzma
import struct
import zlib
from xml.etree import ElementTree

import jdata
import meshio
import nibabel
import numpy as np
import pytest
from command import (
    GATE_S,
    SIZE,
    UNIT_MM,
    clear_energy,
    clear_flux,
    clear_mesh,
    clear_volume,
    outputs,
    photon,
)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4 * expected.max())


def test_mc2_is_bare_floats_with_x_fastest(tmp_path):
    photon(tmp_path, clear_volume(), "-F", "mc2", "-O", "e")
    found = np.fromfile(tmp_path / "out.mc2", "<f4")
    assert_close(found, clear_energy().ravel("F"))
    assert outputs(tmp_path) == {"out.mc2", "out.mch"}


def test_nii_has_sizes_in_millimetres_and_microseconds(tmp_path):
    photon(tmp_path, clear_volume(), "-F", "nii")
    image = nibabel.load(tmp_path / "out.nii")
    assert type(image) is nibabel.Nifti1Image
    assert image.header.get_xyzt_units() == ("mm", "usec")
    assert image.header.get_zooms() == pytest.approx((UNIT_MM, UNIT_MM, UNIT_MM, 1e6 * GATE_S))
    assert_close(image.get_fdata(), clear_flux())


def test_nii_with_a_side_past_16_bits_is_version_2(tmp_path):
    scene = clear_volume()
    scene["Domain"]["Dim"][0] = 40000
    photon(tmp_path, scene, "-F", "nii")
    image = nibabel.load(tmp_path / "out.nii")
    assert type(image) is nibabel.Nifti2Image
    assert image.shape == (40000, 4, 6, 2)
    assert_close(image.get_fdata()[:5], clear_flux())


@pytest.mark.parametrize("codec", ["zlib", "gzip", "base64", "lzma", "lz4", "lz4hc"])
def test_jnii_reads_back_with_each_codec(tmp_path, codec):
    scene = clear_volume()
    scene["Domain"]["Dim"][1] = 3000  # Several blocks, some of them all zeros.
    photon(tmp_path, scene, "-Z", codec)
    document = jdata.load(str(tmp_path / "out.jnii"))
    header, data = document["NIFTIHeader"], document["NIFTIData"]
    assert data.dtype == np.float32
    assert list(data.shape) == header["Dim"] == [5, 3000, 6, 2, 1]
    assert header["VoxelSize"] == pytest.approx([UNIT_MM, UNIT_MM, UNIT_MM, GATE_S, 1])
    assert (header["ScaleSlope"], header["ScaleOffset"], header["Name"]) == (1, 0, "out")
    assert_close(data[:, :4, ..., 0], clear_flux())
    assert not data[:, 4:].any()


def test_jnii_with_lzip_is_one_whole_member(tmp_path):
    photon(tmp_path, clear_volume(), "-Z", "lzip")
    array = json.loads((tmp_path / "out.jnii").read_text())["NIFTIData"]
    member = base64.b64decode(array["_ArrayZipData_"])
    assert (array["_ArrayZipType_"], member[:5]) == ("lzip", b"LZIP\1")
    codec = {"id": lzma.FILTER_LZMA1, "dict_size": 1 << 20}
    plain = lzma.decompress(member[6:-20], lzma.FORMAT_RAW, filters=[codec])
    assert struct.unpack("<IQQ", member[-20:]) == (zlib.crc32(plain), len(plain), len(member))
    assert_close(np.frombuffer(plain, "<f4"), clear_flux().ravel("F"))


@pytest.mark.parametrize(
    ("given", "kept"), [(b'a"\x01\n\xc3\xa9%s', 'a"\x01\n\xe9%s'), (b"a\xff\xc3", "a??")]
)
def test_a_name_stays_text_in_json(tmp_path, given, kept):
    photon(tmp_path, clear_volume(), "-s", given, "--report", "report")
    (path,) = tmp_path.glob("*.jnii")
    assert json.loads(path.read_bytes())["NIFTIHeader"]["Name"] == kept
    assert json.loads((tmp_path / "report").read_bytes())["id"] == kept


@pytest.mark.parametrize("ending", ["jnii", "nii"])
def test_dumped_labels_mark_what_detectors_cover(tmp_path, ending):
    photon(tmp_path, clear_volume(), "-M", "-F", ending)
    assert outputs(tmp_path) == {f"out_vol.{ending}"}
    path = str(tmp_path / f"out_vol.{ending}")
    found = jdata.load(path)["NIFTIData"] if ending == "jnii" else nibabel.load(path).dataobj
    expected = np.full(SIZE, 2, np.uint32)
    expected[..., :2] = 1
    expected[[4, 1], [0, 2], [0, 5]] |= 1 << 31
    np.testing.assert_array_equal(np.squeeze(found), expected)


def mesh_grid_flux():
    """MMC's grid has one more plane than the mesh fills."""
    return np.pad(clear_flux(), [(0, 1), (0, 1), (0, 1), (0, 0)])


@pytest.mark.parametrize("ending", ["bin", "mc2"])
def test_a_mesh_writes_doubles(tmp_path, ending):
    photon(tmp_path, clear_mesh(), "-F", ending)
    assert_close(np.fromfile(tmp_path / f"out.{ending}", "<f8"), mesh_grid_flux().ravel("F"))


def test_a_mesh_writes_text_by_default(tmp_path):
    photon(tmp_path, clear_mesh())
    assert (tmp_path / "out.dat").read_text().startswith("1\t0.000000e+00\n2\t")
    index, value = np.loadtxt(tmp_path / "out.dat").T
    assert list(index) == 2 * list(range(1, 6 * 5 * 7 + 1))
    assert_close(value, mesh_grid_flux().ravel("F"))


@pytest.mark.parametrize(
    ("basis", "shape"),
    [("-M g", (6, 5, 7, 2, 1)), ("-M s -C 0", (6, 2, 1)), ("-M s -C 1", (8, 2, 1))],
)
def test_mesh_headers_declare_the_true_layout(tmp_path, basis, shape):
    for ending in ("bin", "jnii", "nii"):
        photon(tmp_path, clear_mesh(), "-O", "e", "-F", ending, *basis.split())
    bare = np.fromfile(tmp_path / "out.bin", "<f8").reshape(shape, order="F")
    assert bare[..., 0, 0].sum() == pytest.approx(clear_energy().sum(), rel=1e-3)
    np.testing.assert_array_equal(jdata.load(str(tmp_path / "out.jnii"))["NIFTIData"], bare)
    image = nibabel.load(tmp_path / "out.nii")
    np.testing.assert_array_equal(image.get_fdata().squeeze(), bare.squeeze())


@pytest.mark.parametrize("per_node", [0, 1])
def test_vtu_holds_the_mesh_in_millimetres(tmp_path, per_node):
    scene = clear_mesh()
    for ending in ("bin", "vtk"):
        photon(tmp_path, scene, "-F", ending, "-M", "s", "-C", str(per_node))
    mesh = meshio.read(tmp_path / "out.vtu")
    elements = np.array(scene["Mesh"]["MeshElem"])
    np.testing.assert_array_equal(mesh.points, UNIT_MM * np.array(scene["Mesh"]["MeshNode"]))
    np.testing.assert_array_equal(mesh.cells_dict["tetra"], elements[:, :4] - 1)
    np.testing.assert_array_equal(mesh.cell_data["label"][0], elements[:, 4])
    data = mesh.point_data if per_node else mesh.cell_data
    found = np.ravel([data["flux_1"], data["flux_2"]])
    np.testing.assert_array_equal(found, np.fromfile(tmp_path / "out.bin", "<f8"))


def unpack_vtk(text):
    """The header is encoded apart from the one block that follows it."""
    header, packed = base64.b64decode(text[:44]), base64.b64decode(text[44:])
    data = zlib.decompress(packed)
    assert struct.unpack("<4Q", header) == (1, len(data), len(data), len(packed))
    return data


def test_vti_holds_the_grid_in_millimetres(tmp_path):
    """meshio does not read image data."""
    scene = clear_mesh()
    scene["Mesh"]["MeshNode"] = [[x - 10, y, z] for x, y, z in scene["Mesh"]["MeshNode"]]
    scene["Optode"]["Source"]["Pos"][0] -= 10
    photon(tmp_path, scene, "-F", "vtk")
    image = ElementTree.parse(tmp_path / "out.vti").find("ImageData")
    assert image.get("WholeExtent") == "0 6 0 5 0 7"
    assert image.get("Spacing") == "0.5 0.5 0.5"
    assert list(map(float, image.get("Origin").split())) == pytest.approx([-5, 0, 0], abs=1e-5)
    arrays = {a.get("Name"): unpack_vtk(a.text.strip()) for a in image.find("Piece/CellData")}
    assert len(arrays["flux_1"]) == 4 * 6 * 5 * 7
    assert_close(np.frombuffer(arrays["flux_1"], "<f4"), mesh_grid_flux()[..., 0].ravel("F"))
    assert np.frombuffer(arrays["label"], "<u4").sum() == np.prod(SIZE)
