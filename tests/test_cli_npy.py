"""Files that NumPy writes, read and written again by `lightfast run`."""

import io
import os
import threading

import numpy as np
import pytest
from kernel_command import Folder, assert_same, copying

TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "float": "f4",
    "double": "f8",
}
# One struct of every type needs one compilation, where a kernel for each would need ten.
EVERY = "typedef struct {" + "".join(f"{c} {code};" for c, code in TYPES.items()) + "} every;"
EVERY_DTYPE = np.dtype([(code, code) for code in TYPES.values()], align=True)
COPY_EVERY, COPY_DOUBLE = copying("every", EVERY), copying("double")
BODY = """
typedef struct { double mass; uchar kind; } part;
typedef struct { char flag; float3 pos; part parts[2]; short grid[2][3]; } body;
"""


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def copied(folder, kernel, array):
    folder.save(x=array)
    folder.run(kernel, "x=x.npy y=y.npy")
    return folder.load("y")


def ends(code):
    limits = np.finfo(code) if code[0] == "f" else np.iinfo(code)
    return [limits.min, limits.max]


@pytest.mark.parametrize("order", "<>")
def test_the_ends_of_every_type_survive(folder, order):
    x = np.zeros(2, [(code, order + code) for code in reversed(TYPES.values())])
    for code in TYPES.values():
        x[code] = ends(code)
    y = copied(folder, COPY_EVERY, x)
    assert y.dtype == EVERY_DTYPE
    for code in TYPES.values():
        assert y[code].tolist() == x[code].tolist()


@pytest.mark.parametrize("code", [*TYPES.values(), "f2", "?"])
def test_every_type_converts_to_every_other(folder, code):
    x = np.random.default_rng(1).integers(0, 2 if code == "?" else 128, (600, 10)).astype(code)
    y = copied(folder, COPY_EVERY, x)
    assert y.tolist() == [tuple(row) for row in x.tolist()]


def test_every_float16_is_exact(folder):
    x = np.arange(1 << 16, dtype="u2").view("f2")
    y = copied(folder, COPY_DOUBLE, x.astype(">f2"))
    assert_same(y, x.astype("f8"))
    assert np.signbit(y[1 << 15])


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 5), (7, 1, 3, 2), (301, 47, 11)])
def test_shape_and_order(folder, shape, order):
    x = np.asarray(np.random.default_rng(2).random(shape, "f4"), order=order)
    assert_same(copied(folder, COPY_DOUBLE, x), x.astype("f8"))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_versions_and_pipes(folder, version):
    x, file = np.arange(3e4), io.BytesIO()
    np.lib.format.write_array(file, x, version)
    written = folder.run(COPY_DOUBLE, "x=/dev/stdin y=/dev/stdout", input=file.getvalue())
    assert_same(np.load(io.BytesIO(written)), x)
    assert written.index(b"\n") % 64 == 63


def test_a_named_pipe(folder):
    x, file, pipe = np.arange(3e4), io.BytesIO(), folder.path / "x.npy"
    np.save(file, x)
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[file.getvalue()], daemon=True).start()
    folder.run(COPY_DOUBLE, "x=x.npy y=y.npy")
    assert_same(folder.load("y"), x)


def test_nested_structs_are_matched_by_name_and_written_with_padding(folder):
    part = [("kind", "i8"), ("label", "U3"), ("mass", ">f4")]
    members = [("grid", "u1", (2, 3)), ("é", "M8[ns]"), ("parts", part, (2,)), ("pos", "f8", (3,))]
    x = np.zeros((4, 3), np.dtype([*members, ("z", "c8"), ("flag", "?")], align=True), order="F")
    random = np.random.default_rng(3)
    for field in x["grid"], x["pos"], x["parts"]["kind"], x["parts"]["mass"]:
        field[...] = random.integers(0, 256, field.shape)
    x["flag"][1] = True
    y = copied(folder, copying("body", BODY), x)

    part = np.dtype([("mass", "f8"), ("kind", "u1")], align=True)
    pos = [(axis, "f4") for axis in "xyz"]
    members = [("flag", "i1"), ("pos", pos), ("parts", part, (2,)), ("grid", "i2", (2, 3))]
    assert y.dtype == np.dtype(members, align=True)
    assert y["pos"].tolist() == [[tuple(pos) for pos in row] for row in x["pos"].tolist()]
    assert y["parts"].tolist() == x["parts"][["mass", "kind"]].tolist()
    assert (y["grid"] == x["grid"]).all()
    assert (y["flag"] == x["flag"]).all()
    assert_same(copied(folder, copying("body", BODY), y), y)


