"""NIfTI and NPY files as the volume, as nibabel and NumPy write them; and cavities."""

import gzip
import json
import struct

import nibabel
import numpy as np
import pytest
from command import SIZE, UNIT_MM, clear_volume, photon, refusal

LABELS = np.random.default_rng(1).integers(1, 4, SIZE)
FLOATS = np.random.default_rng(2).uniform([0.1, 1, 0, 1], [1, 5, 0.9, 1.5], (*SIZE, 4)).astype("f4")
FLOATS[0, 0, 0] = np.nan
PLAIN = np.diag([UNIT_MM] * 3 + [1])
# A mirror, a turn about no axis of the grid, and a shift.
TURN = nibabel.eulerangles.euler2mat(0.3, -0.2, 1.1)
OBLIQUE = nibabel.affines.from_matvec(TURN * UNIT_MM * [-1, 1, 1], [-90, 12.5, 7])


def scene_of(file, **domain):
    scene = clear_volume()
    del scene["Shapes"], scene["Domain"]["Dim"], scene["Domain"]["LengthUnit"]
    media = [[0, 0, 1, 1], [0.1, 2, 0, 1], [0.5, 1, 0.5, 1], [0.9, 3, 0.9, 1]]
    scene["Domain"] |= {"VolumeFile": file, "Media": media, **domain}
    return scene


def field(folder, file, *flags, **domain):
    photon(folder, scene_of(file, **domain), "-F", "mc2", *flags)
    return (folder / "out.mc2").read_bytes()


def raw_field(folder, voxels, **domain):
    voxels.tofile(folder / "v.bin")
    domain = {"Dim": voxels.shape[:3], "LengthUnit": UNIT_MM, **domain}
    return field(folder, "v.bin", "-a", "1", **domain)


def image_of(voxels, affine=PLAIN, kind=nibabel.Nifti1Image, order="<", dtype=None):
    header = kind.header_class(endianness=order)
    return kind(voxels, affine, header, dtype=dtype or voxels.dtype)


@pytest.mark.parametrize(
    ("name", "kind", "order", "dtype"),
    [
        ("v.nii", nibabel.Nifti1Image, "<", "u1"),
        ("v.nii.gz", nibabel.Nifti1Image, ">", "i2"),
        ("V.NII", nibabel.Nifti2Image, ">", "f8"),
        ("v.nii.gz", nibabel.Nifti2Image, "<", "i8"),
    ],
)
def test_nifti_labels_give_the_bytes_of_raw_ones(tmp_path, name, kind, order, dtype):
    image = image_of(LABELS.astype(dtype), OBLIQUE, kind, order)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"moves the voxels"))
    image.to_filename(tmp_path / name)
    assert field(tmp_path, name) == raw_field(tmp_path, LABELS.astype("u1"))


def test_scaled_labels_are_rounded(tmp_path):
    image_of(LABELS.astype("f8"), dtype="u1").to_filename(tmp_path / "v.nii")
    stored = nibabel.load(tmp_path / "v.nii").get_fdata()
    assert 1e-4 < abs(stored - LABELS).max() < 0.01
    assert field(tmp_path, "v.nii") == raw_field(tmp_path, LABELS.astype("u1"))


def test_scaled_integers_are_optical_properties(tmp_path):
    image_of(np.nan_to_num(FLOATS[..., :2]), dtype="i4").to_filename(tmp_path / "v.nii")
    stored = nibabel.load(tmp_path / "v.nii").get_fdata().astype("f4", order="C")
    named = {"MediaFormat": "muamus_float"}
    assert field(tmp_path, "v.nii", **named) == raw_field(tmp_path, stored, **named)


@pytest.mark.parametrize(("dtype", "order"), [("u1", "C"), (">i4", "F"), ("f2", "C"), ("?", "F")])
def test_npy_labels_give_the_bytes_of_raw_ones(tmp_path, dtype, order):
    voxels = LABELS.astype(dtype, order=order)
    np.save(tmp_path / "v.npy", voxels)
    assert field(tmp_path, "v.npy", LengthUnit=UNIT_MM) == raw_field(tmp_path, voxels.astype("u1"))


@pytest.mark.parametrize(("name", "n"), [("mua_float", 1), ("muamus_float", 2), ("asgn_float", 4)])
def test_optical_properties_in_every_layout(tmp_path, name, n):
    voxels, domain = FLOATS[..., :n], {"MediaFormat": name, "LengthUnit": UNIT_MM}
    expected = raw_field(tmp_path, voxels, **domain)
    for layout in (voxels, voxels[:, :, :, None].astype("f8")):
        image_of(layout, order=">").to_filename(tmp_path / "v.nii.gz")
        assert field(tmp_path, "v.nii.gz", **domain) == expected
    for layout in (voxels, np.moveaxis(voxels, 3, 0)):
        for order in "CF":
            np.save(tmp_path / "v.npy", layout.copy(order))
            assert field(tmp_path, "v.npy", **domain) == expected


