"""Users' kernels against NumPy, on the CPU and on OpenCL. Some are those of docs/kernels.md."""

import json
import os
import platform
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from kernel_command import Folder, assert_same, copying

DOCS = (Path(__file__).resolve().parent.parent / "docs" / "kernels.md").read_text()
GATHER = """KERNEL(gather, TABLE(int, picks), TABLE(int, table), OUT(int, taken), TALLY(int, uses))
{
    int pick = AT(picks, ITEM);
    SET(taken, ITEM, AT(table, pick));
    ADD(uses, pick, 1);
}
"""
GATHERED = "picks=picks.npy table=range:10 taken=taken.npy:5000 uses=uses.npy:10"
MIXED = """
typedef struct { char4 tag; float3 pos; double mass; short steps[2]; } body;
KERNEL(mixed, INOUT(body, bodies), TABLE(float8, wide), OUT(char4, tags), OUT(float8, turned),
       VALUE(body, change), VALUE(float3, shift), VALUE(ulong, big), TALLY(ulong, total))
{
    body b = AT(bodies, ITEM);
    float8 w = AT(wide, ITEM);
    SET(tags, ITEM, make_char4(b.tag.w, b.tag.z, b.tag.y, b.tag.x));
    SET(turned, ITEM, make_float8(w.s1, w.s2, w.s3, w.s4, w.s5, w.s6, w.s7, w.s0));
    b.pos = make_float3(b.pos.x + shift.x, b.pos.y + shift.y, b.pos.z + shift.z);
    b.mass *= change.mass;
    b.steps[1] += change.steps[1];
    SET(bodies, ITEM, b);
    if (ITEM == 5) ADD(total, 0, big);
}
"""


def documented(name):
    (text,) = (b for b in re.findall(r"```c\n(.*?)```", DOCS, re.S) if f"KERNEL({name}," in b)
    return text


@pytest.fixture(params=["cpu", "opencl"])
def each_device(request, tmp_path):
    return Folder(tmp_path, request.param)


@pytest.fixture
def cpu(tmp_path):
    return Folder(tmp_path)


def whole_numbers(seed, *shape):
    """Small enough that float arithmetic on them is exact."""
    return np.random.default_rng(seed).integers(-50, 50, shape)


def test_faults(each_device):
    planes, points = whole_numbers(1, 37, 4), whole_numbers(2, 30, 41, 3)
    each_device.save(p=planes, v=points)
    words = "-n 30x41 planes=p.npy points=v.npy height=h.npy histogram=g.npy:38 bias=-7"
    each_device.run(documented("faults"), words)
    above = (points @ planes[:, :3].T + planes[:, 3] > 0).sum(-1)
    assert_same(each_device.load("h"), (above - 7).astype("i4"))
    assert_same(each_device.load("g"), np.bincount(above.flat, minlength=38).astype("u4"))


def test_helpers_and_a_table_of_structs(cpu):
    balls, points = np.zeros(9, [("radius", "f8"), ("centre", "f8", 3)]), whole_numbers(3, 999, 3)
    balls["centre"], balls["radius"] = whole_numbers(4, 9, 3), np.arange(20, 29)
    cpu.save(b=balls, p=points)
    cpu.run(documented("first_ball"), "balls=b.npy points=p.npy first=f.npy:999 margin=1.5")
    inside = np.linalg.norm(points[:, None] - balls["centre"], axis=2) < balls["radius"] + 1.5
    assert_same(cpu.load("f"), np.where(inside.any(1), inside.argmax(1), -1).astype("i4"))


def test_the_port_from_cuda(cpu):
    sites, points = whole_numbers(5, 20, 2), whole_numbers(6, 3001, 2)
    cpu.save(s=sites, p=points)
    cpu.run(documented("nearest"), "sites=s.npy points=p.npy owner=o.npy:3001 counts=c.npy:20")
    owner = ((points[:, None] - sites) ** 2).sum(2).argmin(1)
    assert_same(cpu.load("o"), owner.astype("i4"))
    assert_same(cpu.load("c"), np.bincount(owner, minlength=20).astype("u4"))


def test_the_port_from_opencl_updates_a_file_in_place(each_device):
    random = np.random.default_rng(7)
    bodies, velocity = random.random((301, 4), "f4"), random.random((301, 3), "f4")
    each_device.save(b=bodies, v=velocity)
    each_device.run(documented("kick"), "bodies=b.npy velocity=v.npy:v.npy dt=0.01 softening=0.1")
    d = bodies[None, :, :3].astype("f8") - bodies[:, None, :3]
    pull = bodies[:, 3] * ((d**2).sum(2) + 0.1) ** -1.5
    expected = velocity + 0.01 * (pull[..., None] * d).sum(1)
    np.testing.assert_allclose(each_device.load("v"), expected, atol=2e-5)


def test_structs_vectors_and_values(each_device):
    def named(names, code):
        return [(name, code) for name in names]

    members = [("tag", named("xyzw", "i1")), ("pos", named("xyz", "f4")), ("mass", "f8")]
    body = np.dtype([*members, ("steps", "i2", 2)], align=True)
    rows, wide = whole_numbers(8, 70, 10), whole_numbers(9, 70, 8).astype("f4")

    def as_bodies(rows):
        return np.array([(tuple(r[:4]), tuple(r[4:7]), r[7], r[8:]) for r in rows], body)

    each_device.save(old=as_bodies(rows), wide=wide, change=as_bodies([[0] * 7 + [0.1, 0, 300]]))
    each_device.run(
        MIXED,
        "bodies=old.npy:new.npy wide=wide.npy tags=tags.npy turned=turned.npy change=change.npy "
        "shift=0.5,-2,1e3 big=18446744073709551613 total=total.npy:1",
    )
    expected = rows + np.array([0, 0, 0, 0, 0.5, -2, 1e3, 0, 0, 300])
    expected[:, 7] *= 0.1
    assert_same(each_device.load("new"), as_bodies(expected))
    assert_same(each_device.load("old"), as_bodies(rows))
    assert_same(each_device.load("tags"), rows[:, 3::-1].astype("i1"))
    assert_same(each_device.load("turned"), np.roll(wide, -1, 1))
    assert each_device.load("total").tolist() == [2**64 - 3]


