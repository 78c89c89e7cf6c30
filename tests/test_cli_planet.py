"""`lightfast planet`: its files, as other programs read them, and its refusals."""

import io
import re
import zlib

import meshio
import numpy as np
import pytest
from one_output import refusal, succeed
from PIL import Image

PLANET = ("planet", "--seed", 3, "--planes", 2000)


def heights(folder, *flags, device="cpu"):
    succeed(folder, *PLANET, *flags, "-o", "heights.npy", device=device)
    return np.load(folder / "heights.npy")


def heights_at(folder, points):
    np.save(folder / "points.npy", points)
    return heights(folder, "--points", "points.npy")


def summary_of(folder, *flags):
    return succeed(folder, *PLANET, *flags).decode()


def sea_level(summary):
    return int(re.search(r"below height (-?\d+)", summary)[1])


def directions(latitude, longitude):
    x, y = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude)
    return np.stack(np.broadcast_arrays(x, y, np.sin(latitude)), -1)


def latitudes(height):
    return np.pi * (0.5 - (np.arange(height)[:, None] + 0.5) / height)


def looks_wet(colours):
    colours = colours.astype(int)
    return colours[..., 2] > colours[..., 1]


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("way", [(), ("--brute-force",)])
def test_a_seed_names_one_planet_for_good(tmp_path, device, way):
    """The C tests show that these heights are right; this keeps users' planets from changing."""
    got = heights(tmp_path, "--size", "301x150", *way, device=device)
    assert (got.dtype, got.shape) == (np.int32, (150, 301))
    assert zlib.crc32(got.tobytes()) == 0xA38BEF75


def test_the_seed_matters(tmp_path):
    other = heights(tmp_path, "--size", 64, "--seed", 4)
    assert np.mean(heights(tmp_path, "--size", 64) == other) < 0.1


def test_points_keep_their_shape_and_agree_with_the_map(tmp_path):
    points = 6371 * directions(latitudes(50), np.pi * ((np.arange(100) + 0.5) / 50 - 1))
    got = heights_at(tmp_path, np.asfortranarray(points.astype(">f8")))
    # The two round their directions differently, which moves a few points across a plane.
    assert np.mean(got == heights(tmp_path, "--size", 100)) > 0.999
    assert heights_at(tmp_path, np.array([0, 0, 5], np.int8)).shape == ()
    assert heights_at(tmp_path, np.zeros((0, 3))).shape == (0,)


def test_the_height_map_spans_sixteen_bits(tmp_path):
    summary = summary_of(tmp_path, "--size", "90x41", "--as", "heights", "-o", "out.png")
    low, high = map(int, re.search(r"0 is height (\S+), and 65535 is (\S+)", summary).groups())
    greys = np.array(Image.open(tmp_path / "out.png"), float)
    assert (greys.min(), greys.max()) == (0, 65535)
    assert np.array_equal(
        np.rint(low + greys * (high - low) / 65535), heights(tmp_path, "--size", "90x41")
    )


@pytest.mark.parametrize("ocean", [0, 0.3, 0.8, 1])
def test_the_map_floods_the_share_of_the_area_asked_for(tmp_path, ocean):
    summary = summary_of(tmp_path, "--size", 300, "--ocean", ocean, "-o", "out.png")
    wet = heights(tmp_path, "--size", 300) < sea_level(summary)
    assert np.average(wet, weights=np.cos(latitudes(150)) + 0 * wet) == pytest.approx(
        ocean, abs=0.02
    )
    tropics = slice(55, 95)
    colours = np.array(Image.open(tmp_path / "out.png"))
    assert np.mean(looks_wet(colours)[tropics] == wet[tropics]) > 0.97


def test_the_globe_shows_the_place_asked_for_with_east_to_the_right(tmp_path):
    view = ("--latitude", 30, "--longitude", -110, "--ocean", 0.5)
    summary = summary_of(tmp_path, "--as", "globe", "--size", "141x101", *view, "-o", "out.png")
    pixels = np.array(Image.open(tmp_path / "out.png"))
    assert pixels.shape == (101, 141, 4)
    up, right = (np.mgrid[50:-51:-1, -70:71]) / (0.94 * 101 / 2)
    radius = np.hypot(up, right)
    assert np.all(pixels[radius < 0.98, 3] == 255)
    assert np.all(pixels[radius > 1.06, 3] == 0)

    middle = directions(np.radians(30), np.radians(-110))
    east = np.cross([0, 0, 1], middle) / np.cos(np.radians(30))
    seen = radius < 0.6
    weights = np.stack([right[seen], up[seen], np.sqrt(1 - radius[seen] ** 2)], -1)
    wet = heights_at(tmp_path, weights @ [east, np.cross(middle, east), middle]) < sea_level(
        summary
    )
    assert 0.2 < wet.mean() < 0.8
    assert np.mean(looks_wet(pixels[seen]) == wet) > 0.97


@pytest.mark.parametrize("size", [4, 50])
def test_the_mesh_is_closed_and_faces_outwards(tmp_path, size):
    summary = summary_of(tmp_path, "--size", size, "--relief", 0.01, "-o", "out.ply")
    mesh = meshio.read(tmp_path / "out.ply")
    faces = mesh.cells_dict["triangle"]
    edges = {tuple(face[[i, i - 1]]) for face in faces for i in range(3)}
    assert len(edges) == 3 * len(faces)
    assert edges == {(b, a) for a, b in edges}
    assert len(mesh.points) - len(edges) // 2 + len(faces) == 2
    assert np.linalg.det(mesh.points[faces]).min() > 0

    land = np.maximum(heights_at(tmp_path, mesh.points) - sea_level(summary) + 0.5, 0)
    above = np.linalg.norm(mesh.points, axis=1) - 1
    assert 0 < above.max() <= 0.0101
    assert above == pytest.approx(land * above.max() / land.max(), abs=1e-6)


def test_a_pipe_gets_the_array_and_no_summary(tmp_path):
    piped = succeed(tmp_path, *PLANET, "--size", 8, "--as", "array", "-o", "/dev/stdout")
    assert np.array_equal(np.load(io.BytesIO(piped)), heights(tmp_path, "--size", 8))
    assert b"Planet" not in piped


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--planes 0 -o old.npy", "--planes: must be a whole number from 1"),
        ("--size 0x5 -o old.npy", "--size: must be W or WxH"),
        ("--size 5x -o old.npy", "--size: must be W or WxH"),
        ("--size 65537 -o old.npy", "--size: must be W or WxH"),
        ("--size 65536x65536 -o old.npy", "more than 1073741824 points"),
        ("--size 8", "name a file to write"),
        ("-o out.jpg", "must end in .npy, .png or .ply"),
        ("--as globe -o old.npy", "globe makes a .png file"),
        ("--longitude 5 -o out.png", "--longitude: applies only with --as globe"),
        ("--points bad.npy -o out.png", "--points: applies only to a .npy output"),
        ("--points bad.npy -o old.npy", "bad.npy: points[2]: (0, 0, 0) has no direction"),
        (
            "--points old.npy -o out.npy",
            "old.npy: the shape must end in 3, for x, y and z, but is (4,)",
        ),
        ("--points bad.npy -o ./bad.npy", "would destroy the input"),
        ("--points none.npy -o old.npy/out.npy", "old.npy"),
    ],
)
def test_refusals(tmp_path, flags, words):
    np.save(tmp_path / "old.npy", np.arange(4))
    np.save(tmp_path / "bad.npy", np.diag([1.0, 1, 0]))
    assert words in refusal(tmp_path, "planet", *flags.split())
