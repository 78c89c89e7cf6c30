"""`lightfast fnirs`: its files, as users save and read them, and its refusals."""

import csv
import json
import shutil

import nibabel
import numpy as np
import pytest
from command import EXAMPLES
from one_output import attempt, refusal, succeed

TISSUES = """label,name,wavelength,mua,mus,g,n
1,Skin.,760,0.03,1,0.5,1.4
5,grey matter,760,0.04,1,0.5,1.4
1,Skin,850,0.02,0.8,0.5,1.4
5,grey matter,850,0.05,0.8,0.5,1.4
"""
# On the top of the slab, which is z = 12 when the affine only scales the indices.
OPTODES = {"S1": (10.3, 12.2, 14), "D1": (18.3, 12.2, 11), "D2": (10.3, 19.2, 12)}
EDGES = np.diag([1.0, 1.5, 2.0, 1.0])
FILES = ("--head", "head.nii", "--tissues", "tissues.csv", "--optodes", "sub-1_optodes.tsv")
FNIRS = ("fnirs", *FILES, "-n", 3000, "--radius", 3, "-o", "out.csv")


def slab():
    labels = np.zeros((30, 20, 8), np.int16)
    labels[:, :, :5] = 5
    labels[:, :, 5:7] = 1
    return labels


def optode_table(turn=np.eye(4), unit_mm=1):  # noqa: B008
    rows = ["name\ttype\tx\ty\tz"]
    for name, at in OPTODES.items():
        world = (turn @ (at[0], at[1], at[2] + 1, 1))[:3] / unit_mm
        rows.append("\t".join([name, "source" if "S" in name else "detector", *map(str, world)]))
    return "\n".join(rows) + "\n"


@pytest.fixture
def folder(tmp_path):
    nibabel.save(nibabel.Nifti1Image(slab(), EDGES), tmp_path / "head.nii")
    (tmp_path / "tissues.csv").write_text(TISSUES)
    (tmp_path / "sub-1_optodes.tsv").write_text(optode_table())
    return tmp_path


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def column(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows]).squeeze()


def channels(folder, *flags):
    run = attempt(folder, *FNIRS, *flags)
    assert run.returncode == 0, run.stderr
    return rows_of(folder / "out.csv")


def names(rows):
    return [f"{row['source']}-{row['detector']} {row['wavelength_nm']}" for row in rows]


def test_the_files_agree_with_each_other(folder):
    flags = ("--tof", "tof.csv", "--bins", 25, "--maps", "maps.nii.gz", "--placed", "placed.csv")
    summary = succeed(folder, *FNIRS, *flags).decode()
    rows, placed = rows_of(folder / "out.csv"), rows_of(folder / "placed.csv")
    assert names(rows) == ["S1-D1 760", "S1-D1 850", "S1-D2 760", "S1-D2 850"]
    assert {row["quality"] for row in rows} == {"ok"}
    assert "S1    moved  2.0 mm to (10.3, 12.2, 13.0)" in summary
    assert column(placed, "moved_mm") == pytest.approx([2, 1, 0], abs=0.02)
    assert column(placed, "inward_z") == pytest.approx([-1] * 3, abs=1e-3)
    assert column(rows, "distance_mm") == pytest.approx([8, 8, 7, 7], abs=0.05)

    paths = column(rows, "path_skin_mm", "path_grey_matter_mm")
    assert paths.sum(1) == pytest.approx(column(rows, "path_mm"), 1e-5)
    assert paths.sum(1) == pytest.approx(column(rows, "dpf", "distance_mm").prod(1), 1e-3)
    assert paths.sum(1) * 1.4 / 299.792 == pytest.approx(column(rows, "time_ns"), 1e-3)
    times = rows_of(folder / "tof.csv")
    assert (names(times[::25]), times[24]["end_ns"]) == (names(rows), "5")
    assert column(times, "reading").reshape(4, 25).sum(1) == pytest.approx(
        column(rows, "reading"), 1e-5
    )
    maps = nibabel.load(folder / "maps.nii.gz").get_fdata()
    sums = [maps[slab() == label].sum(0) for label in (1, 5, 0)]
    assert np.transpose(sums) == pytest.approx(np.pad(paths, ((0, 0), (0, 1))), 1e-3)


