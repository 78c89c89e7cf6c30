"""take, interp and bincount from Python, against NumPy."""

import lightfast
import numpy as np
import pytest
from gpu_stand_in import CupyLike, on_the_cpu  # noqa: F401

RANDOM = np.random.default_rng(5)
# Without a device, short calls go to NumPy.
BOTH_WAYS = pytest.mark.parametrize("device", ["cpu", None])


def same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


@BOTH_WAYS
@pytest.mark.parametrize("dtype", ["u1", "f4", "c16", "S3", ">i2", "M8[s]", "i2,f8"])
def test_take_copies_entries_and_rows_of_any_type(dtype, device):
    table = RANDOM.integers(0, 99, (7, 6)).astype(dtype)[:, ::2]
    index = RANDOM.integers(-7, 7, (4, 5)).astype(">i2").T
    same(lightfast.take(table, index, device=device), np.take(table, index))
    same(lightfast.take(table, index, 0, device=device), np.take(table, index, 0))
    same(lightfast.take(table[:, :0], index, 0, device=device), np.take(table[:, :0], index, 0))
    same(lightfast.take(table, [], device=device), np.take(table, []))


@BOTH_WAYS
def test_take_obeys_its_mode(device):
    table, index = np.arange(5.0), [-7, -1, 9]
    for mode in ("clip", "wrap"):
        same(lightfast.take(table, index, mode=mode, device=device), table.take(index, mode=mode))
    assert lightfast.take(table, [2**62], mode="wrap", device=device) == 2**62 % 5
    with pytest.raises(IndexError, match=r"index\[0\]: must be from -5 to 4, not -7"):
        lightfast.take(table, index, device=device)


@BOTH_WAYS
def test_interp_and_bincount(device):
    xp, fp, x = np.arange(9), RANDOM.random(9), RANDOM.uniform(-1, 9, (3, 40)).astype("f4")
    same(lightfast.interp(x, xp, fp, right=7, device=device), np.interp(x, xp, fp, right=7))
    index, weights = RANDOM.integers(0, 9, 99).astype("u1"), RANDOM.integers(0, 5, 99)
    same(lightfast.bincount(index, device=device), np.bincount(index))
    same(lightfast.bincount(index, weights, 20, device=device), np.bincount(index, weights, 20))
    same(lightfast.bincount(index.reshape(9, 11), device=device), np.bincount(index))
    same(lightfast.bincount([], minlength=2, device=device), np.zeros(2, "i8"))


def test_long_calls_reach_the_library():
    index = RANDOM.integers(0, 300, 100_000)
    same(lightfast.bincount(index, threads=2), np.bincount(index))
    with pytest.raises(ValueError, match="threads: 5000 is more than"):
        lightfast.bincount(index, threads=5000)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("take", ([1, 2], [0.5]), TypeError, "index: must be integers, not float64"),
        ("take", ([None], [0]), TypeError, "table: cannot hold Python objects"),
        ("take", ([[1]], [0], 1), ValueError, "axis must be None or 0"),
        ("interp", ([1], [0, 2, 1], [0, 0, 0]), ValueError, r"xp\[2\]"),
        ("interp", ([1], [0, 2], [0]), ValueError, "fp: must have 2 entries"),
        ("interp", ([1j], [0, 2], [0, 1]), TypeError, "x: must be float32 or float64"),
        ("bincount", ([1, -1],), ValueError, r"index\[1\]"),
        ("bincount", ([1, 1], [1]), ValueError, "weights: must have the shape"),
    ],
)
def test_refusals(name, arguments, error, message, device):
    with pytest.raises(error, match=message):
        getattr(lightfast, name)(*arguments, device=device)


def test_gpu_arrays_are_used_in_place_and_give_their_like(on_the_cpu):  # noqa: F811
    table, index, x = np.arange(8.0) ** 2, RANDOM.integers(0, 8, 50), RANDOM.uniform(0, 7, 50)
    on_gpu = on_the_cpu(index)
    for found, expected in [
        (lightfast.take(table, on_gpu), table[index]),
        (lightfast.take(on_the_cpu(table.reshape(4, 2)), [3], 0), table[None, 6:]),
        (lightfast.bincount(on_gpu), np.bincount(index)),
        (lightfast.interp(on_the_cpu(x), range(8), table), np.interp(x, range(8), table)),
    ]:
        assert type(found) is on_the_cpu
        assert found.streams == [1]
        same(found.host, expected)
    assert on_gpu.streams == [1, 1]


def test_gpu_arrays_choose_their_device_and_are_never_converted():
    index = np.zeros((2, 2), "i4")
    with pytest.raises(RuntimeError, match="device cuda:7"):
        lightfast.bincount(CupyLike(index, 7))
    with pytest.raises(ValueError, match="on both cuda:0 and cuda:1"):
        lightfast.take(CupyLike(index), CupyLike(index, 1))
    with pytest.raises(ValueError, match="cannot reach arrays that are on cuda:0"):
        lightfast.bincount(CupyLike(index), device="cpu")
    with pytest.raises(ValueError, match="index: an array on a GPU must be contiguous"):
        lightfast.bincount(CupyLike(index.T))
    with pytest.raises(TypeError, match="xp: must be float64, not int32"):
        lightfast.interp([0], CupyLike(index[0]), [0, 1])
