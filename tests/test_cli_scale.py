"""Several devices, MPI ranks, shards and killed runs write the files of one plain run."""

import json
import os
import random
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command import (
    attempt,
    clear_mesh,
    clear_volume,
    cloudy,
    command_line,
    outputs,
    photon,
    refusal,
)

LIGHTFAST = os.environ["LIGHTFAST"]
MPI_PROGRAM = Path(LIGHTFAST).with_name("lightfast-mpi")
SOME = ("-n", "20011")
# Short slices give even a small run many moments at which to save.
OFTEN = ("--pin", "turns=8", "--threads", "1", "--checkpoint", "0.001")

needs_mpi = pytest.mark.skipif(
    not (MPI_PROGRAM.exists() and shutil.which("mpirun")), reason="MPI is not installed"
)


def scene():
    return cloudy(clear_volume())


def results(folder, name):
    """The files NAME*, by their endings."""
    paths = [p for p in folder.glob(f"{name}[._]*") if p.suffix not in (".ckpt", ".tmp")]
    assert paths
    return {path.name.removeprefix(name): path.read_bytes() for path in paths}


def plain_results(folder, job, *flags):
    (folder / "plain").mkdir()
    photon(folder / "plain", job, *flags)
    return results(folder / "plain", "out")


def merge(folder, *words):
    line = [LIGHTFAST, "merge", *words, "--device", "cpu"]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=300)


def merge_refusal(folder, *words):
    run = merge(folder, *words)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert not list(folder.glob("out*"))
    return run.stderr


def shard(folder, job, which, *flags):
    name = "part" + which.replace("/", "of")
    photon(folder, job, *flags, "--shard", which, "-s", name)
    return name + ".shard"


def mpirun(ranks, line):
    """With no network: the ranks speak through shared memory."""
    options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    options += ["--mca", "oob_tcp_if_include", "lo"]
    options += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "osc", "sm"]
    # Open MPI frees little at its end, and loads its parts in a way that hides them from LSan.
    leaks = "ASAN_OPTIONS=" + os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    return ["mpirun", *options, "-x", leaks, str(MPI_PROGRAM), *line[1:]]


def on_ranks(folder, ranks, job, *flags):
    line = mpirun(ranks, command_line(folder, job, *flags))
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, timeout=300)


def saved_photons(path):
    """As docs/scale.md lays the header out."""
    try:
        header = path.read_bytes()[:448]
    except FileNotFoundError:
        return 0
    assert header[:16] == b"LFPART\r\n" + struct.pack("<Q", 1)
    first, following = struct.unpack_from("<QQ", header, 408)
    return following - first


def start_and_await_progress(folder, line):
    before = saved_photons(folder / "out.ckpt")
    process = subprocess.Popen(
        line, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    while process.poll() is None and saved_photons(folder / "out.ckpt") == before:
        time.sleep(0.001)
    return process


def test_a_list_of_devices_shares_the_run(tmp_path):
    flags = (*SOME, "--error-map")
    summary = photon(tmp_path, scene(), *flags, "--device", "cpu, cpu,cpu", "--report", "r.json")
    assert "among 3 devices" in summary
    assert json.loads((tmp_path / "r.json").read_text())["scale"]["devices"] == 3
    assert results(tmp_path, "out") == plain_results(tmp_path, scene(), *flags)
    assert not (tmp_path / "out.ckpt").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--device", "cpu,"], '--device: "cpu," is not a list'),
        (["--device", "cpu,abacus"], "abacus"),
        (
            ["--shard", "0/3"],
            '--shard: must be I/N, with I from 1 to N and N up to 50000, not "0/3"',
        ),
        (["--shard", "4/3"], "must be I/N"),
        (["--shard", "1/3x"], "must be I/N"),
        (["--shard"], "--shard: needs a value"),
        (["--shard", "1/2", "-E", "0"], "all shards need the same seed"),
        (["--shard", "1/2000"], "1000 photons are too few for 2000 shards"),
        (["--shard", "1/2", "--error-map"], "(--error-map): not supported in shards"),
        (["--shard", "1/2", "--target-error", "0.1"], "(--target-error): not supported in shards"),
        (["--shard", "1/2", "-d", "3"], "(-d 3): not supported in shards"),
        (["--checkpoint", "-1"], "--checkpoint: "),
        (["--checkpoint", "0", "--resume"], "--resume: it needs checkpoints"),
    ],
)
def test_bad_requests_are_refused_by_name(tmp_path, flags, message):
    assert message in refusal(tmp_path, scene(), *flags)
    assert not outputs(tmp_path)


