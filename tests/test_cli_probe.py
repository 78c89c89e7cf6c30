"""`lightfast probe`: what it measures and writes. No test depends on a speed."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest


def probe(folder, *flags, **environment):
    line = [os.environ["LIGHTFAST"], "probe", "--device", "cpu", "--threads", "1", *flags]
    return subprocess.run(
        line, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )


def test_the_table_and_both_files_show_one_measurement(tmp_path):
    done = probe(tmp_path, "--only", "sizes", "--json", "p.json", "--svg", "p.svg")
    assert (done.returncode, done.stderr) == (0, "")
    sections = json.loads((tmp_path / "p.json").read_text())["sections"]
    assert list(sections) == ["random_reads", "scans"]
    (curve,) = sections["scans"]["curves"]
    assert [point["bytes"] for point in curve["points"]] == [1024 << i for i in range(8)]
    printed = done.stdout.split(sections["scans"]["title"])[1].splitlines()[2:10]
    for point, row in zip(curve["points"], printed, strict=True):
        low, high = point["quartiles_ps"]
        assert 0 < low <= point["ps"] <= high
        size, unit, cost = row.replace("*", " ").split()[:3]
        assert (int(size) * 1024, unit) == (point["bytes"], "KiB")
        assert float(cost) == pytest.approx(point["ps"], rel=0.01)
    drawn = set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert {section["title"] for section in sections.values()} <= drawn


def test_each_type_of_tally_is_measured_under_each_placement(tmp_path):
    done = probe(tmp_path, "--only", "adds", "--json", "/dev/stdout")
    sections = json.loads(done.stdout)["sections"]
    assert list(sections) == ["uint_adds", "long_adds", "float_adds"]
    for section in sections.values():
        cells = {c["placement"]: [p["cells"] for p in c["points"]] for c in section["curves"]}
        assert cells == {way: [4**i for i in range(11)] for way in ("atomic", "merge", "private")}


def test_a_cpu_has_no_warps(tmp_path):
    done = probe(tmp_path, "--only", "warps")
    assert done.returncode == 0
    assert done.stdout.count("Skipped: only a GPU has warps") == 3


def test_with_no_compiler_it_fails_and_writes_nothing(tmp_path):
    done = probe(tmp_path, "--only", "adds", "--json", "p.json", LIGHTFAST_CC="no-such-compiler")
    assert done.returncode == 1
    assert "no-such-compiler" in done.stderr
    assert not list(tmp_path.iterdir())
