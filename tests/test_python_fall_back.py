"""The package among drivers that fail."""

import sys

from failing_drivers import DRIVERS, attempt

SCRIPT = f"""import ctypes, warnings, lightfast, numpy as np
from command import clear_volume, cloudy
kernel = "KERNEL(twice, INOUT(int, x)) {{ SET(x, ITEM, 2 * AT(x, ITEM)); }}"
def twice(**options):
    x = np.arange(9, dtype="i4")
    lightfast.Kernel(kernel, no_tune=True, **options)(9, x=x)
    return x
calls = [
    twice,
    lambda **o: lightfast.photon(cloudy(clear_volume()), **o).absorbed,
    lambda **o: lightfast.planet(size=8, **o).heights,
    lambda **o: lightfast.spheres(random=9, size=(9, 9), **o).pixels,
]
for call in calls * 2:
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        assert np.array_equal(call(), call(device="cpu"))
    (warning,) = heard
    assert "cuda:0 failed, so cpu takes over: CUDA cannot run" in str(warning.message)
try:
    twice(device="cuda")
except RuntimeError as error:
    print(error)
print(ctypes.CDLL("{DRIVERS}/libcuda.so.1").stand_in_contexts(), "contexts")
"""


def test_every_call_tries_the_gpu_warns_and_leaves_no_context(tmp_path):
    run = attempt(tmp_path, [sys.executable, "-c", SCRIPT], "launch", PYTHONPATH=":".join(sys.path))
    assert run.stderr == ""
    assert run.stdout == "CUDA cannot run the kernel: it failed (error 719)\n0 contexts\n"
