"""`lightfast lookup` against NumPy: the same type, shape and values, on seeded random cases."""

import itertools

import numpy as np
import pytest
from one_output import refusal, succeed

INTEGERS = ["i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">i8", "u8", "?"]
ITEMS = ["?", "f2", ">f4", "f8", "c16", "S3", "U5", "M8[s]", "V70", "u1,>f8", "i2,(2,3)i2"]
SHAPES = [(), (0,), (1,), (700,), (3, 0, 2), (19, 31), (4, 5, 17)]
MODES = ["raise", "clip", "wrap"]
ODDITIES = [-np.inf, -1.7e308, -1, -0.0, 0, 5e-324, 3e-310, 1, 1 + 2e-16, 1.7e308, np.inf]


def save(folder, *arrays):
    names = [f"{letter}.npy" for letter in "abc"[: len(arrays)]]
    for name, array in zip(names, arrays, strict=True):
        np.save(folder / name, array)
    return names


def look_up(folder, job, arrays, *flags, device="cpu"):
    succeed(folder, "lookup", job, *flags, *save(folder, *arrays), "-o", "out.npy", device=device)
    return np.load(folder / "out.npy")


def check_same(got, expected):
    """Byte for byte, but for which NaN it is."""
    expected = np.asarray(expected)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    got, expected = (np.where(np.isnan(a), np.nan, a) for a in (got, expected))
    assert got.tobytes() == expected.tobytes()


def in_any_order(rng, array):
    return np.array(array, order=rng.choice(["C", "F"]))


def random_items(rng, dtype, shape):
    data = rng.integers(
        2 if dtype == "?" else 128, size=(*shape, np.dtype(dtype).itemsize), dtype="u1"
    )
    return in_any_order(rng, data.view(dtype)[..., 0])


@pytest.mark.parametrize("seed", range(44))
def test_take(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table_shape = [(), (200,), (7, 3), (5, 2, 11), (6, 0)][rng.integers(4 + seed // 36)]
    table = random_items(rng, ITEMS[seed % len(ITEMS)], table_shape)
    mode, rows = MODES[seed % 3], seed >= 22 or not table.size
    count = table_shape[0] if rows and table_shape else table.size
    dtype = np.dtype(INTEGERS[seed % len(INTEGERS)])
    reach = min(count, 128) if mode == "raise" else 1000
    index = rng.integers(0 if dtype.kind in "ub" else -reach, reach, SHAPES[seed % len(SHAPES)])
    index = in_any_order(rng, index.astype(dtype))

    got = look_up(tmp_path, "take", (table, index), "--mode", mode, *["--rows"] * rows)
    axis = 0 if rows else None
    expected = np.take(table, index[None], axis, mode=mode)[0, ...]
    assert (got.dtype, got.shape) == (table.dtype, expected.shape)
    assert got.tobytes() == expected.tobytes()


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_take_with_the_widest_indices(tmp_path, device):
    table, index = np.arange(7), np.array([-(2**63), 2**63 - 1, 2**32, 2**32 + 3, -(2**32), -7, -1])
    # NumPy wraps by repeated subtraction, which would take years here.
    for mode, expected in (("wrap", index % 7), ("clip", np.take(table, index, mode="clip"))):
        got = look_up(tmp_path, "take", (table, index.view("u8")), "--mode", mode, device=device)
        check_same(got, expected)


@pytest.mark.parametrize("seed", range(21))
def test_interp(tmp_path, seed):
    rng = np.random.default_rng(seed)
    knots = [1, 2, 50, 3000][seed % 4]
    xp = np.sort(rng.normal(0, 30, knots).astype(["f8", ">f8", "f4", "i2", "f2"][seed % 5]))
    fp = rng.normal(0, 9, knots).astype(["f8", ">f4", "i8"][seed % 3])
    x = rng.normal(0, 50, SHAPES[seed % len(SHAPES)]).astype(
        ["f8", "f4", ">f8", "i4"][seed // 3 % 4]
    )
    ends = [{}, {"left": -2.5}, {"right": np.nan}, {"left": -np.inf, "right": 0}][seed // 2 % 4]
    flags = [f"--{name}={value}" for name, value in ends.items()]
    got = look_up(tmp_path, "interp", (in_any_order(rng, x), xp, fp), *flags)
    check_same(got, np.interp(x, xp, fp, **ends))


@pytest.mark.parametrize(
    ("device", "seed"), [*itertools.product(["cpu"], range(25)), ("opencl", 4), ("opencl", 9)]
)
def test_interp_with_infinities_nans_and_repeated_knots(tmp_path, device, seed):
    rng = np.random.default_rng(seed)
    knots = [1, 2, 3, 6, 25][seed % 5]
    xp, fp = np.sort(rng.choice(ODDITIES, knots)), rng.choice([*ODDITIES, np.nan], knots)
    x = np.tile([*ODDITIES, np.nan, -1e300, -0.5, 1e-320, 0.5, 7, 1e308], 20)
    check_same(look_up(tmp_path, "interp", (x, xp, fp), device=device), np.interp(x, xp, fp))


@pytest.mark.parametrize("seed", range(21))
def test_bincount(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape, dtype, least = (
        SHAPES[seed % len(SHAPES)],
        INTEGERS[seed % len(INTEGERS)],
        [0, 60][seed % 2],
    )
    index = rng.integers(
        min([9, 70000][seed // 2 % 2], 2 ** (8 * np.dtype(dtype).itemsize - 1)), size=shape
    ).astype(dtype)
    weights = [rng.normal(0, 9, shape).astype(["f8", ">f4", "i2", "f4"][seed % 4])][: seed % 3]
    arrays = [in_any_order(rng, array) for array in (index, *weights)]
    got = look_up(tmp_path, "bincount", arrays, "--minlength", least)
    expected = np.bincount(*(array.ravel() for array in arrays), minlength=least)
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-11, strict=True)


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_bincount_with_infinities_and_nans(tmp_path, device):
    index = np.array([0, 0, 1, 1, 2, 2, 4, 5, 5])
    weights = np.array([np.inf, 1, np.inf, -np.inf, np.nan, 1, -0.0, 5e-324, 5e-324])
    check_same(
        look_up(tmp_path, "bincount", (index, weights), device=device), np.bincount(index, weights)
    )


@pytest.mark.parametrize("simd", ["baseline", "avx2", ""])
def test_long_arrays_on_any_threads_and_vectors(tmp_path, monkeypatch, simd):
    if simd == "avx2" and not np._core._multiarray_umath.__cpu_features__["AVX2"]:
        pytest.skip("this processor has no AVX2")
    monkeypatch.setenv("LIGHTFAST_SIMD", simd)
    rng = np.random.default_rng(1)
    index, xp = rng.integers(40000, size=300001), np.sort(rng.lognormal(0, 3, 40000))
    x = rng.lognormal(0, 3, index.size)
    for job, arrays in (
        ("take", (xp, index)),
        ("interp", (x, xp, np.sin(xp))),
        ("bincount", [index]),
    ):
        check_same(look_up(tmp_path, job, arrays, "--threads", 3), getattr(np, job)(*arrays))


def test_threads_count_apart_unless_pinned(tmp_path):
    words = ("lookup", "bincount", *save(tmp_path, np.arange(50000) % 9000), "--threads", 2)
    assert b"bins=private" in succeed(tmp_path, *words, "-o", "apart.npy")
    assert b"bins=atomic" in succeed(tmp_path, *words, "--pin", "bins=atomic", "-o", "out.npy")
    check_same(np.load(tmp_path / "out.npy"), np.load(tmp_path / "apart.npy"))


def test_a_small_job_stays_on_the_cpu_unless_a_device_is_named(tmp_path, monkeypatch):
    words = ("lookup", "take", *save(tmp_path, [1.5], [0]), "-o", "out.npy")
    monkeypatch.delenv("LIGHTFAST_DEVICE", raising=False)
    assert b"Device     cpu" in succeed(tmp_path, *words, device=None)
    monkeypatch.setenv("LIGHTFAST_DEVICE", "opencl")
    assert b"Device     opencl" in succeed(tmp_path, *words, device=None)


@pytest.mark.parametrize(
    ("line", "arrays", "words"),
    [
        ("take", ([1, 2], [[0, 1], [-3, 2]]), "b.npy: index[2]: must be from -2 to 1, not -3"),
        ("take", ([1, 2], [0.0]), "b.npy: indices must be integers"),
        ("take --mode clip", ([], [0]), "a.npy: table: is empty"),
        ("take --rows", (np.zeros((2, 0)), [2]), "b.npy: index[0]: must be from -2 to 1, not 2"),
        ("take", ([1],), "take needs TABLE.npy INDEX.npy, but got 1"),
        ("take -o b.npy", ([1], [0]), "would destroy the input"),
        ("take -o a.npy/out.npy", ([1], [7]), "a.npy"),
        ("take --left 1", ([1], [0]), "--left: applies only to interp"),
        (
            "interp",
            ([1], [0, 2, 1], [0, 0, 0]),
            "b.npy: xp[2]: knots may not fall, but 1 follows 2",
        ),
        ("interp", ([], [0, np.nan], [0, 0]), "b.npy: xp[1]: a knot cannot be NaN"),
        ("interp", ([1], [np.nan], [0]), "b.npy: xp[0]: a knot cannot be NaN"),
        ("interp", ([1], [0, 1], [0]), "c.npy: fp: must have 2 entries, not 1"),
        ("interp", ([1], [], []), "b.npy: xp: must have from 1"),
        ("interp", ([1], [[0]], [0]), "b.npy: must have one axis"),
        ("interp", ([1], [0], [1j]), "c.npy: "),
        ("interp --right x", ([1], [0], [1]), "--right: must be a number"),
        ("bincount", (np.array([3, -128], "i1"),), "a.npy: index[1]: must be from 0"),
        (
            "bincount",
            ([0, 2**40],),
            "a.npy: index[1]: must be from 0 to 4294967294, not 1099511627776",
        ),
        ("bincount", ([0, 1], [1.0]), "b.npy: must have the indices' shape (2,), not (1,)"),
        ("sort", ([1],), "must be take, interp or bincount"),
    ],
)
def test_refusals(tmp_path, line, arrays, words):
    (tmp_path / "out.npy").write_text("an earlier result")
    assert words in refusal(
        tmp_path, "lookup", "-o", "out.npy", *line.split(), *save(tmp_path, *arrays)
    )