@pytest.mark.parametrize(
    ("type_name", "value", "cause"),
    [
        ("int", 2.5, "2.5 is not a whole number, as int32 needs"),
        ("int", np.nan, "NaN cannot be stored as int32"),
        ("int", np.inf, "inf is out of range for int32"),
        ("int", 2**31, "2147483648 is out of range for int32"),
        ("int", np.float32(2**31), "2147483648 is out of range for int32"),
        ("char", np.int16(-129), "-129 is out of range for int8"),
        ("uchar", np.uint16(256), "256 is out of range for uint8"),
        ("ulong", -1, "-1 is out of range for uint64"),
        ("ulong", 2.0**64, "1.8446744073709552e+19 is out of range for uint64"),
        ("long", np.uint64(2**63), "9223372036854775808 is out of range for int64"),
        ("float", -1e39, "-1e+39 is out of range for float32"),
    ],
)
def test_the_first_value_that_would_not_survive_is_named(folder, type_name, value, cause):
    x = np.zeros((400, 500), np.asarray(value).dtype, order="F")
    x[130, 499] = x[131, 100] = x[399, 0] = value
    folder.save(x=x)
    message = folder.refusal(copying(type_name), "x=x.npy y=y.npy")
    assert message == f"lightfast: x: x.npy[130, 499]: {cause}\n"


@pytest.mark.parametrize(
    ("type_name", "array", "cause"),
    [
        ("float3", np.zeros((5, 4)), "float3 needs the shape (N, 3) or a structured dtype"),
        ("float3", np.zeros(6), "not (6,)"),
        ("float3", np.zeros(2, [("x", "f4"), ("y", "f4")]), 'needs a number named "z"'),
        ("char2", np.array([[0, 0], [0, 200]]), "x.npy[1][1]: 200 is out of range"),
        ("char2", np.array([(0, 0.5)], [("x", "f4"), ("y", "f4")]), "x.npy[0].y: 0.5 is not"),
        ("float", np.zeros(2, "c8"), "dtype '<c8' cannot be converted to float"),
        ("float", np.zeros(2, "U2"), "dtype '<U2' cannot be converted"),
        ("float", np.zeros(2, [("a", "f4")]), "dtype [('a', '<f4')] cannot be converted"),
        ("float", np.array([None]), "Python objects"),
    ],
)
def test_a_wrong_dtype_or_shape_is_named(folder, type_name, array, cause):
    folder.save(x=array)
    message = folder.refusal(copying(type_name), "x=x.npy y=y.npy")
    assert message.startswith("lightfast: x: x.npy")
    assert cause in message


def test_files_that_are_not_arrays(folder):
    np.savez(folder.path / "all.npz", x=np.zeros(3))
    folder.save(cut=np.zeros(3))
    os.truncate(folder.path / "cut.npy", 128 + 23)
    (folder.path / "empty.npy").touch()
    (folder.path / "text.csv").write_text("1,2,3\n")
    causes = {
        "all.npz": ".npz archive",
        "cut.npy": "truncated",
        "empty.npy": "empty",
        "text.csv": "not an NPY file",
        "absent.npy": "No such file",
    }
    for name, cause in causes.items():
        message = folder.refusal(COPY_DOUBLE, f"x={name} y=y.npy")
        assert name in message
        assert cause in message.replace(name, "")