@pytest.mark.parametrize("form", ["sform", "qform"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_turning_the_head_and_its_optodes_changes_nothing(folder, form, mirror):
    expected = channels(folder)
    turn = np.array([[0, 0.6, 0.8, -30], [0, 0.8, -0.6, 7], [mirror, 0, 0, 50], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(slab(), None)
    image.header.set_zooms(EDGES.diagonal()[:3])
    getattr(image, f"set_{form}")(turn @ EDGES, 1)
    nibabel.save(image, folder / "head.nii")
    (folder / "sub-1_optodes.tsv").write_text(optode_table(turn))
    rows = channels(folder, "--maps", "maps.nii.gz", "--placed", "placed.csv")
    gap = column(rows, "reading") - column(expected, "reading")
    assert np.all(abs(gap) < column(rows, "reading_error"))
    inward = column(rows_of(folder / "placed.csv"), "inward_x", "inward_y", "inward_z")
    assert inward == pytest.approx(np.tile(-turn[:3, 2], (3, 1)), abs=0.03)
    maps = nibabel.load(folder / "maps.nii.gz")
    assert maps.affine == pytest.approx(turn @ EDGES, abs=1e-4)
    assert np.unravel_index(maps.dataobj[..., 0].argmax(), slab().shape) == (10, 8, 6)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Probe 2, March\n\n" + text.replace("\n", "\n\n").rstrip(),
        lambda text: text.replace(",", ";").replace("\t", ";").replace(".", ",") + ";;;;\n",
        lambda text: text.replace("\t", " , ").replace("type", '"Type"').replace("\n", "\r"),
        lambda text: text.replace("mua", "MU_A (1/mm)").replace("\tx", "\tX [mm]"),
    ],
)
def test_tables_may_be_saved_in_other_ways(folder, resave):
    expected = channels(folder, "-n", 300)
    for path in (folder / "tissues.csv", folder / "sub-1_optodes.tsv"):
        path.write_bytes(resave(path.read_text()).encode())
    assert channels(folder, "-n", 300) == expected


def test_reduced_scattering_stands_for_mus(folder):
    expected = channels(folder, "-n", 300)
    reduced = TISSUES.replace("mus", "musp").replace(",1,0.5", ",0.5,0.5").replace("0.8", "0.4")
    (folder / "tissues.csv").write_text(reduced)
    assert channels(folder, "-n", 300) == expected


def test_bids_files_give_units_templates_and_channels(folder):
    expected = channels(folder, "-n", 300)
    (folder / "sub-1_coordsystem.json").write_text(json.dumps({"NIRSCoordinateUnits": "m"}))
    header, source, *detectors = optode_table(unit_mm=1000).splitlines()
    lines = [
        header + "\ttemplate_x\ttemplate_y\ttemplate_z",
        source.replace("source", "source\tn/a\tn/a\tn/a"),
        *(line + "\t9\t9\t9" for line in detectors),
        "D9\tdetector" + "\tn/a" * 6,
    ]
    (folder / "sub-1_optodes.tsv").write_text("\n".join(lines))
    (folder / "channels.tsv").write_text(
        "name\ttype\tsource\tdetector\twavelength_nominal\tunits\n"
        "a\tNIRSCWAMPLITUDE\tS1\tD2\t850.0\tV\n"
        "b\tACCEL\tn/a\tn/a\tn/a\tm/s^2\n"
        "c\tNIRSCWHBO\tS1\tD1\tn/a\tmol/L\n"
        "d\tNIRSCWHBR\tS1\tD1\tn/a\tmol/L\n"
    )
    rows = channels(folder, "-n", 300, "--channels", "channels.tsv")
    assert names(rows) == ["S1-D2 850", "S1-D1 760", "S1-D1 850"]
    assert column(rows, "reading") == pytest.approx(column(expected, "reading")[[3, 0, 1]], 1e-3)
    assert "would destroy the input" in refusal(
        folder, *FNIRS, "--channels", "channels.tsv", "--tof", "sub-1_coordsystem.json"
    )


@pytest.mark.parametrize(
    ("flags", "quality", "warning"),
    [
        (("-n", 2, "--radius", 0.01), "no_photons", "saw no photon"),
        (("-n", 300), "few_photons", "too few photons"),
        (("--target-error", "1%"), "above_target", "fell short of --target-error"),
        (("--max-time", 0.1), "ok", "raise --max-time"),
        (("--max-time", 0.1, "--bins", 1, "--tof", "t.csv"), "ok", "raise --max-time"),
    ],
)
def test_weak_readings_are_marked(folder, flags, quality, warning):
    run = attempt(folder, *FNIRS, *flags, "-q", "--maps", "maps.nii.gz")
    assert (run.returncode, run.stdout) == (0, b"")
    assert warning in run.stderr.decode()
    row = rows_of(folder / "out.csv")[2]
    assert row["quality"] == quality
    seen = quality != "no_photons"
    assert (row["reading_error"] != "", row["dpf"] != "") == (seen, seen)
    assert nibabel.load(folder / "maps.nii.gz").get_fdata().any() == seen


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("5,grey matter,850", "6,grey matter,850", "no row at 850 nm for label 5"),
        ("5,grey matter,850", "1,grey matter,850", "tissues.csv:5: label 1 has a second row"),
        ("0.03", "-0.03", "tissues.csv:2: mua: -0.03"),
        ("0.03", "high", 'mua: must be a number, not "high"'),
        ("0.03", "0,03", "has 8 cells, but the header has 7"),
        ("mua", "mua (1/cm)", "must be in 1/mm"),
        ("mua", "absorbs", 'needs a header with a column "mua"'),
        (",g,", ",h,", "g: needs a number"),
        ("grey matter", '"grey\nmatter"', "a cell cannot hold a line break"),
        ("760", "0.76", "wavelength: 0.76"),
        ("D2", "d1", "a second optode is named d1"),
        ("source", "lamp", 'not "lamp"'),
        ("source", "n/a", "--channels is needed"),
        ("source", "detector", "needs a source and a detector"),
        ("\t15.0", "\tn/a", "S1 has no z"),
        ("\t15.0", "\t28", "is 15 mm from the scalp"),
        ("18.3\t12.2", "12.3\t18.2", "--radius: detectors D1 and D2"),
    ],
)
def test_bad_tables_are_refused(folder, old, new, words):
    for path in (folder / "tissues.csv", folder / "sub-1_optodes.tsv"):
        path.write_text(path.read_text().replace(old, new))
    assert words in refusal(folder, *FNIRS)


