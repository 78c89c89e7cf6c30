"""What every test of the command shares."""

import os
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"

# `make test` sets these; the defaults let a bare `pytest` test the plain build.
os.environ.setdefault("LIGHTFAST", str(BUILD / "lightfast"))
os.environ.setdefault("LIGHTFAST_CACHE", str(BUILD / "cache" / "lightfast"))