def test_an_index_out_of_range_is_reported_with_its_array_and_item(each_device):
    picks = np.arange(5000) % 10
    picks[[1234, 4000]] = -3, 10
    each_device.save(picks=picks)
    message = each_device.refusal(GATHER, GATHERED)
    assert all(re.search(word, message) for word in (r"\btable\b", r"item 1234\b", r"-3\b"))

    each_device.save(picks=np.arange(5000) % 10)
    for name, change, item in ("uses", (":10", ":7"), 7), ("taken", (":5000", ":4999"), 4999):
        words = GATHERED.replace(f"{name}.npy{change[0]}", f"{name}.npy{change[1]}")
        message = each_device.refusal(GATHER, f"-n 5000 {words}")
        assert re.search(rf"\b{name}\b", message)
        assert re.search(rf"item {item}\b", message)


def test_a_compile_error_points_at_the_users_line(each_device):
    kernel = "\ufeff" + GATHER.replace("ADD(uses, pick", "ADD(uses, pock").replace("\n", "\r\n")
    each_device.save(picks=np.zeros(5000))
    message = each_device.refusal(kernel, GATHERED)
    assert re.search(r"k\.c:5:.*\bpock\b", message)


def test_windows_text(cpu):
    kernel = copying("real", "#define real \\\n    float\n").replace("\n", "\r\n")
    cpu.run("\ufeff" + kernel, "x=range:3 y=y.npy")
    assert_same(cpu.load("y"), np.arange(3, dtype="f4"))
    assert "k.c: not text in UTF-8" in cpu.refusal(kernel.encode("utf-16-le").decode(), "")


def test_choices_are_measured_cached_and_pinned(cpu, monkeypatch):
    monkeypatch.setenv("LIGHTFAST_CACHE", str(cpu.path / "cache"))
    picks = np.random.default_rng(10).integers(0, 10, 5000)
    cpu.save(picks=picks)

    def choose(flags):
        summary = cpu.run(GATHER, f"--report r.json {flags} {GATHERED}", tune=True).decode()
        report = json.loads((cpu.path / "r.json").read_text())
        assert_same(cpu.load("uses"), np.bincount(picks).astype("i4"))
        assert f"Placement  {report['placement']}\n" in summary
        assert "uses.npy: (10,) int\n" in summary
        assert (report["kernel"], report["items"], report["device"]["id"]) == (
            "gather",
            5000,
            "cpu",
        )
        assert 0 < report["times_ms"]["run"] < report["times_ms"]["total"]
        return report["origin"], report["placement"]

    assert choose("--no-tune")[0] == "default"
    origin, placement = choose("")
    assert origin == "measurement"
    assert choose("") == ("cache", placement)
    assert choose("--retune")[0] == choose("--tag sorted")[0] == "measurement"
    assert choose(" ".join(f"--pin {pin}" for pin in placement.split(","))) == ("pins", placement)
    assert "nowhere" in cpu.refusal(GATHER, f"--pin uses=nowhere --pin items=1 {GATHERED}")


def test_an_interrupt_keeps_the_earlier_result(cpu):
    kernel = "KERNEL(count, TALLY(ulong, sums)) { ADD(sums, ITEM % 7, ITEM); }"
    cpu.save(sums=[1, 2])
    terminal, its_other_end = os.openpty()
    with subprocess.Popen(
        cpu.command_line(kernel, "-n 1e15 sums=sums.npy:7"),
        cwd=cpu.path,
        stderr=its_other_end,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(its_other_end)
        try:
            assert os.read(terminal, 10) == b"\rProgress:"
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == -signal.SIGINT
        finally:
            process.kill()
            os.close(terminal)
    assert cpu.names() == {"sums.npy"}
    assert cpu.load("sums").tolist() == [1, 2]


def test_help_and_a_missing_kernel():
    def run(*words):
        line = [os.environ["LIGHTFAST"], "run", *words]
        return subprocess.run(line, capture_output=True, text=True, timeout=60)

    assert all(flag in run("--help").stdout for flag in ("--pin", "--retune", "runs:LEN"))
    assert "name the kernel's file first" in run().stderr
    assert "name the kernel's file first" in run("x=1").stderr
    assert 'cannot open "absent.c"' in run("absent.c", "--device", "cpu").stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 traps")
@pytest.mark.parametrize("divisor", ["AT(x, ITEM)", "0"])
def test_a_division_by_zero_is_an_error_and_no_crash(tmp_path, divisor):
    kernel = f"KERNEL(k, TABLE(int, x), OUT(int, y)) {{ SET(y, ITEM, (int)ITEM / {divisor}); }}"
    message = Folder(tmp_path).refusal(kernel, "x=zeros:99999 y=y.npy:99999")
    assert "an integer by zero" in message


def test_deep_brackets_never_reach_a_compiler(tmp_path):
    kernel = f"KERNEL(k, OUT(int, y)) {{ SET(y, ITEM, {'(' * 9999}1{')' * 9999}); }}"
    assert "k.c:1: brackets nest deeper than 200" in Folder(tmp_path).refusal(kernel, "y=1")
