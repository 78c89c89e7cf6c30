"""Finished results outlive a disk that fills, and an unwritable output is found before the work."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from small_jobs import JOBS, contents, write_inputs

PRIVATE = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
PHOTON = JOBS["photon"]


@pytest.fixture
def folder(tmp_path):
    if subprocess.run([*PRIVATE, "mount -t tmpfs none ."], cwd=tmp_path).returncode:
        pytest.skip("a private file system cannot be mounted")
    for name in ("disk", "home", "spare"):
        (tmp_path / name).mkdir()
    write_inputs(tmp_path)
    return tmp_path


def attempt(folder, words, before="true", after="true", **variables):
    """`disk` and `home` have room for one page, and `spare` stands for /tmp."""
    mount = "mount -t tmpfs -o size=4k none disk && mount -t tmpfs -o size=4k none home"
    script = f'{mount} && {before} && "$@"; status=$?; {after}; exit $status'
    line = [*PRIVATE, script, "sh", os.environ["LIGHTFAST"], *words.split()]
    env = {key: value for key, value in os.environ.items() if key != "LIGHTFAST_RESCUE"}
    env |= {"HOME": "home", "TMPDIR": "spare", "LIGHTFAST_DEVICE": "cpu"} | variables
    return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, timeout=60)


def rescued(folder, run):
    (refuge,) = (folder / "spare").iterdir()
    assert run.returncode == 1
    assert 'cannot write "disk/' in run.stderr
    assert "No space left on device; find " in run.stderr
    assert f'in "spare/{refuge.name}" instead' in run.stderr
    return refuge


@pytest.mark.parametrize("words", JOBS.values(), ids=JOBS)
def test_results_go_to_the_first_folder_with_room(folder, words):
    run = attempt(folder, words.format("disk"), after="find disk home -mindepth 1 >left")
    assert attempt(folder, words.format("wanted")).returncode == 0
    assert contents(rescued(folder, run)) == contents(folder / "wanted")
    assert not (folder / "left").read_text()


def test_a_rescued_shard_can_be_merged(folder):
    refuge = rescued(folder, attempt(folder, PHOTON.format("disk") + " --shard 1/1"))
    assert attempt(folder, f"merge {refuge}/out.shard -s merged/out").returncode == 0
    assert attempt(folder, PHOTON.format("wanted")).returncode == 0
    assert contents(folder / "merged") == contents(folder / "wanted")


def test_a_film_goes_on_in_another_folder(folder):
    (folder / "in.xyz").write_text("".join(f"2\n\nC 0 0 0\nO {x} 1 0\n" for x in range(3)))
    words = "spheres in.xyz --size 50x50 --samples 1 --occlusion 2 -o {}/out.png"
    run = attempt(folder, words.format("disk"), after="cp -r disk both", HOME="")
    refuge = rescued(folder, run)
    assert list(contents(folder / "both")) == ["out-0000.png"]
    shutil.copytree(refuge, folder / "both", dirs_exist_ok=True)
    assert attempt(folder, words.format("wanted")).returncode == 0
    assert contents(folder / "both") == contents(folder / "wanted")


def test_files_of_one_name_are_both_rescued(folder):
    run = attempt(folder, PHOTON.format("disk") + " --report other/out.mc2")
    (report,) = rescued(folder, run).glob("*-out.mc2")
    assert all((folder / name).exists() for name in json.loads(report.read_text())["files"])


def test_a_named_refuge_is_the_only_one_tried(folder):
    run = attempt(folder, PHOTON.format("disk"), LIGHTFAST_RESCUE="home")
    assert "no other folder could take the results" in run.stderr
    assert not contents(folder / "spare")


@pytest.mark.parametrize("name", list(JOBS)[1:])
def test_an_earlier_file_does_not_hide_a_full_disk(folder, name):
    earlier = "echo >disk/out.csv && ln disk/out.csv disk/out.npy && ln disk/out.csv disk/out.png"
    run = attempt(folder, JOBS[name].format("disk").replace("disk/tof", "tof"), earlier)
    assert run.stderr.endswith("No space left on device\n")


def test_an_unwritable_cache_costs_nothing(folder):
    words = JOBS["run"].format("out")
    run = attempt(folder, words, "mount -o remount,ro disk", LIGHTFAST_CACHE="disk/cache")
    assert (run.returncode, run.stderr) == (0, "")
    assert np.array_equal(np.load(folder / "out" / "out.npy"), np.arange(999))