@pytest.mark.parametrize(
    ("job", "flags", "form"),
    [
        (scene(), ["-w", "DSPMXVW", "-q", "1", "--dose"], "jnii"),
        (scene(), ["-O", "j", "-Y", "-1", "-H", "500"], "nii"),
        (scene(), ["-D", "T", "--maxjumpdebug", "99"], "mc2"),
        (cloudy(clear_mesh()), ["-M", "s", "-X", "1", "-x", "1"], "vtk"),
    ],
)
def test_uneven_shards_merge_with_no_other_file(tmp_path, job, flags, form):
    names = [shard(tmp_path, job, which, *SOME, *flags) for which in ("3/3", "1/6", "2/3", "2/6")]
    assert outputs(tmp_path) == set(names)
    (tmp_path / "in.json").unlink()
    run = merge(tmp_path, *names, "-s", "out", "-F", form)
    assert (run.returncode, run.stderr) == (0, "")
    assert results(tmp_path, "out") == plain_results(tmp_path, job, *SOME, *flags, "-F", form)


def test_shards_that_do_not_make_one_run_are_refused_by_name(tmp_path):
    first, second, third = (shard(tmp_path, scene(), f"{i}/3") for i in (1, 2, 3))
    assert "missing: shard 2/3" in merge_refusal(tmp_path, first, third, "-s", "out")
    assert '"lost.shard"' in merge_refusal(tmp_path, first, "lost.shard", third, "-s", "out")
    assert f'"{second}" (shard 2/3) repeats' in merge_refusal(
        tmp_path, first, second, second, third, "-s", "out"
    )
    assert '"in.json" is not a shard' in merge_refusal(tmp_path, "in.json")
    assert "other settings" in merge_refusal(tmp_path, first, second, third, "-s", "out", "-O", "e")
    assert "would destroy the input" in merge_refusal(
        tmp_path, first, second, third, "-s", "out", "--report", second
    )
    assert "give each its own name" in refusal(
        tmp_path, scene(), "--shard", "1/3", "-s", "part2of3"
    )

    (tmp_path / second).write_bytes((tmp_path / second).read_bytes()[:-1])
    assert f'"{second}" is damaged' in merge_refusal(tmp_path, first, second, third, "-s", "out")


def test_a_shard_that_cannot_be_written_leaves_its_photons_in_a_checkpoint(tmp_path):
    flags = ("-n", "2000", "--shard", "2/2", "--resume")
    (tmp_path / "out.shard").symlink_to("/dev/full")
    run = attempt(tmp_path, scene(), *flags)
    assert run.returncode == 1
    assert "No space left" in run.stderr
    assert "out.ckpt holds 1000 photons" in run.stderr
    (tmp_path / "out.shard").unlink()
    assert "1000 photons from out.ckpt" in photon(tmp_path, scene(), *flags)
    assert outputs(tmp_path) == {"out.shard"}


def test_the_hash_is_of_the_volume_and_not_of_its_name(tmp_path):
    job = scene()
    del job["Shapes"]
    labels = np.ones(5 * 4 * 6, "u1")

    def shard_of(which, name):
        labels.tofile(tmp_path / name)
        job["Domain"]["VolumeFile"] = name
        return shard(tmp_path, job, which)

    first, second = shard_of("1/2", "a.bin"), shard_of("2/2", "b.bin")
    assert merge(tmp_path, first, second, "-s", "good").returncode == 0
    labels[77] = 2
    shard_of("2/2", "a.bin")
    assert f'"{second}" has another scene' in merge_refusal(tmp_path, first, second, "-s", "out")


