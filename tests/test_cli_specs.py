"""The words of `lightfast run`: generated arrays, lengths, values, and the files it may write."""

import numpy as np
import pytest
from kernel_command import Folder, assert_same

# It changes nothing, so its outputs show what its inputs were.
SHOW = "KERNEL(show, INOUT(float, real), INOUT(long, whole), INOUT(uchar2, pair)) {}"
REST = {"real": "zeros:1", "whole": "zeros:1", "pair": "zeros:1"}
SCALE = """
KERNEL(scale, TABLE(float, table), OUT(float, result), TALLY(int, count), VALUE(int, factor))
{
    SET(result, ITEM, AT(table, ITEM) * ARG(factor));
    ADD(count, 0, 1);
}
"""
GOOD = {"table": "range:6", "result": "r.npy", "count": "c.npy:1", "factor": "2"}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def words(defaults, **changes):
    return " ".join(f"{name}={spec}" for name, spec in (defaults | changes).items() if spec)


def generated(folder, name, spec, flags=""):
    folder.run(SHOW, f"-n 0 {flags} " + words(REST, **{name: f"{spec}:out.npy"}))
    return folder.load("out")


def assert_uniform(sample, low, high):
    """Kolmogorov's test, which a uniform sample fails one time in 100,000."""
    shares = (np.sort(sample).astype("f8") - low) / (high - low)
    assert 0 <= shares[0] <= shares[-1] < 1
    assert abs(shares - np.arange(len(sample)) / len(sample)).max() < 2.5 / len(sample) ** 0.5


@pytest.mark.parametrize(
    ("name", "spec", "low", "high"),
    [
        ("real", "random:2e5", 0, 1),
        ("real", "random:2e5:-3e38:3e38", -3e38, 3e38),
        ("real", "sorted:2e5:-2.5:4", -2.5, 4),
        ("whole", "random:2e5:-9e18:9e18", -9e18, 9e18),
        ("whole", "sorted:2e5:5:1e6", 5, 1e6),
    ],
)
def test_uniform_arrays(folder, name, spec, low, high):
    x = generated(folder, name, spec)
    assert x.shape == (200_000,)
    assert_uniform(x, low, high)
    assert (x[1:] >= x[:-1]).all() == spec.startswith("sorted")


def test_low_is_reached_and_high_is_not(folder):
    pairs = generated(folder, "pair", "random:1000:253:256")
    assert set(map(tuple, pairs)) == {(a, b) for a in range(253, 256) for b in range(253, 256)}
    assert set(generated(folder, "real", "random:99:16777214:16777216")) == {16777214, 16777215}


def test_other_generators(folder):
    assert_same(generated(folder, "whole", "range:300x400"), np.arange(120_000).reshape(300, 400))
    assert_same(generated(folder, "pair", "zeros:5"), np.zeros((5, 2), "u1"))
    runs = generated(folder, "whole", "runs:99999:0:1e15:7")
    assert_same(runs, np.repeat(runs[::7], 7)[:99999])
    assert len(set(runs)) == len(runs[::7])
    normal = generated(folder, "real", "normal:1e5").astype("f8")
    for power, mean, variance in (1, 0, 1), (2, 1, 2), (4, 3, 96):
        assert abs((normal**power).mean() - mean) < 4.5 * (variance / 1e5) ** 0.5


def test_values_depend_on_seed_and_name_alone(folder):
    spec = "random:2e5:0:1000"
    first = generated(folder, "whole", spec, "--threads 1")
    assert_same(generated(folder, "whole", spec, "--threads 3"), first)
    for other in generated(folder, "whole", spec, "--seed 2"), generated(folder, "real", spec):
        assert abs(np.corrcoef(first, other)[0, 1]) < 4.5 / 2e5**0.5


@pytest.mark.parametrize(
    ("flags", "changes", "items", "shape"),
    [
        ("", {}, 6, (6,)),
        ("", {"table": "range:2x3"}, 6, (2, 3)),
        ("", {"result": "r.npy:2x2"}, 4, (2, 2)),
        ("-n 0.5e1", {}, 5, (5,)),
        ("-n 3x1", {"table": "range"}, 3, (3, 1)),
        ("--items=2", {"result": "r.npy:7"}, 2, (7,)),
        ("-n 0", {}, 0, (0,)),
    ],
)
def test_items_and_shapes(folder, flags, changes, items, shape):
    folder.run(SCALE, f"{flags} {words(GOOD, **changes)}")
    expected = np.zeros(shape, "f4")
    expected.flat[:items] = 2 * np.arange(items)
    assert_same(folder.load("r"), expected)
    assert folder.load("c").tolist() == [items]


