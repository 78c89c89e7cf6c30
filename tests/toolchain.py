"""The build under test, for tests that drive a compiler or a simulator."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest


def build_folder():
    return Path(os.environ["LIGHTFAST"]).parent


def compile_command(object_library):
    """The words with which the build compiles an object library's one source, and that source."""
    entries = json.loads((build_folder() / "compile_commands.json").read_text())
    for entry in entries:
        if f"/{object_library}.dir/" in entry["command"]:
            words = shlex.split(entry["command"])
            return words[: words.index("-o")], entry["file"]
    return pytest.skip(f"this build has no {object_library}")


def skip_if_sanitized(reason):
    words, _ = compile_command("voxel_kernel_baseline")
    if any(word.startswith("-fsanitize") for word in words):
        pytest.skip(reason)


def output_of(*words, text=None):
    """Gives the standard output of a command that must succeed."""
    run = subprocess.run(words, input=text, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    return run.stdout
