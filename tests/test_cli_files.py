"""A run leaves all of its files or none, and never an old result under the expected name."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest
from command import clear_mesh, clear_volume, command_line, outputs, photon, refusal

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
    assert 'cannot write "out.mch": File too large (`ulimit -f` allows 4000 bytes)' in message
    assert not outputs(tmp_path)


def test_a_size_limit_on_standard_output_is_reported(tmp_path):
    line = ["sh", "-c", 'ulimit -f 0 && exec "$@" >help', "sh", *command_line(tmp_path, "", "-h")]
    run = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1
    assert "cannot write to standard output" in run.stderr


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("photon -f in.json -F mc2 --report /dev/stdout", {"out.mc2", "out.mch"}),
        ("spheres --random 9 --size 9x9 -o /dev/stdout", set()),
    ],
)
def test_a_broken_pipe_costs_no_other_file_and_is_not_rescued(tmp_path, words, kept, ignored):
    line = [command_line(tmp_path, clear_volume())[0], *words.split(), "--device", "cpu"]
    reader, writer = os.pipe()
    os.close(reader)
    options = {"cwd": tmp_path, "env": os.environ | {"LIGHTFAST_RESCUE": "."}, "timeout": 60}
    run = subprocess.run(  # Python itself ignores SIGPIPE.
        line, stdout=writer, stderr=subprocess.PIPE, restore_signals=not ignored, **options
    )
    os.close(writer)
    message = b'lightfast: cannot write "/dev/stdout": Broken pipe\n'
    assert (run.returncode, run.stderr) == ((1, message) if ignored else (-signal.SIGPIPE, b""))
    assert outputs(tmp_path) == kept


def test_a_full_disk_is_found_before_the_simulation(tmp_path):
    (tmp_path / "disk").mkdir()
    fill = 'mount -t tmpfs -o size=4k none disk && echo > disk/filler && exec "$@"'
    on_full_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", fill, "sh"]
    if subprocess.run([*on_full_disk, "true"], cwd=tmp_path).returncode:
        pytest.skip("a private file system cannot be mounted")
    line = command_line(tmp_path, clear_volume(), "-n", "1e14", "-H", "1", "-s", "disk/out")
    run = subprocess.run(on_full_disk + line, cwd=tmp_path, capture_output=True, timeout=60)
    assert run.returncode == 1
    assert b'cannot write "disk/out.jnii": No space left' in run.stderr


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


def test_a_run_killed_while_it_reads_a_mesh_leaves_no_result(tmp_path):
    photon(tmp_path, clear_mesh())
    os.mkfifo(tmp_path / "slow.msh")
    line = command_line(tmp_path, clear_mesh(), "--mesh", "slow.msh")
    with subprocess.Popen(line, cwd=tmp_path) as process, (tmp_path / "slow.msh").open("w"):
        stop(process, signal.SIGKILL)
    assert outputs(tmp_path) == {"slow.msh", "out.dat.prev"}


def test_an_input_not_yet_read_is_not_taken_for_an_old_result(tmp_path):
    scene = clear_mesh()
    scene["Optode"]["Source"] |= {"Type": "pattern", "Pattern": {"Data": "out.bin"}}
    (tmp_path / "out.bin").write_bytes(bytes(4))
    refusal(tmp_path, scene, "-F", "bin", "-n", "0")
    assert outputs(tmp_path) == {"out.bin"}


def test_no_output_replaces_the_other_half_of_a_mesh(tmp_path):
    (tmp_path / "a.node").write_text("4 3 0 0\n1 0 0 0\n2 9 0 0\n3 0 9 0\n4 0 0 9\n")
    (tmp_path / "a.ele").write_text("1 4 0\n1 1 2 3 4\n")
    message = refusal(tmp_path, clear_mesh(), "--mesh", "a.ele", "--report", "a.node")
    assert "would destroy the input" in message
    assert outputs(tmp_path) == {"a.node", "a.ele"}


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
