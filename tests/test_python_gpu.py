"""Real CuPy and PyTorch arrays. These skip where there is no such package, or no GPU."""

import lightfast
import numpy as np
import pytest

ITEMS = 1_000_000
SQUARES = """KERNEL(squares, TABLE(float, x), OUT(float, y), INOUT(int, calls))
{
    SET(y, ITEM, AT(x, ITEM) * AT(x, ITEM));
    SET(calls, ITEM, AT(calls, ITEM) + 1);
}"""


class Library:
    def __init__(self, name):
        self.module = pytest.importorskip(name)
        self.is_torch = name == "torch"
        if not self.module.cuda.is_available():
            pytest.skip("there is no GPU")

    def up(self, host):
        return self.module.asarray(host, **({"device": "cuda"} if self.is_torch else {}))

    def down(self, array):
        return array.cpu().numpy() if self.is_torch else array.get()

    def own_stream(self):
        cuda = self.module.cuda
        return cuda.stream(cuda.Stream()) if self.is_torch else cuda.Stream(non_blocking=True)


@pytest.fixture(params=["cupy", "torch"])
def gpu(request):
    return Library(request.param)


def test_look_ups_give_numpys_results_on_the_gpu(gpu):
    random = np.random.default_rng(1)
    table, xp = random.random(3200), np.sort(random.random(3200))
    index, x = random.integers(0, 3200, ITEMS), random.random(ITEMS)
    calls = [("take", table, index), ("interp", x, xp, table), ("bincount", index)]
    for name, *arrays in [*calls, ("bincount", index, x)]:
        found = getattr(lightfast, name)(*map(gpu.up, arrays))
        assert type(found) is type(gpu.up(x))
        np.testing.assert_allclose(gpu.down(found), getattr(np, name)(*arrays), rtol=1e-12)


def test_a_kernel_waits_for_the_arrays_stream_and_writes_in_place(gpu):
    kernel = lightfast.Kernel(SQUARES, no_tune=True)
    x, calls = gpu.up(np.zeros(ITEMS, "f4")), gpu.up(np.zeros(ITEMS, "i4"))
    kernel(ITEMS, x=x, calls=calls)
    with gpu.own_stream():
        for _ in range(1000):
            x += 1
        result = kernel(ITEMS, x=x, calls=calls)
    assert (gpu.down(result["y"]) == 1e6).all()
    assert (gpu.down(calls) == 2).all()