def test_outputs_without_files(folder):
    folder.run(SCALE, words(GOOD, result="6", count="zeros:1"))
    assert folder.names() == set()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tabel": "range:6", "table": None}, "tabel: no such parameter; did you mean table?"),
        ({"q": "1"}, "q: no such parameter; the kernel has table, result, count, factor"),
        ({"factor": None}, "VALUE(int, factor) has no argument; add factor=NUMBER"),
        ({"factor": "2 factor=3"}, "factor: given twice"),
        ({"factor": "2 stray"}, '"stray" is not NAME=SPEC'),
        ({"factor": "2 count=", "count": None}, 'count=: nothing follows the "="'),
        ({"factor": "two"}, 'factor=two: "two" is not a number'),
        ({"factor": "2.5"}, "factor=2.5: 2.5 is not a whole number"),
        ({"factor": "3e9"}, "factor=3e9: 3000000000 is out of range for int32"),
        ({"factor": "1,2"}, "factor=1,2: int takes 1 number, not 2"),
        ({"factor": "t.npy"}, "factor: t.npy has 6 entries, and a value needs one"),
        ({"table": "6"}, "table=6: this array is read, so give FILE.npy"),
        ({"table": "randon:6"}, "table=randon:6: this array is read"),
        ({"table": "random:6:1"}, "the form is random:LEN or random:LEN:LOW:HIGH"),
        ({"table": "random:6:1:1"}, "LOW must be below HIGH"),
        ({"table": "random:6:0:inf"}, 'the bound "inf" is not a finite number'),
        ({"table": "random:6:0:1e39"}, "out of range for float32"),
        ({"table": "runs:6:0:1:0"}, "RUN must be at least 1"),
        ({"table": "range:2.5"}, '"2.5" is not a length'),
        ({"table": "range:N"}, '"N" is not a length'),
        ({"table": "range:1e5x1e5"}, "1e5x1e5 is more than the limit of 4294967295"),
        ({"table": "range"}, "-n ITEMS is needed"),
        ({"result": "r.npy:-1"}, 'result=r.npy:-1: "-1" is not a length'),
        ({"result": "random:6"}, "result=random:6: this array starts as zeros"),
        ({"factor": "2 -n 1e10"}, "result needs a length"),
        ({"factor": "2 -n many"}, '-n (--items): "many" is not a length'),
        ({"factor": "2 --retune"}, "--retune and --no-tune contradict"),
        ({"factor": "2 --unchekced"}, "did you mean --unchecked?"),
        ({"factor": "2 --pin"}, "--pin: needs a value"),
        ({"table": "t.npy", "result": "./t.npy"}, 'would destroy the input "t.npy"'),
        ({"result": "k.c"}, 'would destroy the input "k.c"'),
        ({"result": "c.npy"}, 'two outputs are named "c.npy"'),
        ({"factor": "2 --report r.npy"}, 'two outputs are named "r.npy"'),
    ],
)
def test_bad_words(folder, changes, cause):
    folder.save(t=np.zeros(6))
    assert cause in folder.refusal(SCALE, words(GOOD, **changes))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"whole": "random:1"}, "whole=random:1: int64 needs bounds"),
        ({"whole": "normal:1"}, "whole=normal:1: normal makes floats, not int64"),
        ({"whole": "random:1:0:2.5"}, "the bounds must be whole numbers for int64"),
        ({"pair": "random:1:0:257"}, "values from 0 to 256 do not fit in uint8"),
        ({"pair": "range:257 -n 0"}, "values from 0 to 256 do not fit in uint8"),
        ({"real": "zeros:2"}, "-n ITEMS is needed, since real and pair differ in length"),
        ({"real": "a.npy"}, "real=a.npy: say where the result goes"),
        ({"real": "a.npy:1"}, "give IN.npy:OUT.npy"),
        ({"real": "a.npy:b.npy", "whole": "zeros:1:a.npy"}, 'would destroy the input "a.npy"'),
        ({"pair": "xyz.npy:xyz.npy"}, "would lose the fields that uchar2 lacks"),
        ({"pair": "named.npy:named.npy"}, "would lose the fields that uchar2 lacks"),
    ],
)
def test_bad_inputs_that_are_also_outputs(folder, changes, cause):
    xy = [("x", "u1"), ("y", "u1")]
    folder.save(a=[1.0], xyz=np.ones(1, [*xy, ("z", "u1")]), named=np.ones(1, [*xy, ("n", "S2")]))
    assert cause in folder.refusal(SHOW, words(REST, **changes))


def test_an_unwritable_output_is_found_before_the_run(folder):
    (folder.path / "c.npy").mkdir()
    message = folder.refusal(SCALE, "-n 7 " + words(GOOD))  # Item 6 would fail, if it ran.
    assert 'cannot write "c.npy"' in message


def test_outputs_appear_together_or_not_at_all(folder):
    folder.save(r=[1, 2, 3])
    assert "No space left" in folder.refusal(SCALE, words(GOOD, count="/dev/full:1"))


def test_only_the_named_files_are_touched(folder):
    folder.save(r=[1, 2, 3])
    (folder.path / "r.npy.prev").write_text("mine")
    folder.run(SCALE, words(GOOD, count="new/a:b.npy:1"))
    assert folder.names() == {"r.npy", "r.npy.prev", "new"}
    assert folder.load("new/a:b").tolist() == [6]
    assert len(folder.load("r")) == 6


def test_an_input_is_replaced_through_a_link(folder):
    x = np.arange(1e5, dtype="f4")
    folder.save(x=x)
    (folder.path / "link.npy").symlink_to("x.npy")
    folder.run(SHOW, "-n 0 " + words(REST, real="link.npy:link.npy"))
    assert (folder.path / "link.npy").is_symlink()
    assert_same(folder.load("x"), x)
