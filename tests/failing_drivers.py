"""Running a program among the drivers of tests/stand_in/."""

import os
import subprocess
from pathlib import Path

DRIVERS = Path(os.environ["LIGHTFAST"]).parent / "tests" / "stand_in"


def attempt(folder, line, cuda=None, opencl=None, **variables):
    """`cuda` and `opencl` say how each fails. Without one, that back end has no device."""
    library = str(DRIVERS / "libstand_in.so")
    env = os.environ | {"LD_PRELOAD": library, "LD_LIBRARY_PATH": str(DRIVERS)}
    env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    env["LIGHTFAST_DEVICE"] = ""
    if cuda:
        env["STAND_IN_CUDA"] = cuda
    if cuda in ("compile", "builtins"):
        env["LIGHTFAST_CACHE"] = str(folder / "cache")
    if opencl:
        env |= {"OPENCL_LAYERS": library, "STAND_IN_OPENCL": opencl}
    else:
        (folder / "absent.icd").write_text("libabsent.so\n")
        env["OCL_ICD_VENDORS"] = str(folder)
    env |= variables
    return subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
