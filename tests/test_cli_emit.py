"""`lightfast run --emit`: the printed file builds by itself, and gives the bytes of `run`."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from kernel_command import Folder, copying

EVERY_WORD = (Path(__file__).parent / "kernel" / "every_word.c").read_text()
ITEMS = 1003

# An array for each placement, so that one program tries them all. The float adds are exact.
PLACES = r"""
/* "Quotes", a back\slash, ??/ and %s %n stay text, as does µ. */
#if 0
"This is not code."
#endif
#ifndef UNSET
FUNCTION int first(CONTEXT) { return AT(g, 0); }
#endif
KERNEL(places, TABLE(int, g), TABLE(int, r), TABLE(short, c), TABLE(int2, c2), TABLE(uchar, t),
       TABLE(int3, t3), TABLE(short, s), TABLE(int, a), OUT(int, sums), TALLY(uint, atomic),
       TALLY(int, merged), TALLY(ulong, staged), TALLY(float, cached), TALLY(uint, copied),
       TALLY(long, narrow), TALLY(float, looped), VALUE(long, big))
{
    uint i = (uint)ITEM; // Which '"' entry.
    int v = AT(g, i % LEN(g)) + AT(r, i % LEN(r)) + AT(c, i % LEN(c)) + AT(c2, i % LEN(c2)).y;
    v += AT(t, i % LEN(t)) + AT(t3, i % LEN(t3)).z + AT(s, i % LEN(s)) + AT(a, i % LEN(a));
    if (i % 5) SET(sums, i, v + first(ctx));
    ADD(atomic, v % LEN(atomic), v);
    ADD(merged, i / 500, -v);
    ADD(staged, v % LEN(staged), big);
    ADD(cached, v % LEN(cached), 0.5f * (float)v);
    ADD(copied, v % LEN(copied), 3);
    ADD(narrow, v % LEN(narrow), big + v);
    ADD(looped, v % LEN(looped), 0.25f);
}
"""
PLACES_PINS = (
    "g=global,r=readonly,c=constant,c2=constant,t=texture,t3=texture,s=shared,a=async,"
    "atomic=atomic,merged=merge,staged=shared,cached=window:16,copied=copies:3,narrow=narrow,"
    "looped=exchange,items=2"
)
EVERY_WORD_PINS = "entry=tiled,bytes=texture,wide=constant,counts=merge,items=2,grid=full"


def places_arguments():
    """Each is an input, an output as zeros with "out", or a number."""
    rng = np.random.default_rng(1)
    tables = {"g": "i4", "r": "i4", "c": "i2", "c2": "2i4", "t": "u1", "t3": "3i4", "s": "i2"}
    tallies = {"atomic": "u4", "merged": "i4", "staged": "u8", "cached": "f4", "copied": "u4"}
    arguments = {}
    for i, (name, kind) in enumerate((tables | {"a": "i4"}).items()):
        dtype = np.dtype(kind)
        arguments[name] = "in", rng.integers(0, 200, (37 + i, *dtype.shape)).astype(dtype.base)
    arguments["sums"] = "out", np.zeros(ITEMS, "i4")
    for i, (name, kind) in enumerate((tallies | {"narrow": "i8", "looped": "f4"}).items()):
        arguments[name] = "out", np.zeros(41 + i, kind)
    return arguments | {"big": ("number", -(2**40) - 3)}


def every_word_arguments():
    rng = np.random.default_rng(2)
    fields = [("local", "f4", 3), ("half", "u1"), ("weights", "i2", 3)]
    entry = np.zeros(75, np.dtype(fields, align=True))
    for name in entry.dtype.names:
        entry[name] = rng.random(entry[name].shape) * (1 if name == "local" else 99)
    return {
        "entry": ("in", entry),
        "bytes": ("in", rng.integers(-99, 99, (9, 4)).astype("i1")),
        "wide": ("in", rng.random((5, 8), "f4")),
        "thread": ("inout", rng.random((ITEMS, 3), "f4")),
        "work": ("out", np.zeros(ITEMS, "i8")),
        "counts": ("out", np.zeros(13, "i4")),
        "stop": ("number", 5),
        "slice": ("in", np.array([[3, 1.7]], "f4")),
    }


CASES = {
    "places": (PLACES, places_arguments, PLACES_PINS),
    "every_word": (EVERY_WORD, every_word_arguments, EVERY_WORD_PINS),
}


def words_for(folder, arguments, pins):
    words = [f"-n {ITEMS} --unchecked --pin {pins}"]
    for name, (role, value) in arguments.items():
        if role in ("in", "inout"):
            folder.save(**{name: value})
        spec = {
            "in": f"{name}.npy",
            "inout": f"{name}.npy:{name}_out.npy",
            "out": f"{name}_out.npy:{np.size(value)}",
            "number": value,
        }[role]
        words.append(f"{name}={spec}")
    return " ".join(words)


def call(folder, *line):
    return subprocess.run(line, cwd=folder.path, capture_output=True, text=True, timeout=300)


def build(folder, text, *extra_flags):
    """By the command in the file's first comment."""
    line = re.search(r"^ \*     (.*)$", text, re.MULTILINE)[1].split()
    (folder.path / next(word for word in line if word.endswith((".c", ".cu")))).write_text(text)
    done = call(folder, *(word.replace("=native", "=sm_80") for word in line), *extra_flags)
    assert (done.returncode, done.stderr) == (0, "")
    return folder.path / line[-1]


