"""`lightfast spheres`. Each file is checked by drawing the same particles from a plain table."""

import gzip
import io
import os
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

POINTS = [(0.5, 1.0, 2.0), (3.0, 1.5, 2.5), (1.5, 4.0, -1.25)]
SMALL = ("--size", "40x30", "--samples", "1", "--occlusion", "2", "--device", "cpu")


def command(*flags):
    return [os.environ["LIGHTFAST"], "spheres", *SMALL, *map(str, flags)]


def attempt(folder, content, *flags, name="in", **options):
    if isinstance(content, np.ndarray):
        stream = io.BytesIO()
        np.save(stream, content)
        content = stream.getvalue()
    if content is not None:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        flags = (*flags, name)
    line = command("-o", "out.png", *flags)
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=60, **options)


def pixels(path):
    return np.asarray(Image.open(path)).astype(int)


def draw(folder, content, *flags, picture="out.png", **options):
    run = attempt(folder, content, *flags, **options)
    assert (run.returncode, run.stderr) == (0, "")
    return pixels(folder / picture)


def rows(form, *columns, points=POINTS):
    return "".join(form.format(*p, *rest) + "\n" for p, *rest in zip(points, *columns, strict=True))


def pdb(names, elements=("",) * 3, record="ATOM  ", residue="ALA", alternative=" ", points=POINTS):
    site = "{3:4}" + f"{alternative}{residue:3} A   1    "
    form = record + "    1 " + site + "{0:8.3f}{1:8.3f}{2:8.3f}  1.00{2:6.2f}          {4:>2}"
    return rows(form, names, elements, points=points)


def dump(names, body, box="pp pp pp\n0 8\n0 8\n-2 6", count=3):
    top = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {box}\n"
    return f"{top}ITEM: ATOMS {names}\n{body}"


def fractions(edges, corner):
    scaled = (np.array(POINTS) - corner) @ np.linalg.inv(edges)
    return rows("{} {} {} {}", "CNO", points=scaled)


def mmcif(*models):
    items = "Cartn_x Cartn_y Cartn_z type_symbol label_atom_id label_alt_id pdbx_PDB_model_num"
    head = "".join(f"_atom_site.{item}\n" for item in items.split())
    return f"data_T\n#\nloop_\n_entity.id\n1\nloop_\n{head}{''.join(models)}#\nloop_\n_other.id\n"


