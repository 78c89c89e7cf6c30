"""What the command prints, and its report."""

import fcntl
import json
import math
import os
import re
import struct
import subprocess
import termios

import pytest
from command import (
    EXAMPLES,
    GATE_S,
    MUA,
    UNIT_MM,
    clear_mesh,
    clear_volume,
    command_line,
    photon,
    refusal,
)

TRANSMITTED = math.exp(-MUA * 3)


def lightfast(*arguments):
    return subprocess.run([os.environ["LIGHTFAST"], *arguments], capture_output=True, text=True)


def number_after(pattern, text):
    return float(re.search(pattern + r" *([0-9.e+-]+)", text)[1])


def test_lines_that_scripts_search_for(tmp_path):
    text = photon(tmp_path, clear_volume(), "-D", "P")
    for pattern in (
        r"Progress: \[=+\] 100%",
        r"kernel complete: \t\d+ ms",
        r"detected 1000 photons, total: 1000",
        r"compressing data \[zlib\] \.\.\.compression ratio: [\d.]+%\tafter encoding: [\d.]+%",
        r"simulated 1000 photons \(1000\) with \d+ threads \(repeat x1\)",
        r"MCX simulation speed: \d+\.\d\d photon/ms",
        r"total simulated energy: 1000\.00\tabsorbed: \d+\.\d{5}%",
    ):
        assert re.search(pattern, text), pattern
    assert number_after("absorbed:", text) == pytest.approx(100 * (1 - TRANSMITTED), abs=1e-3)
    assert number_after("alpha=", text) == pytest.approx(1 / (1000 * UNIT_MM**2 * GATE_S))


def test_the_summary_names_units_places_and_readings(tmp_path):
    text = photon(tmp_path, clear_volume())
    for part in (
        "1000, seed 7",
        "2.5 x 2 x 3 mm: 5 x 4 x 6 voxels of 0.5 mm",
        "pencil centred at (0.75, 1.25, 0) mm, along (0, 0, 1)",
        "in medium 1: mua 0.2/mm",
        "fluence rate in 1/(mm^2 s)",
        "no photons",
    ):
        assert part in text
    assert number_after("1000 photons:", text) == pytest.approx(TRANSMITTED, rel=1e-3)
    assert not re.search(r"\+- 0(\.0+e\+00)?[ %]|nan|Progress", text)


@pytest.mark.parametrize("make_scene", [clear_volume, clear_mesh])
def test_a_dark_detector_is_told_from_a_misplaced_one(tmp_path, make_scene):
    scene = make_scene()
    scene["Optode"]["Detector"] = [[3.5, 2, z, 0.4] for z in (-0.3, 0.3, -0.5, 0.5)]
    reasons = re.findall(r"no photons: ([\w ]+)", photon(tmp_path, scene, "-d", "1"))
    faint = "too little light to measure"
    assert reasons == [faint, faint, "it lies off the tissue", "it lies below the surface"]


def test_a_wide_source_outside_is_placed_by_its_centre(tmp_path):
    scene = clear_volume()
    scene["Optode"]["Source"] = {
        "Type": "planar",
        "Pos": [-2.5, 0, 10],
        "Dir": [0, 0, -1],
        "Param1": [10, 0, 0, 0],
        "Param2": [0, 4, 0, 0],
    }
    text = photon(tmp_path, scene, "-n", "1e5")
    assert "planar centred at (1.25, 1, 5) mm" in text
    assert "outside the tissue, 2 mm before it enters medium 2" in text
    assert number_after("missed ", text) == pytest.approx(50, abs=1)


def test_a_mesh_has_mmc_lines_and_its_counts(tmp_path):
    scene = clear_mesh()
    scene["Mesh"]["MeshElem"].append(scene["Mesh"]["MeshElem"][0])
    text = photon(tmp_path, scene, "-M", "s", "-C", "0")
    assert re.search(
        r"source 1\ttotal simulated energy: 1000\.0+\tabsorbed: 45\.1\d+%\tnormalizor=", text
    )
    assert "7 elements on 8 nodes" in text
    assert "1 flat or repeated element left out" in text
    assert "per element" in text


