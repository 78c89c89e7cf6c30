"""Running `lightfast run` on a kernel's text, in a folder of its own."""

import os
import subprocess

import numpy as np


def copying(type_name, declarations=""):
    return f"""{declarations}
KERNEL(copy, TABLE({type_name}, x), OUT({type_name}, y))
{{
    SET(y, ITEM, AT(x, ITEM));
}}
"""


class Folder:
    def __init__(self, path, device="cpu"):
        self.path, self.device = path, device

    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.path / name, array)

    def load(self, name):
        return np.load(self.path / f"{name}.npy")

    def names(self):
        return {path.name for path in self.path.iterdir()} - {"k.c"}

    def command_line(self, kernel, words, tune=False):
        (self.path / "k.c").write_bytes(kernel.encode())
        flags = ["--device", self.device] + ([] if tune else ["--no-tune"])
        return [os.environ["LIGHTFAST"], "run", "k.c", *flags, *words.split()]

    def attempt(self, kernel, words, tune=False, **options):
        line = self.command_line(kernel, words, tune)
        return subprocess.run(line, cwd=self.path, capture_output=True, timeout=300, **options)

    def run(self, kernel, words, **options):
        """Gives the standard output of a run that must succeed."""
        done = self.attempt(kernel, words, **options)
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return done.stdout

    def refusal(self, kernel, words):
        """Gives the message of a run that must fail, and leave every file as it was."""
        before = self.contents()
        done = self.attempt(kernel, words)
        assert done.returncode == 1
        assert b"lightfast: " in done.stderr  # PoCL may first count its errors.
        assert self.contents() == before
        return done.stderr.decode()

    def contents(self):
        paths = [self.path / name for name in self.names()]
        return {path.name: path.is_file() and path.read_bytes() for path in paths}


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