FAR = [(9, 9, 9)] * 3
XYZ = "3\nwater, nearly\n" + rows("{3} {0} {1} {2}", "CNO")
CSV = "x,y,z,element\n" + rows("{},{},{},{}", "CNO")
TILTED = [[8, 0, 0], [-2, 4, 0], [1, 2, 8]]
# Bondi's radii, and Jmol's colours made 18% paler.
ATOMS = "x,y,z,radius,color\n" + rows(
    "{},{},{},{},{}", (1.7, 1.55, 1.52), ("#a4a4a4", "#5570f9", "#ff3939")
)
SAME_ATOMS = {
    "xyz": XYZ,
    "xyz saved on windows": "\ufeff" + XYZ.replace("\n", "\r\n") + "\r\n",
    "xyz with bare returns": XYZ.replace("\n", "\r").rstrip(),
    "xyz with numbers and more": "\n 3\n\n" + rows("{3}\t{0:e} {1} {2} 0.1 F", (6, 7, 8)),
    "xyz with labels": "3\n\n" + rows("{3} {0} {1} {2}", ("c", "N12", "O_w")),
    "xyz with atom names": "3\n\n" + rows("{3} {0} {1} {2}", ("CA", "NE", "OW")),
    "xyz in two gzip members": gzip.compress(XYZ[:9].encode()) + gzip.compress(XYZ[9:].encode()),
    "extended xyz": '3\nLattice="1 0 0" properties = "f:R:2:pos:R:3:Z:I:1" pbc="T T T"\n'
    + rows("9 9 {} {} {} {}", (6, 7, 8)),
    "pdb": "HEADER    TEST\n" + pdb((" X1", " X2", " X3"), "CNO") + "TER\nEND\n",
    "pdb without elements": pdb(("CA", " NE2", "1OH")),
    "pdb with alternatives": pdb("CNO", alternative="B") + pdb("CNO", alternative="C", points=FAR),
    "mmcif": mmcif(rows('{} {} {} {} "O5\'" {} 1', "CNO", ".A."), "9 9 9 C CA B 1\n"),
    "dump": "ITEM: UNITS\nreal\n" + dump("id xu yu zu element", rows("7 {} {} {} {} ", "CNO")),
    "scaled dump": dump("xs ys zs element", fractions(8 * np.eye(3), (0, 0, -2))),
    "tilted dump": dump(
        "xs ys zs element",
        fractions(TILTED, (1, 0, 0)),
        "xy xz yz pp pp pp\n-1 10 -2\n0 6 1\n0 8 2",
    ),
    "dump with edges": dump(
        "xsu ysu zsu element",
        fractions(TILTED, (1, 2, 3)),
        "abc origin pp pp pp\n8 0 0 1\n-2 4 0 2\n1 2 8 3",
    ),
    "csv": CSV,
    "csv from a spreadsheet": "Run 5, day 2;;;;\n;;;;\nX (nm);Y (nm);Z (nm);Element;\n"
    + rows("{};{};{};{};\n;;;;", "CNO").replace(".", ","),
    "csv with a total": CSV + "5,6.5,3.25,Total\n",
    "csv with sums and no frame": "name;frame;x;y;z;element\r\n"
    + rows("a;0;{};{};{};{}\r", "CNO")
    + ';;;;;\r\n"SUM:";;5;6,5;3,25;\r\n# the end',
    "csv with quotes": '"note","Position.X","Position.Y","Position.Z","Species"\n'
    + rows('"a, ""b""", {}, {}, {}, "{}"', "CNO"),
    "tabs with an empty column": "x\ty\tz\tnote\tsymbol\n" + rows("{}\t{}\t{}\t\t{}", "CNO"),
    "numpy's text": "# made by hand\n# x y z element\n" + rows("  {}  {}  {}  {}", "CNO"),
}


@pytest.fixture(scope="module")
def atoms(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("atoms"), ATOMS)


@pytest.mark.parametrize("name", SAME_ATOMS)
def test_every_format_gives_the_same_atoms(tmp_path, atoms, name):
    assert np.array_equal(draw(tmp_path, SAME_ATOMS[name]), atoms)


RADII = np.array([[1.7], [1.55], [1.52]])
BYTES = np.array([[164, 164, 164], [85, 112, 249], [255, 57, 57]])
TABLE = np.hstack([POINTS, RADII, BYTES])


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (TABLE, ()),
        (np.asfortranarray(np.hstack([POINTS, RADII, BYTES / 255]), ">f4"), ()),
        (np.hstack([2 * RADII, BYTES, POINTS, RADII]), ("--columns", "diameter,r,g,b,x,y,z,-")),
        (TABLE.view([("pos", "f8", 3), ("radius", "f8"), ("color", "f8", 3)])[:, 0], ()),
        ("".join(",".join(map(str, row)) + "\n" for row in TABLE), ()),
        (dump("type x y z", rows("{3} {0} {1} {2}", "213")), ("--elements", "1=N,2=c,3=O")),
        (
            "3\nAtoms. Timestep: 0\n" + rows("{3} {0} {1} {2}", "123"),
            (
                "--radius",
                "0.85,2=0.775,3=0.76",
                "--scale",
                2,
                "--color",
                "#a4a4a4,2=#5570f9,3=#ff3939",
            ),
        ),
        (pdb("CNO") + pdb("OOO", record="HETATM", residue="HOH", points=FAR), ("--hide", "hoh")),
        (XYZ.replace("3", "4", 1) + "Fe 9 9 9\n", ("--hide", "Fe")),
    ],
    ids=range(9),
)
def test_arrays_and_flags_give_the_same_atoms(tmp_path, atoms, content, flags):
    assert np.array_equal(draw(tmp_path, content, *flags), atoms)


def test_a_pipe_is_read_and_written(tmp_path, atoms):
    run = subprocess.run(
        command("/dev/stdin", "-o", "/dev/stdout"), input=XYZ.encode(), capture_output=True
    )
    assert run.stdout.endswith(b"IEND\xaeB`\x82")
    assert np.array_equal(pixels(io.BytesIO(run.stdout)), atoms)


