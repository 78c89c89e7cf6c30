"""What `lightfast why` prints and writes. Which placement wins is up to the machine."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

KERNELS = Path(__file__).resolve().parent.parent / "examples" / "kernels"
HISTOGRAM = "-n 2000 bins=random:2000:0:{0} weights=random:2000 totals=t.npy:{0} counts={0}"


def why(folder, *words, device="cpu"):
    command = [os.environ["LIGHTFAST"], "why", *map(str, words), "--device", device]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=200)


def histogram(folder, bins, *flags):
    words = HISTOGRAM.format(bins).split()
    shutil.copy(KERNELS / "histogram.c", folder)
    return why(folder, "histogram.c", *words, "--pin", "totals=private", *flags)


def timings(found, knob):
    (ranking,) = (r for r in found["rankings"] if r["knob"] == knob)
    return ranking["timings"]


def chart_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


def test_text_json_and_chart_tell_of_every_choice(tmp_path):
    done = histogram(tmp_path, 7, "--report", "why.json", "--svg", "why.svg")
    assert done.returncode == 0, done.stderr
    found = json.loads((tmp_path / "why.json").read_text())
    assert [r["knob"] for r in found["rankings"]] == ["counts"]
    ranked = timings(found, "counts")
    choices = {t["choice"] for t in ranked}
    assert choices == {"atomic", "merge", "private", "merge+private", "no adds"}
    assert [t["ms"] for t in ranked] == sorted(t["ms"] for t in ranked)
    assert all(c in done.stdout and c in chart_text(tmp_path / "why.svg") for c in choices)
    assert found["rankings"][0]["access"]["span_bytes"] == 7 * 8
    assert found["best"] in done.stdout
    assert ("placement does not matter" in done.stdout) != found["placement_matters"]
    assert not (tmp_path / "t.npy").exists()


def test_a_sweep_binds_each_size(tmp_path):
    done = histogram(tmp_path, "N", "--sweep", "3,4..8", "--json", "--svg", "why.svg")
    assert done.returncode == 0, done.stderr
    sweep = json.loads(done.stdout)["sweep"]
    assert [one["size"] for one in sweep] == [3, 4, 8]
    assert [one["rankings"][0]["access"]["span_bytes"] for one in sweep] == [24, 32, 64]
    assert "merge+private" in chart_text(tmp_path / "why.svg")


def test_what_cannot_fit_is_skipped_with_its_reason(tmp_path):
    words = ["table=zeros:3e7", "places=zeros:64", "sums=64", "--json", "--unchecked"]
    pins = "places=readonly,items=1,group=32,grid=full"
    done = why(tmp_path, KERNELS / "lookup.c", *words, "--pin", pins, device="opencl")
    assert done.returncode == 0, done.stderr
    skipped = {t["choice"]: t.get("skipped") for t in timings(json.loads(done.stdout), "table")}
    assert skipped["global"] is None
    assert "bytes of constant memory" in skipped["constant"]
    assert "bytes of shared memory" in skipped["shared"]
    assert "no EACH" in skipped["tiled"]


def test_a_scene_is_ranked(tmp_path):
    pins = ["--pin", "scatters=1,crossings=1", "--pin=rounds=12"]
    done = why(tmp_path, "photon", "--bench", "cube60", *pins, "--json")
    assert done.returncode == 0, done.stderr
    (ranking,) = json.loads(done.stdout)["rankings"]
    assert {t["choice"] for t in ranking["timings"] if t["ms"] > 0} == {"private", "queued"}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("bins", "flags", "words"),
    [
        (7, ["--sweep", "1,2"], "write N where the size goes"),
        ("N", ["--sweep", "8..2"], '--sweep: "8..2" is not a size'),
        ("N", ["--sweep", ",".join(["1..1e9"] * 3)], "more than 64 sizes"),
        (7, ["--svg", "histogram.c"], "input"),
        (7, ["--pin", "counts=shared"], "counts=shared: the CPU has"),
    ],
)
def test_a_bad_request_is_refused(tmp_path, bins, flags, words):
    done = histogram(tmp_path, bins, *flags)
    assert done.returncode != 0
    assert words in done.stderr
