"""Runs that end at a precision, maps of errors, and readings that rest on little."""

import numpy as np
import pytest
from command import (
    clear_mesh,
    clear_volume,
    cloudy,
    detected_of,
    field_of,
    outputs,
    photon,
    refusal,
    report_of,
)


@pytest.mark.parametrize(("make", "target"), [(clear_volume, "5%"), (clear_mesh, "0.05")])
def test_a_run_stops_once_every_reading_is_precise(tmp_path, make, target):
    report = report_of(tmp_path, cloudy(make()), "-n", "1e9", "-d", "0", "--target-error", target)
    worst = max(reading["error"] / reading["weight"] for reading in report["detectors"])
    assert report["target"] == {
        "of": "readings",
        "wanted": 0.05,
        "reached": pytest.approx(worst),
        "met": True,
    }
    assert 0.035 < worst <= 0.05
    assert outputs(tmp_path) == {"out.jnii"}


def test_what_fell_short_is_named(tmp_path):
    scene = cloudy(clear_volume())
    scene["Session"]["Photons"] = 4000
    scene["Optode"]["Detector"] += [[0, 2, 2, 0.3], [9, 9, 9, 1]]
    summary = photon(tmp_path, scene, "--target-error", "1%")
    shortfalls = summary.partition("Target     1% NOT met")[2]
    assert "detector 1: " in shortfalls
    assert "detector 3: too few photons\n" in shortfalls
    assert "detector 4: no photons\n" in shortfalls
    assert summary.count("; too few photons to trust") == 1
    supports = [reading["support"] for reading in report_of(tmp_path, scene)["detectors"]]
    assert supports == ["enough", "enough", "few", "none"]


def test_a_box_and_a_label_of_the_same_voxels_are_one_target(tmp_path):
    flags = ("-n", "1e5", "--target-error", "2%", "--target-region")
    label = report_of(tmp_path, cloudy(clear_volume()), *flags, "2")
    box = report_of(tmp_path, cloudy(clear_volume()), *flags, "0,0,2,5,4,6")
    other = report_of(tmp_path, cloudy(clear_volume()), *flags, "1")
    assert label["target"] == box["target"] != other["target"]
    assert label["target"]["met"]
    assert label["photons"] < 1e5


@pytest.mark.parametrize("cells", ["-M g", "-M s -C 0", "-M s -C 1"])
def test_a_region_of_a_mesh_is_a_target(tmp_path, cells):
    flags = f"-n 1e4 --target-error 0.1% --target-region 1 {cells}"
    assert "NOT met; raise -n. The region has 0." in photon(
        tmp_path, cloudy(clear_mesh()), *flags.split()
    )


def test_the_error_map_gives_the_spread_between_seeds(tmp_path):
    runs = []
    for seed in "12":
        photon(tmp_path, cloudy(clear_volume()), "-n", "5000", "-E", seed, "--error-map")
        runs.append((field_of(tmp_path)[..., 0, 0], field_of(tmp_path, "out_err")[..., 0, 0]))
    (first, first_error), (second, second_error) = runs
    assert 0.7 < np.std((first - second) / np.hypot(first_error, second_error)) < 1.4


def test_an_aperture_keeps_the_light_near_the_axis(tmp_path):
    scene = cloudy(clear_volume())
    scene["Optode"]["Detector"] = {"Pos": [2, 2, 0], "R": 2, "NA": 0.5}
    photon(tmp_path, scene, "-w", "V")
    assert 0.4 < np.hypot(*detected_of(tmp_path)["v"].T[:2]).max() <= 0.5


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--target-error 5", "--target-error: must be above 0 and below 100%"),
        ("--target-region 1", "needs --target-error"),
        ("--target-error 1% --target-region 7", "no cell has that label"),
        ("--target-error 1% --target-region 1,2,3", "must be a label from 1, or a box"),
        ("--target-error 1% --target-region 9,9,9,12,12,12", "the box holds the centre of no cell"),
        ('--target-error 1% -j {"Optode":{"Detector":null}}', "there is no detector"),
    ],
)
def test_a_target_that_cannot_be_met_is_refused(tmp_path, flags, cause):
    assert cause in refusal(tmp_path, clear_volume(), *flags.split())