@pytest.mark.parametrize("case", CASES)
def test_emitted_opencl_gives_the_bytes_of_run(tmp_path, case):
    kernel, make_arguments, pins = CASES[case]
    folder, arguments = Folder(tmp_path, "opencl"), make_arguments()
    words = words_for(folder, arguments, pins)
    before = folder.names()
    text = folder.run(kernel, f"{words} --emit").decode()
    assert folder.names() == before
    program = build(folder, text, "-std=c99", "-Wall", "-Wextra")
    line = [program, str(ITEMS)]
    for name, (role, value) in arguments.items():
        line.append(str(value) if role == "number" else name)
        if role != "number":
            value.tofile(tmp_path / name)
    done = call(folder, *line)
    assert (done.returncode, done.stderr) == (0, "")

    folder.run(kernel, words)
    for name, (role, value) in arguments.items():
        if role in ("out", "inout"):
            expected = folder.load(f"{name}_out").tobytes()
            assert (tmp_path / name).read_bytes() == expected != value.tobytes(), name


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
@pytest.mark.parametrize("case", CASES)
def test_emitted_cuda_compiles(tmp_path, case):
    kernel, make_arguments, pins = CASES[case]
    folder = Folder(tmp_path)
    words = words_for(folder, make_arguments(), pins.replace("=merge", "=merge+warp"))
    build(folder, folder.run(kernel, f"--emit cuda {words}").decode(), "-c")


def test_the_text_holds_the_kernel_and_only_what_it_uses(tmp_path):
    folder = Folder(tmp_path)
    words = words_for(folder, places_arguments(), PLACES_PINS)
    full = folder.run(PLACES, f"{words} --emit=cuda").decode()
    assert PLACES[: PLACES.index("#ifndef")] in full
    assert """uint i_ = (uint)ITEM; // Which '"' entry.\n""" in full
    plain = folder.run(copying("int"), "x=range:9 y=9 --emit cuda").decode()
    for word in "atomicAdd", "tex1Dfetch", "constant_pool", "cp.async", "cudaCreateTextureObject":
        assert word in full
        assert word not in plain
    assert "#line" not in full


def test_the_header_says_how_the_placement_was_chosen(tmp_path):
    text = Folder(tmp_path).run(copying("int"), "x=range:9 y=9 --pin x=shared --emit opencl")
    header = text[: text.index(b"*/")].decode()
    assert "Placement: x=shared," in header
    assert "Not measured" in header
    assert "stand-in GPU" in header
    assert "32 KiB of shared" in header


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--emit", "name the dialect"),
        ("--emit=metal", "cuda"),
        ("--emit cuda --report r.json", "no --report"),
        ("--emit opencl --pin x=shared", "on a stand-in GPU: pins: x=shared: it needs 40000 bytes"),
    ],
)
def test_refusals(tmp_path, words, message):
    assert message in Folder(tmp_path).refusal(copying("int"), f"x=range:1e4 y=1e4 {words}")


def test_a_users_macros_are_never_expanded(tmp_path):
    doubling = "".join(f"#define A{i + 1} (A{i} + A{i})\n" for i in range(40))
    kernel = copying("int", f"#define A0 1\n{doubling}enum {{ BIG = A40 }};")
    folder, words = Folder(tmp_path), "x=range:9 y=9 --emit cuda"
    assert b"BIG_ = A40_" in folder.run(kernel, words)
    assert "is the engine's" in folder.refusal(f'#line 1 "place/prelude/k.c"\n{kernel}', words)
