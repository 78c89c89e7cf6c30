"""Spheres and planets from Python, against the commands."""

import io

import lightfast
import numpy as np
import pytest
from one_output import succeed
from PIL import Image

SMALL = {"size": (48, 32), "samples": 2, "occlusion": 2, "device": "cpu"}
POSITIONS = np.array([[0, 0, 0], [1.5, 0, 0], [0, 2, 1]])


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))


def by_command(folder, *words):
    flags = "--size", "48x32", "--samples", "2", "--occlusion", "2"
    succeed(folder, "spheres", *words, *flags, "-o", "out.png")
    return pixels_of((folder / "out.png").read_bytes())


def test_a_files_frame_is_drawn_as_the_command_draws_it(tmp_path):
    (tmp_path / "a.xyz").write_text("1\n\nC 0 0 0\n3\n\nO 0 0 0\nH 1.5 0 0\nN 0 2 1\n")
    expected = by_command(tmp_path, "a.xyz", "--frames=-1", "--rotate=30,10", "--hide=H")
    options = SMALL | {"rotate": (30, 10), "hide": "H"}
    drawn = lightfast.spheres(tmp_path / "a.xyz", frame=-1, **options)
    assert np.array_equal(drawn.pixels, expected)
    assert np.array_equal(pixels_of(drawn.plot().data), expected)

    positions = POSITIONS.copy()
    drawn = lightfast.spheres(positions, names=["O", "H", "N"], **options)
    assert np.array_equal(drawn.pixels, expected)
    assert np.array_equal(positions, POSITIONS)
    with pytest.raises(ValueError, match="has only frames 0 to 1"):
        lightfast.spheres(tmp_path / "a.xyz", frame=-3, **SMALL)


def test_arrays_are_drawn_as_a_table_of_them_is(tmp_path):
    radii, colors = [0.5, 1, 0.7], [[255, 0, 0], [0, 90, 9], [1, 2, 200]]
    np.save(tmp_path / "a.npy", np.column_stack([POSITIONS, radii, colors]))
    columns = "a.npy", "--columns=x,y,z,radius,red,green,blue"
    drawn = lightfast.spheres(POSITIONS, radii=radii, colors=colors, **SMALL)
    assert np.array_equal(drawn.pixels, by_command(tmp_path, *columns))
    drawn = lightfast.spheres(POSITIONS, radii=radii, values=POSITIONS[:, 1], **SMALL)
    assert np.array_equal(drawn.pixels, by_command(tmp_path, *columns, "--color-by=y"))
    drawn = lightfast.spheres(random=20, seed=3, **SMALL)
    assert np.array_equal(drawn.pixels, by_command(tmp_path, "--random=20", "--seed=3"))


@pytest.mark.parametrize(
    ("positions", "options", "error", "message"),
    [
        (POSITIONS.T[:2].T, {}, ValueError, r"positions: must have the shape \(n, 3\)"),
        (POSITIONS[:0], {}, ValueError, "there are no particles"),
        (POSITIONS * np.nan, {"radii": 1}, ValueError, r"positions\[0\]"),
        (POSITIONS, {"radii": [1, 2]}, ValueError, "radii: must have the shape"),
        (POSITIONS, {"radii": [1, -2, 1]}, ValueError, r"radii\[1\]"),
        (POSITIONS, {"colors": [0, 0, 256]}, ValueError, "colors: must be from"),
        (POSITIONS, {"zom": 2}, ValueError, "did you mean --zoom"),
        (POSITIONS, {"output": "a.png"}, TypeError, "output: applies only to the command"),
        ("missing.pdb", {}, OSError, "missing.pdb"),
    ],
)
def test_bad_particles(positions, options, error, message):
    with pytest.raises(error, match=message):
        lightfast.spheres(positions, **SMALL, **options)


def test_a_planet_has_the_commands_heights_and_map(tmp_path):
    options = {"seed": 4, "planes": 200, "device": "cpu"}
    planet = lightfast.planet(size=512, ocean=0.3, **options)
    flags = "planet", "--seed=4", "--planes=200"
    succeed(tmp_path, *flags, "--size=512", "-o", "map.npy")
    assert np.array_equal(planet.heights, np.load(tmp_path / "map.npy"))
    succeed(tmp_path, *flags, "--size=512", "--ocean=0.3", "-o", "map.png")
    planet.plot().save(tmp_path / "ours.png")
    assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "map.png").read_bytes()
    with pytest.raises(ValueError, match=r"must end in \.png"):
        planet.plot().save(tmp_path / "ours.jpg")
    with pytest.raises(FileNotFoundError, match=r"/absent/ours\.png'$"):
        planet.plot().save(tmp_path / "absent" / "ours.png")
    with pytest.raises(NotADirectoryError, match=r"ours\.png/b\.png"):
        planet.plot().save(tmp_path / "ours.png" / "b.png")

    points = np.random.default_rng(1).normal(size=(4, 5, 3))
    np.save(tmp_path / "points.npy", points)
    succeed(tmp_path, *flags, "--points=points.npy", "-o", "at.npy")
    assert np.array_equal(lightfast.planet(points, **options).heights, np.load(tmp_path / "at.npy"))
    assert lightfast.planet(points[:0], **options).heights.shape == (0, 5)