def test_shapes_are_painted_over_an_image(tmp_path):
    np.save(tmp_path / "v.npy", LABELS.astype("u1"))
    painted = LABELS.astype("u1")
    painted[:, :, 1:3] = 3
    shapes = ("-P", '{"Shapes": [{"ZLayers": [2, 3, 3]}]}')
    assert field(tmp_path, "v.npy", *shapes, LengthUnit=UNIT_MM) == raw_field(tmp_path, painted)
    np.testing.assert_array_equal(np.load(tmp_path / "v.npy"), LABELS)


@pytest.mark.parametrize(
    ("unit", "mm", "qform", "sform"),
    [("mm", 1, 0, 2), ("micron", 1e-3, 1, 0), ("meter", 1e3, 1, 4)],
)
def test_output_overlays_the_input(tmp_path, unit, mm, qform, sform):
    affine = np.diag([1 / mm] * 3 + [1]) @ OBLIQUE
    image = image_of(LABELS.astype("u1"), affine)
    image.set_qform(affine, qform)
    # Beside a qform, this is a registration that stretches the head.
    image.set_sform(affine @ np.diag([1, 1.1 if qform else 1, 1, 1]), sform)
    image.header.set_xyzt_units(unit)
    image.header.set_zooms([UNIT_MM / mm] * 3)
    (tmp_path / "v.nii").write_bytes(image.to_bytes())
    given = nibabel.load(tmp_path / "v.nii")
    assert field(tmp_path, "v.nii") == raw_field(tmp_path, LABELS.astype("u1"))

    photon(tmp_path, scene_of("v.nii"), "-F", "nii")
    photon(tmp_path, scene_of("v.nii"), "-F", "nii", "-M")
    for name in ("out.nii", "out_vol.nii"):
        written = nibabel.load(tmp_path / name)
        np.testing.assert_array_equal(written.affine, given.affine)
        np.testing.assert_equal(written.get_qform(coded=True), given.get_qform(coded=True))
        assert written.header.get_zooms()[:3] == given.header.get_zooms()
        assert written.header.get_xyzt_units()[0] == unit
    np.testing.assert_array_equal(written.get_fdata()[..., 0] % 2**31, LABELS)

    photon(tmp_path, scene_of("v.nii"))
    header = json.loads((tmp_path / "out.jnii").read_text())["NIFTIHeader"]
    np.testing.assert_allclose(header["Affine"], given.affine[:3], atol=1e-6 / mm)
    assert (header["QForm"], header["SForm"]) == (qform, sform)
    assert header["Unit"]["L"] == {"mm": "mm", "micron": "um", "meter": "m"}[unit]


def test_a_qform_of_a_half_turn_is_not_tilted_by_rounding(tmp_path):
    affine = np.array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0], [0, 0, 0, 2]]) * UNIT_MM
    image = image_of(LABELS.astype("u1"), affine)
    image.set_qform(affine, 1)
    image.set_sform(None, 0)
    (tmp_path / "v.nii").write_bytes(image.to_bytes())
    photon(tmp_path, scene_of("v.nii"))
    header = json.loads((tmp_path / "out.jnii").read_text())["NIFTIHeader"]
    np.testing.assert_allclose(header["Affine"], affine[:3], atol=1e-6)


def test_a_single_slice_may_have_any_thickness(tmp_path):
    voxels = LABELS[:, :, :1].astype("u1")
    image_of(voxels[:, :, 0], np.diag([0.1, 0.1, 5, 1])).to_filename(tmp_path / "v.nii")
    beam = ("-j", '{"Optode": {"Source": {"Pos": [0, 2.5, 0.5], "Dir": [1, 0, 0]}}}')
    voxels.tofile(tmp_path / "v.bin")
    expected = field(tmp_path, "v.bin", "-a", "1", *beam, Dim=voxels.shape, LengthUnit=0.1)
    assert field(tmp_path, "v.nii", *beam) == expected


def patched(offset, kind, *values):
    data = bytearray(image_of(LABELS.astype("u1")).to_bytes())
    struct.pack_into(kind, data, offset, *values)
    return bytes(data)


GOOD = image_of(LABELS.astype("u1")).to_bytes()
SHEAR = nibabel.affines.from_matvec(np.array([[1, 0.6, 0], [0, 0.8, 0], [0, 0, 1]]))
HALVES = np.where(np.arange(LABELS.size).reshape(SIZE) == 29, 1.5, 1)


