"""Running the commands that make one file."""

import os
import subprocess


def attempt(folder, *words, device="cpu"):
    line = [os.environ["LIGHTFAST"], *map(str, words), *(["--device", device] if device else [])]
    return subprocess.run(line, cwd=folder, capture_output=True, timeout=300)


def succeed(folder, *words, device="cpu"):
    """Gives the standard output, as bytes."""
    run = attempt(folder, *words, device=device)
    assert (run.returncode, run.stderr) == (0, b"")
    return run.stdout


def refusal(folder, *words, device="cpu"):
    """Gives the one line of a run that must fail and leave every file as it was."""
    before = {path: path.read_bytes() for path in folder.iterdir()}
    run = attempt(folder, *words, device=device)
    assert (run.returncode, run.stderr.count(b"\n")) == (1, 1)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    return run.stderr.decode()
