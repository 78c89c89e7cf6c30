"""Calls pmcxcl or pmmc in a process of its own, since they print and may crash or hang."""

import pickle
import subprocess
import sys
import tempfile

# Unless the system's C++ library is loaded before the wheel, PoCL fails to build its kernel.
SCRIPT = """import ctypes, importlib, pathlib, pickle, sys
ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
module, function, path = sys.argv[1:]
result = getattr(importlib.import_module(module), function)(pickle.load(sys.stdin.buffer))
pathlib.Path(path).write_bytes(pickle.dumps(result))
"""


def call(module, cfg, function="run"):
    with tempfile.NamedTemporaryFile() as file:
        words = [sys.executable, "-c", SCRIPT, module, function, file.name]
        subprocess.run(words, input=pickle.dumps(cfg), check=True, timeout=300)
        return pickle.load(file)
