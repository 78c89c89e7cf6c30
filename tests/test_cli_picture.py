"""--png. The tests find the panels by their frames and read the colours in them."""

import numpy as np
import pytest
from command import clear_mesh, clear_volume, outputs, photon
from PIL import Image

DARKEST, BRIGHTEST = (0, 0, 4), (252, 255, 164)


def runs(mask, least):
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, end) for start, end in edges if end - start >= least]


def draw(folder, scene, *flags):
    """Gives the panels, from left to right."""
    photon(folder, scene, "--png", "out.png", *flags)
    pixels = np.asarray(Image.open(folder / "out.png")).astype(int)
    inked = pixels.min(2) < 255
    panels = []
    for columns in runs(inked.sum(0) >= 180, 180):
        (rows,) = runs(inked[:, columns].all(1), 180)
        panels.append(pixels[rows, columns][2:-2, 2:-2])
    return panels


def colour_at(panel, across, down):
    return tuple(panel[int(down * panel.shape[0]), int(across * panel.shape[1])])


@pytest.mark.parametrize("scene", [clear_volume(), clear_mesh()], ids=["volume", "mesh"])
def test_slices_pass_through_the_beam(tmp_path, scene):
    xz, yz, xy = draw(tmp_path, scene)
    assert [panel.shape[:2] for panel in (xz, yz, xy)] == [(600, 500), (600, 400), (600, 750)]
    assert colour_at(xz, 1.5 / 5, 0.5 / 6) == colour_at(yz, 2.5 / 4, 0.5 / 6) == BRIGHTEST
    assert colour_at(xy, 1.5 / 5, 1 - 2.5 / 4) == BRIGHTEST
    assert colour_at(xz, 3.5 / 5, 0.5 / 6) == colour_at(xy, 1.5 / 5, 2.5 / 4) == DARKEST
    lightness = [sum(colour_at(xz, 1.5 / 5, (k + 0.5) / 6)) for k in range(6)]
    assert np.all(np.diff(lightness) < 0)


def test_tissues_are_outlined(tmp_path):
    xz = draw(tmp_path, clear_volume())[0]
    assert list(np.flatnonzero(xz[:, 450].sum(1) > 100)) == [200]


@pytest.mark.parametrize("per_node", ["0", "1"])
def test_elements_and_nodes_are_drawn(tmp_path, per_node):
    xz = draw(tmp_path, clear_mesh(), "-M", "s", "-C", per_node)[0]
    assert sum(colour_at(xz, 1.5 / 5, 0.5)) > sum(colour_at(xz, 0.99, 0.01))


def test_a_flat_volume_has_one_panel_even_with_no_field_saved(tmp_path):
    scene = clear_volume()
    scene["Domain"]["Dim"][1] = 1
    scene["Optode"]["Source"]["Pos"][1] = 0.5
    (xz,) = draw(tmp_path, scene, "-S", "0", "-d", "0")
    assert colour_at(xz, 1.5 / 5, 0.5 / 6) == BRIGHTEST
    assert outputs(tmp_path) == {"out.png"}


def test_a_source_whose_centre_misses_is_cut_where_the_light_is(tmp_path):
    scene = clear_volume()
    scene["Optode"]["Source"] |= {"Type": "slit", "Pos": [1.5, -9, -1], "Param1": [0, 10, 0, 0]}
    xz = draw(tmp_path, scene)[0]
    assert colour_at(xz, 1.5 / 5, 0.5 / 6) == BRIGHTEST