def test_calcium_is_told_from_an_alpha_carbon(tmp_path):
    ions = pdb(("CA",) * 3, record="HETATM", residue=" CA")
    assert np.array_equal(draw(tmp_path, ions), draw(tmp_path, pdb("XXX", ("Ca",) * 3)))
    assert not np.array_equal(draw(tmp_path, ions), draw(tmp_path, pdb(("CA",) * 3)))


def test_rows_read_in_parallel_keep_their_order_and_lines(tmp_path):
    table = np.random.default_rng(1).integers(0, 200, (20000, 6))
    lines = [" ".join(map(str, row)) for row in table]
    assert np.array_equal(draw(tmp_path, "\n".join(lines)), draw(tmp_path, table))
    lines[8191] = lines[8192] = lines[19000] = "1 2 oops 4 5 6"
    assert "in:8192: expected a number for z" in attempt(tmp_path, "\n".join(lines)).stderr


@pytest.mark.parametrize(
    ("values", "flags", "colours"),
    [
        ((5, 7, 6), (), ("#440154", "#fde725", "#21918c")),
        ((-3, "", 1), ("--color-range", "0,2"), ("#440154", "#bebebe", "#21918c")),
        ("qpq", (), ("#5b9bd9", "#f2a541", "#5b9bd9")),
    ],
)
def test_colour_by_a_column(tmp_path, values, flags, colours):
    form = "{},{},{},{}"
    given = draw(tmp_path, "x,y,z,c_PE\n" + rows(form, values), "--color-by", "c_pe", *flags)
    assert np.array_equal(given, draw(tmp_path, "x,y,z,color\n" + rows(form, colours)))


@pytest.mark.parametrize("name", ["c_pe[1]", "e[", "a.b"])
def test_a_field_of_an_array_may_have_any_name(tmp_path, name):
    atoms = [(0, 0, 0, 1), (2, 0, 0, 5)]
    odd, plain = (np.array(atoms, [(n, "f4") for n in (*"xyz", last)]) for last in (name, "e"))
    expected = draw(tmp_path, plain, "--color-by", "e")
    assert np.array_equal(draw(tmp_path, odd, "--color-by", name), expected)


def test_a_missing_radius_comes_from_the_spacing(tmp_path):
    lattice = 2e-9 * np.indices((4, 4, 4)).reshape(3, -1).T
    assert np.array_equal(draw(tmp_path, lattice), draw(tmp_path, lattice, "--radius", 1.1e-9))


def red_spot(picture):
    """Where it is from the middle, in pixels right and up."""
    y, x = np.nonzero(picture[..., 0] > picture[..., 2] + 30)
    return np.sign(np.round([x.mean() - 19.5, 14.5 - y.mean()])).tolist()


@pytest.mark.parametrize(
    ("flags", "spot"),
    [
        (("--view", "front"), [1, -1]),
        (("--view", "back"), [-1, -1]),
        (("--view", "left"), [-1, -1]),
        (("--view", "right"), [1, -1]),
        (("--view", "top"), [1, 1]),
        (("--view", "bottom"), [1, -1]),
        (("--view", "front", "--rotate", "-90"), [-1, -1]),
        (("--view", "front", "--rotate", "0,90"), [1, 1]),
        (("--view", "top", "--rotate", "0,0,90"), [-1, 1]),
        (("--view", "top", "--center", "3,3,-3", "--zoom", 2), [0, 0]),
    ],
)
def test_views_are_not_mirrored(tmp_path, flags, spot):
    pair = "x,y,z,r,color\n3,3,-3,1,red\n0,0,0,1,blue\n"
    assert red_spot(draw(tmp_path, pair, "--orthographic", *flags)) == spot


def test_a_transparent_picture_lies_on_any_background(tmp_path):
    clear = draw(tmp_path, XYZ, "--samples", 8, "--transparent")
    solid = draw(tmp_path, XYZ, "--samples", 8, "--background", "#204060")
    alpha = clear[..., 3:] / 255
    assert {0, 1} < set(alpha.flat)
    assert np.abs(clear[..., :3] * alpha + np.array([32, 64, 96]) * (1 - alpha) - solid).max() < 1.5


