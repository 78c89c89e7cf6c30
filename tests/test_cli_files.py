"""A run leaves all of its files or none, and never an old result under the expected name."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest
from command import clear_volume, command_line, outputs, photon, refusal

RESULTS = {"out.jnii", "out_detp.jdat"}
SET_ASIDE = {f"{name}.prev" for name in RESULTS}


def bad_medium():
    scene = clear_volume()
    scene["Domain"]["Media"][1][2] = 1.5
    return scene


@pytest.mark.parametrize(
    ("scene", "flags"),
    [(bad_medium(), []), ("{", ["-s", "out"]), (clear_volume(), ["--no-such-flag"])],
    ids=["medium", "syntax", "flag"],
)
def test_failures_keep_the_last_result_aside_until_a_success(tmp_path, scene, flags):
    photon(tmp_path, clear_volume())
    good = (tmp_path / "out.jnii").read_bytes()
    for _ in range(2):
        refusal(tmp_path, scene, *flags)
        assert outputs(tmp_path) == SET_ASIDE
        assert (tmp_path / "out.jnii.prev").read_bytes() == good
    photon(tmp_path, clear_volume())
    assert outputs(tmp_path) == RESULTS


def test_a_file_that_is_not_replaced_is_kept_aside(tmp_path):
    photon(tmp_path, clear_volume(), "-F", "mc2")
    photon(tmp_path, clear_volume())
    text = photon(tmp_path, clear_volume(), "-d", "0")
    assert outputs(tmp_path) == {"out.mc2", "out.mch", "out.jnii", "out_detp.jdat.prev"}
    assert "is now out_detp.jdat.prev" in text


@pytest.mark.parametrize("name", ["in.json", "./in.json", "link"])
def test_no_output_replaces_an_input(tmp_path, name):
    (tmp_path / "link").symlink_to("in.json")
    assert "would destroy the input" in refusal(tmp_path, clear_volume(), "--report", name)
    assert json.loads((tmp_path / "link").read_text()) == clear_volume()
    assert outputs(tmp_path) == {"link"}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--png", "."], "Is a directory"),
        (["-s", "in.json/out"], "cannot make the folder"),
        (["--report", "./out.jnii"], "two outputs"),
        (["-s", 250 * "x"], "File name too long"),
    ],
)
def test_outputs_are_checked_before_a_long_run(tmp_path, flags, cause):
    assert cause in refusal(tmp_path, clear_volume(), "-n", "1e14", "-H", "1", *flags)
    assert not outputs(tmp_path)


def test_missing_folders_are_made(tmp_path):
    photon(tmp_path, clear_volume(), "-s", "a/b/out")
    assert outputs(tmp_path / "a" / "b") == RESULTS


def test_a_failed_write_leaves_nothing(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))  # Room for the field alone.

    message = refusal(tmp_path, clear_volume(), "-F", "mc2", preexec_fn=limit)
    assert 'cannot write "out.mch": File too large' in message
    assert not outputs(tmp_path)


def start(folder, *flags):
    def allow_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Background jobs inherit it as ignored.

    line = command_line(folder, clear_volume(), *flags)
    return subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, preexec_fn=allow_interrupts)


def stop(process, number):
    try:
        process.send_signal(number)
        assert process.wait(60) == -number
    finally:
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_stopped_in_transport_leaves_no_result(tmp_path, number):
    photon(tmp_path, clear_volume())
    with start(tmp_path, "-n", "1e14", "-H", "1", "-D", "P") as process:
        first = process.stdout.read(10)
        stop(process, number)
    assert first == b"\rProgress:"
    assert outputs(tmp_path) == SET_ASIDE


def test_a_run_stopped_in_writing_leaves_no_drafts(tmp_path):
    os.mkfifo(tmp_path / "pipe")  # The picture waits for a reader that never comes.
    with start(tmp_path, "--png", "pipe") as process:
        while process.poll() is None and len(list(tmp_path.glob("*.tmp"))) < 2:
            time.sleep(0.01)
        time.sleep(0.2)
        stop(process, signal.SIGTERM)
    assert outputs(tmp_path) == {"pipe"}


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with start(tmp_path, "--report", "pipe"):
        assert json.loads((tmp_path / "pipe").read_text())["photons"] == 1000
    assert (tmp_path / "pipe").is_fifo()