@pytest.mark.parametrize(
    ("data", "domain", "cause"),
    [
        (GOOD, {"Dim": [6, 4, 5]}, "Domain.Dim: is 6 x 4 x 5, but v.nii holds 5 x 4 x 6"),
        (GOOD, {"LengthUnit": 1}, "Domain.LengthUnit: gives 1 mm along x, but the voxels of v.nii"),
        (GOOD, {"Step": [2, 2, 2]}, "Domain.Step: gives 2 mm"),
        (GOOD, {"MediaFormat": "mua_float"}, "holds integers"),
        (
            GOOD,
            {"MediaFormat": "asgn_float"},
            "(5, 4, 6), but Domain.MediaFormat asgn_float needs 4",
        ),
        (GOOD, {"Step": [0.5, 0.5, 0.6]}, "Domain.Step: gives 0.6 mm along z"),
        (image_of(HALVES, SHEAR).to_bytes(), {}, "sheared"),
        (image_of(HALVES).to_bytes(), {}, "[1, 0, 5]"),
        (image_of(LABELS.astype("c8")).to_bytes(), {}, "datatype 32"),
        (GOOD[:-7], {}, "7 bytes of its voxels are missing"),
        (GOOD[:100], {}, "of its header are missing"),
        (gzip.compress(GOOD)[:-8] + bytes(8), {}, "damaged"),
        (bytes(400), {}, "is not a NIfTI file"),
        (patched(344, "4s", b"ni1"), {}, ".hdr/.img"),
        (patched(40, "<h", 9), {}, "dim[0]"),
        (patched(44, "<h", -4), {}, "dim[2]"),
        (patched(40, "<5h", 4, *[32767] * 4), {}, "limit of 4e+09 voxels"),
        (patched(42, "<3h", *[1600] * 3), {}, "limit of 4e+09 voxels"),
        (patched(108, "<f", np.nan), {}, "vox_offset"),
        (patched(280, "<f", np.nan), {}, "sform is not finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_refused_by_cause(tmp_path, data, domain, cause):
    (tmp_path / "v.nii").write_bytes(data)
    message = refusal(tmp_path, scene_of("v.nii", **domain))
    assert message.startswith("lightfast: in.json: Domain.")
    assert "v.nii" in message
    assert cause in message


@pytest.mark.parametrize("offset", [0, 20, 348])
def test_an_early_offset_means_the_usual_place(tmp_path, offset):
    (tmp_path / "v.nii").write_bytes(GOOD)
    (tmp_path / "early.nii").write_bytes(patched(108, "<f", offset))
    assert field(tmp_path, "early.nii") == field(tmp_path, "v.nii")


def flood(outside):
    """The sizes of the enclosed bodies, and a map of them, by passing the least number round."""
    padded = np.pad(outside, 1, constant_values=True)
    body = np.pad(1 + np.arange(outside.size).reshape(outside.shape), 1)
    while True:
        before = body
        for axis in range(outside.ndim):
            for step in (1, -1):
                joined = padded & np.roll(padded, step, axis)
                body = np.where(joined, np.minimum(body, np.roll(body, step, axis)), body)
        if np.array_equal(body, before):
            body = (body * padded)[(slice(1, -1),) * outside.ndim]
            return np.unique(body[body > 0], return_counts=True)[1], body


@pytest.mark.parametrize(
    ("shape", "dtype", "order"),
    [
        ((37, 12, 9), "u1", "F"),
        ((9, 12, 37), "i4", "C"),
        ((9, 8, 7), "f4", "C"),
        ((30, 20), "u1", "C"),
    ],
)
def test_cavities_match_a_flood_fill(tmp_path, shape, dtype, order):
    outside = np.random.default_rng(3).random(shape) < 0.3
    outside[2:-2, 5] = True
    floats = dtype == "f4"
    voxels = np.where(outside, np.nan if floats else 0, 1)
    np.save(tmp_path / "v.npy", voxels.astype(dtype, order=order))
    scene = scene_of("v.npy", MediaFormat="mua_float" if floats else "byte")
    scene["Optode"] = {"Source": {"Pos": [0, 2.5, 0.5], "Dir": [1, 0, 0]}}
    summary = photon(tmp_path, scene, "--report", "r.json")
    found = json.loads((tmp_path / "r.json").read_text())["domain"]["cavities"]
    sizes, body = flood(outside)
    assert (found["count"], found["voxels"]) == (len(sizes), sizes.sum())
    largest = body[tuple(found["largest_at"][: len(shape)])]
    assert found["largest_voxels"] == sizes.max() == (body == largest).sum()
    assert f"encloses {sizes.sum()} voxels of label 0 in {len(sizes)} places" in summary


def test_a_pit_is_no_cavity(tmp_path):
    scene = clear_volume()
    scene["Shapes"].append({"Box": {"Tag": 0, "O": [3, 1, 2], "Size": [1, 1, 4]}})
    assert "encloses" not in photon(tmp_path, scene)


@pytest.mark.parametrize(
    ("section", "key", "more", "cause"),
    [
        (None, "Shapes", {"_ArraySize_": [1600] * 3}, "the limit is 4000000000"),
        ("Domain", "Media", {"_ArraySize_": [1 << 26, 4]}, "the limit is 262140"),
        ("Domain", "InverseCDF", {"_ArraySize_": 1 << 28}, "the limit is 1048576"),
        (None, "Shapes", {"_ArraySize_": SIZE, "_ArrayChunks_": [5, 2, 2]}, "_ArrayChunks_"),
    ],
)
def test_a_packed_array_is_judged_by_its_header(tmp_path, section, key, more, cause):
    scene = clear_volume()
    packed = {"_ArrayType_": "byte", "_ArrayZipType_": "zlib", "_ArrayZipData_": "unread"}
    scene.get(section, scene)[key] = packed | more
    assert cause in refusal(tmp_path, scene)