def test_a_run_that_is_killed_at_random_moments_goes_on(tmp_path):
    flags = ("-n", "100003", "-F", "mc2", "-H", "2000")
    line = command_line(tmp_path, scene(), *flags, *OFTEN, "--resume")
    chance = random.Random(1)
    kills = 0
    for number in [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM] * 2:
        with start_and_await_progress(tmp_path, line) as process:
            time.sleep(chance.uniform(0, 0.01))
            process.send_signal(number)
            time.sleep(0.001)
            process.send_signal(number)  # As `timeout` does.
            told = process.stderr.read()
        if process.returncode == 0:
            continue
        kills += 1
        assert process.returncode == -number
        count = saved_photons(tmp_path / "out.ckpt")
        if number != signal.SIGKILL and count < 100003:
            assert f"out.ckpt holds {count} photons; add --resume" in told
    assert kills
    (tmp_path / "out.ckpt.1-0.tmp").write_text("a draft that a kill left")
    assert "Resumed" in photon(tmp_path, scene(), *flags, "--resume")
    assert not list(tmp_path.glob("out.ckpt.*"))
    assert results(tmp_path, "out") == plain_results(tmp_path, scene(), *flags)


def test_photons_are_added_to_a_finished_run_with_its_seed_from_the_clock(tmp_path):
    first = photon(tmp_path, scene(), "-E", "0", "--resume", "--report", "r.json")
    assert "there is no out.ckpt to resume" in first
    seed = json.loads((tmp_path / "r.json").read_text())["seed"]
    assert "1000 photons from out.ckpt" in photon(tmp_path, scene(), "-E", "0", *SOME, "--resume")
    assert results(tmp_path, "out") == plain_results(tmp_path, scene(), "-E", str(seed), *SOME)


def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path):
    photon(tmp_path, scene(), "--checkpoint")
    saved = (tmp_path / "out.ckpt").read_bytes()
    for flags, message in [
        (["-E", "8"], "has another seed: 7, not 8"),
        (["-b", "1"], "has another scene"),
        (["-O", "e"], "has other settings"),
        (["-n", "999"], "already holds 1000 photons"),
    ]:
        assert f'"out.ckpt" {message}' in refusal(tmp_path, scene(), *flags, "--resume")
    assert "out.ckpt is not used" in photon(tmp_path, scene(), "-E", "8")
    assert (tmp_path / "out.ckpt").read_bytes() == saved
    (tmp_path / "out.ckpt").write_bytes(saved[:999] + bytes([saved[999] ^ 1]) + saved[1000:])
    assert '"out.ckpt" is damaged' in refusal(tmp_path, scene(), "--resume")


@needs_mpi
@pytest.mark.parametrize(
    ("ranks", "job", "flags"),
    [
        (1, scene(), []),
        (3, cloudy(clear_mesh()), ["--error-map"]),
        (4, scene(), ["--target-error", "0.05", "-E", "0"]),
    ],
)
def test_ranks_write_the_files_of_one_run(tmp_path, ranks, job, flags):
    run = on_ranks(tmp_path, ranks, job, *SOME, *flags, "--report", "r.json")
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("Wrote") == 1
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["scale"]["ranks"] == ranks
    assert (report["scale"]["shared_photons"] > 0) == (ranks > 1)
    flags = [*flags, "-E", str(report["seed"])]
    assert results(tmp_path, "out") == plain_results(tmp_path, job, *SOME, *flags)


@needs_mpi
def test_ranks_resume_what_one_device_saved(tmp_path):
    photon(tmp_path, scene(), "--checkpoint")
    run = on_ranks(tmp_path, 2, scene(), *SOME, "--resume", *OFTEN)
    assert "1000 photons from out.ckpt" in run.stdout, run.stderr
    assert results(tmp_path, "out") == plain_results(tmp_path, scene(), *SOME)


@needs_mpi
def test_a_failure_on_one_rank_is_told_once_and_ends_all(tmp_path):
    line = command_line(tmp_path, scene())
    others = [":", "-n", "2", *mpirun(2, [*line, "-f", "absent.json"])[-len(line) - 4 :]]
    run = subprocess.run(
        mpirun(1, line) + others, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 1
    assert run.stderr.count("lightfast: rank ") == run.stderr.count("absent.json") == 1
    assert not outputs(tmp_path)


def test_outputs_that_cannot_be_written_name_the_checkpoint(tmp_path):
    (tmp_path / "full.json").symlink_to("/dev/full")
    run = attempt(tmp_path, scene(), "-n", "1000", "--resume", "--report", "full.json")
    assert run.returncode == 1
    assert "out.ckpt holds 1000 photons" in run.stderr
