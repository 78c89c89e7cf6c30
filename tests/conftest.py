"""What every test of the command shares."""

import os
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"

# `make test` sets these; the defaults let a bare `pytest` test the plain build.
os.environ.setdefault("LIGHTFAST", str(BUILD / "lightfast"))
os.environ.setdefault("LIGHTFAST_CACHE", str(BUILD / "cache" / "lightfast"))
os.environ.setdefault("LIGHTFAST_RESCUE", "")

# The build's own copy of the Python package, for the tests and the processes that they start.
os.environ["PYTHONPATH"] = str(Path(os.environ["LIGHTFAST"]).parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