def test_threads_vector_widths_and_brute_force_change_no_byte(tmp_path):
    flags = ("--random", 300, "--samples", 3, "--occlusion", 9, "--size", "45x35")
    first = draw(tmp_path, None, *flags)
    assert np.array_equal(first, draw(tmp_path, None, *flags, "--brute-force", "--threads", 3))
    assert not np.array_equal(first, draw(tmp_path, None, *flags, "--seed", 2))
    for simd in "baseline", "avx2":
        run = attempt(tmp_path, None, *flags, env={**os.environ, "LIGHTFAST_SIMD": simd})
        assert run.returncode == 0 or "this CPU goes up to" in run.stderr
        assert np.array_equal(first, pixels(tmp_path / "out.png"))


MOVED = [[(x + 6 * step, y, z) for x, y, z in POINTS] for step in range(3)]
TRAJECTORIES = {
    "xyz": "".join("3\n\n" + rows("C {} {} {}", points=p) + "\n" for p in MOVED),
    "pdb": "".join(f"MODEL 1\n{pdb('CCC', points=p)}ENDMDL\n" for p in MOVED) + "CONECT\nEND\n",
    "mmcif": mmcif(*(rows("{} {} {} C C . " + str(i), points=p) for i, p in enumerate(MOVED))),
    "dump": "".join(dump("element x y z", rows("C {} {} {}", points=p)) for p in MOVED),
    "csv": "frame,x,y,z\n"
    + "".join(rows(f"{i},{{}},{{}},{{}}", points=p) for i, p in enumerate(MOVED)),
    "npy": np.array(MOVED),
}


@pytest.mark.parametrize("name", TRAJECTORIES)
def test_frames_share_one_camera(tmp_path, name):
    flags = ("--view", "top", "--orthographic", "--transparent", "--radius", 1, "--samples", 16)
    assert attempt(tmp_path, TRAJECTORIES[name], *flags).returncode == 0
    pictures = sorted(tmp_path.glob("out*"))
    assert [path.name for path in pictures] == [f"out-000{i}.png" for i in range(3)]
    covers = [pixels(path)[..., 3].sum(axis=0) for path in pictures]
    middles = [np.average(np.arange(40), weights=cover) for cover in covers]
    assert np.diff(middles) == pytest.approx(6 * 0.92 * 40 / 16.5, abs=0.1)


@pytest.mark.parametrize(
    ("frames", "names"),
    [("-1", ["out.png"]), ("::2", ["out-0000.png", "out-0002.png"]), ("1:1", ["out.png"])],
)
def test_frames_are_chosen(tmp_path, frames, names):
    assert attempt(tmp_path, TRAJECTORIES["xyz"], "--frames", frames).returncode == 0
    assert sorted(path.name for path in tmp_path.glob("out*")) == names


def test_a_run_may_start_empty_and_still_be_growing(tmp_path, atoms):
    full = dump("x y z element", rows("{} {} {} {}", "CNO"))
    growing = dump("x y z element", "", count=0) + full + full[:-20]
    assert np.all(draw(tmp_path, growing, "--frames", "0:1", picture="out-0000.png") == 255)
    assert np.array_equal(pixels(tmp_path / "out-0001.png"), atoms)


