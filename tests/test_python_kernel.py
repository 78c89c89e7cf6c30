"""Users' kernels from Python."""

import pickle
import xml.etree.ElementTree as ET

import lightfast
import numpy as np
import pytest
from gpu_stand_in import on_the_cpu  # noqa: F401

TEXT = """typedef struct { float3 centre; double scale; uchar bin; } ball;
KERNEL(mix, TABLE(ball, balls), TABLE(short2, pairs), OUT(float3, moved), INOUT(int, state),
       TALLY(uint, bins), VALUE(float, shift))
{
    ball b = AT(balls, AT(pairs, ITEM).y);
    SET(moved, ITEM, make_float3(b.centre.x * b.scale + shift, b.centre.y, b.centre.z));
    SET(state, ITEM, AT(state, ITEM) + AT(pairs, ITEM).x);
    ADD(bins, b.bin, 1);
}"""
BALL = np.dtype([("centre", "f4", 3), ("scale", "f8"), ("bin", "u1")], align=True)
BALLS = np.array([((1, 2, 3), 10, 2), ((4, 5, 6), 100, 0)], BALL)
MOVED = [[400.5, 5, 6], [10.5, 2, 3], [400.5, 5, 6]]


def kernel(**options):
    return lightfast.Kernel(TEXT, device="cpu", no_tune=True, **options)


def arguments(**changes):
    pairs, state = [[7, 1], [8, 0], [9, 1]], np.ones(3, "i4")
    return {"balls": BALLS, "pairs": pairs, "state": state, "bins": 3, "shift": 0.5} | changes


def test_outputs_are_made_or_written_in_place():
    given = arguments(bins=np.full(3, 10, "u4"))
    result = pickle.loads(pickle.dumps(kernel()))(3, **given)
    assert result["moved"].tolist() == MOVED
    assert result["state"] is given["state"]
    assert (given["state"].tolist(), given["bins"].tolist()) == ([8, 9, 10], [12, 10, 11])
    assert set(result.arrays) == {"moved", "state", "bins"}
    assert result.placement.device == "cpu"


def test_a_memory_map_is_written_in_place(tmp_path):
    state = np.memmap(tmp_path / "state", "i4", "w+", shape=3)
    kernel()(3, **arguments(state=state))
    assert np.fromfile(tmp_path / "state", "i4").tolist() == [7, 8, 9]


def test_a_parameter_gives_a_dtype_that_it_takes():
    balls = np.array([(1, 2, 3, 10, 2), (4, 5, 6, 100, 0)], kernel().parameters["balls"].dtype)
    result = kernel()((3, 1), **arguments(balls=balls))
    assert result["moved"].tolist() == [[row] for row in MOVED]
    assert result["bins"].tolist() == [2, 0, 1]


def test_outputs_lie_beside_gpu_arrays(on_the_cpu):  # noqa: F811
    state = on_the_cpu(np.ones(3, "i4"))
    result = kernel()(3, **arguments(state=state))
    assert type(result["moved"]) is on_the_cpu
    assert (result["moved"].host.tolist(), state.host.tolist()) == (MOVED, [8, 9, 10])


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"ball": 1}, TypeError, "ball: no such parameter; the kernel has balls, pairs"),
        ({"pairs": [[1 << 15, 0]] * 3}, TypeError, "pairs: int64 .* does not hold short2"),
        ({"pairs": [[0.5, 0]] * 3}, TypeError, "pairs: float64 .* does not hold short2"),
        ({"pairs": np.zeros((2, 3), "i2")}, TypeError, r"shape \(2, 3\) does not hold"),
        ({"balls": BALLS.astype("3f4,f8,u1")}, TypeError, "does not hold ball entries"),
        ({"state": np.ones(3)}, TypeError, "state: float64"),
        ({"state": np.ones(6, "i4")[::2]}, ValueError, "state: is written in place"),
        ({"state": np.frombuffer(bytes(12), "i4")}, ValueError, "state: is written in place"),
        ({"state": [1, 1, 1]}, ValueError, "state: is written in place"),
        ({"bins": -1}, ValueError, "bins: must be a count"),
        ({"shift": [1, 2]}, ValueError, "shift"),
        ({"bins": 2}, ValueError, "item 1 uses index 2 of bins"),
    ],
)
def test_bad_arguments(changes, error, message):
    with pytest.raises(error, match=message):
        kernel()(3, **arguments(**changes))


def test_mistakes_name_the_file(tmp_path):
    (tmp_path / "k.c").write_text("\ufeffKERNEL(k, OUT(int, o))\r\n{\r\n SET(o, ITEM, lost);\r\n}")
    with pytest.raises(ValueError, match=r"k\.c:3.*lost"):
        lightfast.Kernel.from_file(tmp_path / "k.c", device="cpu")(1)
    with pytest.raises(TypeError, match=r"TABLE\(ball, balls\) has no argument"):
        kernel()(3)


def test_why_and_emit_change_nothing(tmp_path):
    text = "KERNEL(count, TALLY(uint, bins)) { ADD(bins, ITEM % 4, 1); }"
    counter, bins = lightfast.Kernel(text, device="cpu", pin={"items": 1}), np.zeros(4, "u4")
    why = counter.why(1e4, bins=bins)
    assert "bins" in [each["knob"] for each in why.report["rankings"]]
    assert why.best in str(why)
    why.plot().save(tmp_path / "why.svg")
    assert ET.parse(tmp_path / "why.svg").getroot().tag.endswith("svg")
    assert "__global__" in counter.emit("cuda", 1e4, bins=bins)
    assert not bins.any()