def test_the_report_holds_the_summary_and_times(tmp_path):
    photon(tmp_path, clear_volume(), "--report", "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["photons"], report["seed"], report["device"]["id"]) == (1000, 7, "cpu")
    assert report["energy"]["absorbed"] == pytest.approx(1 - TRANSMITTED, rel=1e-4)
    assert report["domain"]["size_mm"] == [2.5, 2, 3]
    assert report["output"]["shape"] == [5, 4, 6, 2]
    assert report["detectors"][0] == {
        "id": 1,
        "photons": 0,
        "effective_photons": 0,
        "support": "none",
        "weight": 0,
        "error": None,
    }
    assert report["detectors"][1]["weight"] == pytest.approx(TRANSMITTED, rel=1e-4)
    assert report["files"] == ["out.jnii", "out_detp.jdat", "report.json"]
    times = report["times_ms"]
    assert report["photons_per_ms"] == pytest.approx(1000 / times["transport"])
    in_turn = ("read", "prepare", "compile", "transport", "resolve", "write")
    assert 0 < times["device"] < times["total"] > sum(times[step] for step in in_turn)


def test_a_report_on_standard_output_is_alone_there(tmp_path):
    assert json.loads(photon(tmp_path, clear_volume(), "--report", "/dev/fd/1"))["seed"] == 7


def test_no_progress_bar_joins_a_report_on_standard_output(tmp_path):
    text = photon(tmp_path, clear_volume(), "--report", "/dev/fd/1", "-D", "P")
    assert json.loads(text)["seed"] == 7


def test_a_picture_on_standard_output_is_alone_there(tmp_path):
    assert "absorbed" not in photon(tmp_path, clear_volume(), "--png", "/dev/fd/1")


@pytest.mark.parametrize("columns", [50, 80])
def test_a_terminal_gets_a_progress_bar_that_fits(tmp_path, columns):
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    line = command_line(tmp_path, clear_volume(), "-n", "1e14", "-H", "1")
    with subprocess.Popen(line, cwd=tmp_path, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while not re.search(rb"left *\r", shown):
                shown += os.read(screen, 1000)
        finally:
            process.kill()
            os.close(screen)
    assert {len(bar) for bar in shown.split(b"\r")[1:-1]} == {columns - 1}


def test_a_log_takes_the_place_of_standard_output(tmp_path):
    assert photon(tmp_path, clear_volume(), "-l") == ""
    assert "absorbed: 45.1" in (tmp_path / "out.log").read_text()


def test_a_message_is_one_line_whatever_the_names(tmp_path):
    assert "\x1b" not in refusal(tmp_path, clear_volume(), "-s", "in.json/a\n\x1b[2J/b")


@pytest.mark.parametrize("arguments", ["devices", "photon -L", "-L"])
def test_each_device_has_a_memory_line(arguments):
    text = lightfast(*arguments.split()).stdout
    devices = re.findall(r"^(cpu|cuda:\d+|opencl:\d+): ", text, re.MULTILINE)
    assert devices[-1] == "cpu"
    assert text.count("Global Memory") == len(devices)


def test_the_fonts_notice_travels_in_the_program():
    text = lightfast("notices").stdout
    assert "Copyright (c) 2003 by Bitstream" in text
    assert "Permission is hereby granted" in text


def test_help_version_and_unknown_commands():
    assert "photon" in lightfast("--help").stdout
    assert "--outputformat" in lightfast("photon", "--help").stdout
    assert "cube60b" in lightfast("photon", "--bench").stdout
    assert re.fullmatch(r"lightfast \d+\.\d+\.\d+\n", lightfast("--version").stdout)
    run = lightfast("foton")
    assert (run.returncode, run.stdout) == (1, "")
    assert 'unknown command "foton"' in run.stderr


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.json")), ids=lambda path: path.name)
def test_examples_run(tmp_path, path):
    text = photon(tmp_path, path.read_text(), "-n", "1000")
    assert 5 < number_after("absorbed:", text) < 95