REFUSALS = [
    ("", (), "in: the file is empty"),
    (XYZ.encode("utf-16"), (), "in: the file is in UTF-16"),
    (gzip.compress(XYZ.encode())[:-9], (), "in: the gzip stream is damaged"),
    (gzip.compress(bytes(1 << 20)) * 101, (), "in: it unpacks to more than 100 MB"),
    ("Dear reader\n", (), "in: it is not XYZ"),
    (XYZ.replace("3", "4", 1), (), "in:1: this line gives 4 atoms, but the file ends after 3"),
    (XYZ.replace("3", "2", 1), (), "in:5: expected the end, or the number of atoms"),
    ("99999999999\n\n", (), "in:1: 99999999999 atoms are past the limit"),
    ("0\n\n", (), "in: there are no particles"),
    (XYZ + XYZ + XYZ.replace("4.0", "nan"), (), 'in:15: expected a number for y, but found "nan"'),
    (XYZ.replace(" 2.5", ""), (), "in:4: expected 4 values (element, x, y, z), but found 3"),
    ("1\nProperties=pos:R\n0 0 0\n", (), "in:2: expected properties such as pos:R:3"),
    (pdb("CNO").replace("3.000", "*****"), (), "in:2: expected a number for x"),
    (pdb("CNO")[:-30], (), "in:3: an atom's record needs x, y and z in columns 31 to 54"),
    ("HEADER    NOTHING\n", (), "in: there is no ATOM"),
    (mmcif("1 2 3 C\n"), (), "in:14: expected 7 values"),
    (dump("id type", "1 1\n" * 3), (), "in:9: x, y and z are not all among the columns"),
    (dump("x y z", "", "pp\n0 1\n0\n0 1"), (), "in:7: expected the numbers of one side"),
    ("ITEM: TIMESTEP\n0\n", (), "in:2: expected a line that starts with ITEM:, but the file ends"),
    ("a,b,c,mass\n1,2,3,4\n", (), "in:1: x, y and z are not all among the columns"),
    ("1,2,3,4,5\n", (), "in:1: a table of 5 columns needs a header"),
    ("x,y,z\n1,5,2,5,3,5\n", (), "in:2: expected 3 values (x, y, z), but found 6"),
    ("x,y,z\n1,2,3\n#N/A,2,3\n", (), 'in:3: expected a number for x, but found "#N/A"'),
    ("x,y,z,r\n1,2,3,-1\n", (), "in:2: expected a radius of 0 or more"),
    (CSV + "1.7,2.2,1.1,Mean\n5,6.5,3.25,Total\n", (), 'in:5: "Mean" may be a summary'),
    (CSV + "1,1,1,Total\n2,2,2,C\n2,2,2,Total", (), 'in:7: "Total" may be a summary'),
    ("frame,x,y,z\n1,0,0,0\n0,0,0,0\n", (), "in:3: frame 0 comes after frame 1"),
    (np.zeros((4, 5)), (), "in: an array of shape (4, 5) has 5 columns"),
    (np.zeros(3), (), "in: expected numbers in the shape (particles, columns)"),
    (np.array([[0, 0, 0], [0, np.inf, 0]]), (), "in: frame 0, row 1: expected a number for y"),
    (CSV, ("--color-by", "q"), 'in:1: there is no column "q" to colour by, only x, y, z, element'),
    (XYZ, ("--hide", "HOH"), '--hide: no element, type, residue or class is called "HOH"'),
    (XYZ, ("--color", "C=puce"), "--color: expected a colour"),
    (XYZ, ("--frames", "1"), "--frames: in has only frames 0 to 0"),
    (XYZ, ("--size", "20000x10"), "--size: must be like 960x720"),
    (XYZ, ("--random", 5), "give only one of a file or --random"),
    (XYZ, ("-o", "out.jpg"), "-o (--output): must be the name of a PNG file"),
    (XYZ, ("-o", "./in"), 'writing "./in" would destroy the input'),
    ("bad input", ("-o", "in/out.png"), 'cannot make the folder "in/"'),
    (None, ("absent.xyz",), 'cannot open "absent.xyz"'),
]


@pytest.mark.parametrize(("content", "flags", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_bad_input_is_named_and_leaves_nothing(tmp_path, content, flags, message):
    run = attempt(tmp_path, content, *flags)
    assert run.returncode == 1
    assert run.stderr.startswith(f"lightfast: {message}")
    assert run.stderr.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} <= {"in"}


def test_a_numbered_picture_never_replaces_the_input(tmp_path):
    run = attempt(tmp_path, XYZ + XYZ, name="out-0001.png")
    assert "would destroy the input" in run.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [XYZ + XYZ]


def test_a_full_disk_keeps_the_earlier_pictures(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    (tmp_path / "out-0000.png").write_text("earlier")
    run = attempt(tmp_path, "0\n\n" + XYZ, preexec_fn=limit)
    assert "out-0001.png" in run.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out-0000.png"}
    assert (tmp_path / "out-0000.png").read_text() == "earlier"


def test_an_interrupt_leaves_no_picture(tmp_path):
    (tmp_path / "in").write_text(XYZ * 300)
    line = command("in", "--samples", 64, "--occlusion", 4096)
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(tmp_path.glob("*.part")):
            time.sleep(0.005)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