@pytest.mark.parametrize(("unit", "unit_mm"), [("m", 1000), ("cm", 10)])
def test_positions_in_another_unit_get_a_hint(folder, unit, unit_mm):
    (folder / "sub-1_optodes.tsv").write_text(optode_table(unit_mm=unit_mm))
    run = attempt(folder, *FNIRS)
    assert (run.returncode, run.stderr.split()[-3:]) == (1, [b"try", b"--units", unit.encode()])
    assert channels(folder, "-n", 10, "--units", unit)[0]["distance_mm"] == "8.000"


@pytest.mark.parametrize(
    ("labels", "affine", "words"),
    [
        (slab() / 2, EDGES, "must be a segmentation"),
        (np.arange(512, dtype=np.int16).reshape(8, 8, 8), EDGES, "more than 254 labels"),
        (slab() * 0, EDGES, "every voxel has label 0"),
        (np.stack([slab()] * 2, -1), EDGES, "one label a voxel"),
        (slab(), EDGES + 0.3 * np.eye(4, k=1), "sheared"),
    ],
)
def test_bad_heads_are_refused(folder, labels, affine, words):
    nibabel.save(nibabel.Nifti1Image(labels, affine), folder / "head.nii")
    assert words in refusal(folder, *FNIRS)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--head", "head.msh"), "not supported: meshes"),
        (("--max-distance", 5), "7 mm apart"),
        (("--maps", "maps.nii"), "must end in .nii.gz"),
        (("--target-error", 5), "such as 1%"),
        (("--placed", "tissues.csv"), "would destroy the input"),
        (("--tof", "out.csv"), "two outputs"),
        (("--channels", "tissues.csv"), 'a column "source"'),
    ],
)
def test_bad_flags_are_refused(folder, flags, words):
    assert words in refusal(folder, *FNIRS, *flags)


def test_the_example_runs(tmp_path):
    shutil.copytree(EXAMPLES / "fnirs", tmp_path, dirs_exist_ok=True)
    succeed(tmp_path, "photon", "-f", "head.json", "--dumpmask", 1, "-F", "nii")
    rows = channels(tmp_path, "--head", "head_vol.nii", "--optodes", "optodes.tsv", "-n", 100)
    assert names(rows[::2]) == [f"S{s}-D{d} 760" for s, d in ("11", "12", "13", "21", "22")]


def test_an_oblique_affine_with_few_digits_is_not_taken_for_sheared(folder):
    turn = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, -0.5, 1))
    nibabel.save(nibabel.Nifti1Image(slab(), (turn @ EDGES).round(3)), folder / "head.nii")
    (folder / "sub-1_optodes.tsv").write_text(optode_table(turn))
    assert column(channels(folder), "distance_mm") == pytest.approx([8, 8, 7, 7], abs=0.05)
