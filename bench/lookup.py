"""Times take, interp and bincount on 1e7 items, and checks their results.

On the CPU: the C library beside NumPy, each making a new output, and the command beside a script.
On a GPU: arrays that are already there, beside CuPy and PyTorch if this Python has them.
"""

import ctypes
import functools
import importlib
import importlib.util
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import draws
from .library import (
    TUNE_ALWAYS,
    Device,
    Tuning,
    common_options,
    median_ms,
    print_heading,
    print_row,
)

SIZES = (200, 3200, 65536, 1000000)
SCALARS = ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")


class Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("length", ctypes.c_size_t),
        ("scalar", ctypes.c_int),
        ("on_device", ctypes.c_bool),
    )


class Curve(ctypes.Structure):
    _fields_ = (("xp", Array), ("fp", Array), ("ends", ctypes.c_void_p * 2))


class Params(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("tuning", Tuning), ("progress", ctypes.c_void_p * 2))


@dataclass(frozen=True)
class Case:
    job: str
    detail: str
    entries: int
    inputs: tuple[NDArray[Any], ...]

    def by_numpy(self) -> Any:
        return getattr(np, self.job)(*self.inputs)

    def label(self) -> list[object]:
        return [f"{self.job}, {self.detail}", self.entries]


def cases(items: int, sizes: tuple[int, ...]) -> Iterator[Case]:
    rng = np.random.default_rng(1)
    x = rng.random(items)
    rising = np.sort(x)
    for n in sizes:
        index = rng.integers(n, size=items)
        narrow = index.astype(np.min_scalar_type(n - 1))
        table, xp, fp = rng.random(n, np.float32), np.sort(rng.random(n)), rng.random(n)
        yield Case("take", "int64", n, (table, index))
        yield Case("take", str(narrow.dtype), n, (table, narrow))
        yield Case("interp", "random x", n, (x, xp, fp))
        yield Case("interp", "sorted x", n, (rising, xp, fp))
        yield Case("bincount", "int64", n, (index,))
        yield Case("bincount", "weighted", n, (index, x))


def random_case(rng: draws.Random, most_items: float) -> Case:
    items, n = int(draws.spread(rng, most_items / 1e3, most_items)), int(draws.spread(rng, 2, 1e7))
    order = draws.pick(rng, ("uniform", "skewed", "sorted"))
    x = rng.random(items) ** (8 if order == "skewed" else 1)
    x = np.sort(x) if order == "sorted" else x
    index = (n * x).astype(draws.pick(rng, ("i8", "i4", "u2" if n <= 2**16 else "i8")))
    job, detail, inputs = draws.pick(
        rng,
        (
            ("take", index.dtype, (rng.random(n, np.float32), index)),
            ("interp", "x", (x, np.sort(rng.random(n)), rng.random(n))),
            ("bincount", index.dtype, (index,)),
            ("bincount", f"{index.dtype}, weighted", (index, rng.random(items))),
        ),
    )
    return Case(job, f"{items:,} {order} {detail}", n, inputs)


def on_host(array: NDArray[Any]) -> Array:
    return Array(array.ctypes.data, array.size, SCALARS.index(array.dtype.str[1:]), False)


@functools.cache
def lookup_on(device: Device, tag: bytes) -> ctypes.c_void_p:
    """The cache also keeps `tag` alive."""
    params, handle = (
        Params(ctypes.sizeof(Params), Tuning(TUNE_ALWAYS, None, tag)),
        ctypes.c_void_p(),
    )
    device.check("lf_lookup_create", device.handle, ctypes.byref(params), ctypes.byref(handle))
    return handle


def look_up(
    device: Device, case: Case, inputs: list[Array], new: Callable[[int, str], Array]
) -> float:
    """Gives the milliseconds in kernels. `new` supplies the output."""
    handle = lookup_on(device, case.detail.encode())
    if case.job == "take":
        table, index = inputs
        return device.run(
            "lf_take", handle, table, ctypes.c_size_t(1), index, 0, new(index.length, "f4")
        )
    if case.job == "interp":
        x, xp, fp = inputs
        return device.run("lf_interp", handle, x, Curve(xp, fp), new(x.length, "f8"))
    length = ctypes.c_size_t()
    scan_ms = device.run("lf_bincount_length", handle, inputs[0], ctypes.byref(length))
    weights = ctypes.byref(inputs[1]) if inputs[1:] else None
    bins = new(length.value, "f8" if weights else "i8")
    return scan_ms + device.run("lf_bincount", handle, inputs[0], weights, bins)


def check(case: Case, got: Any, expected: Any) -> None:
    if not np.allclose(got, expected, rtol=1e-9, atol=0):
        raise SystemExit(f"{case.label()}: the results differ")


def time_on_host(device: Device, case: Case) -> tuple[float, float]:
    results: dict[str, Any] = {}

    def new(length: int, dtype: str) -> Array:
        results["ours"] = (np.zeros if case.job == "bincount" else np.empty)(length, dtype)
        return on_host(results["ours"])

    ours = functools.partial(look_up, device, case, [on_host(a) for a in case.inputs], new)
    ours()
    times = median_ms(lambda: results.update(numpy=case.by_numpy())), median_ms(ours)
    check(case, results["ours"], results["numpy"])
    return times


def time_commands(program: list[str], case: Case) -> tuple[float, float]:
    script = f"import numpy as n, sys; n.save('theirs', n.{case.job}(*map(n.load, sys.argv[1:])))"
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{i}.npy" for i in range(len(case.inputs))]
        for name, array in zip(names, case.inputs, strict=True):
            np.save(Path(folder, name), array)
        run = functools.partial(subprocess.run, cwd=folder, check=True)
        theirs = median_ms(lambda: run([sys.executable, "-c", script, *names]), 0.5)
        ours = median_ms(lambda: run([*program, case.job, *names, "-o", "ours.npy"]))
        check(case, np.load(Path(folder, "ours.npy")), np.load(Path(folder, "theirs.npy")))
    return theirs, ours


def compare(
    title: str, all_cases: Iterator[Case], time: Callable[[Case], tuple[float, float]]
) -> None:
    print_heading(title, "Job", "Entries", "NumPy", "Lightfast", "Ratio")
    ratios = []
    for case in all_cases:
        theirs, ours = time(case)
        ratios.append(theirs / ours)
        print_row([*case.label(), theirs, ours, ratios[-1]])
    draws.print_summary(ratios)


class Resident:
    """Copies of host arrays on the device."""

    def __init__(self, device: Device, arrays: list[NDArray[Any]]) -> None:
        self.device, self.sizes = device, [ctypes.c_size_t(a.nbytes) for a in arrays]
        self.arrays = [on_host(a) for a in arrays]
        for array, size in zip(self.arrays, self.sizes, strict=True):
            memory = ctypes.c_void_p()
            device.check("lf_memory_new", device.handle, size, ctypes.byref(memory))
            device.check(
                "lf_memory_write", device.handle, memory, ctypes.c_void_p(array.data), size
            )
            array.data, array.on_device = memory.value, True

    def read_last(self, into: NDArray[Any]) -> NDArray[Any]:
        memory = ctypes.c_void_p(self.arrays[-1].data)
        self.device.check("lf_memory_read", self.device.handle, memory, into.ctypes, self.sizes[-1])
        return into

    def free(self) -> None:
        for array, size in zip(self.arrays, self.sizes, strict=True):
            self.device.library.lf_memory_free(
                self.device.handle, ctypes.c_void_p(array.data), size
            )


def time_resident(device: Device, case: Case) -> tuple[float, float]:
    """Gives the milliseconds of a call and of its kernels. Like the peers', whose allocators keep
    a pool, the output's memory is at hand. Unlike theirs, the bins are not cleared."""
    expected = case.by_numpy()
    resident = Resident(device, [*case.inputs, np.zeros_like(expected)])
    *inputs, out = resident.arrays
    look_up(device, case, inputs, lambda *_: out)
    check(case, resident.read_last(np.empty_like(expected)), expected)
    call = functools.partial(look_up, device, case, inputs, lambda *_: out)
    kernels = [call() for _ in range(9)]
    device.reporting = False
    whole = median_ms(call, 0.05)
    device.reporting = True
    resident.free()
    return whole, statistics.median(kernels)


class Peer:
    """CuPy or PyTorch. Each call waits for its result, as Lightfast's do."""

    def __init__(self, name: str) -> None:
        self.name, self.module = name, importlib.import_module(name)
        cuda = self.module.cuda
        self.wait = cuda.synchronize if name == "torch" else cuda.runtime.deviceSynchronize

    def time(self, function: Callable[..., Any], *arrays: NDArray[Any]) -> float:
        keywords = {"device": "cuda"} if self.name == "torch" else {}
        resident = [self.module.asarray(array, **keywords) for array in arrays]
        function(*resident)
        self.wait()
        return median_ms(lambda: (function(*resident), self.wait()), 0.05)

    def time_case(self, case: Case) -> float | None:
        wrong_indices = "uint" in case.detail or (case.job == "take" and "int32" in case.detail)
        if self.name == "torch" and (case.job == "interp" or wrong_indices):
            return None
        return self.time(getattr(self.module, case.job), *case.inputs)

    def copy_bytes_a_ms(self, size: int) -> float:
        """Of a copy that reads and writes `size` bytes in all."""
        copy = self.module.clone if self.name == "torch" else self.module.copy
        return size / self.time(copy, np.zeros(size // 16))


def compare_on_gpu(device: Device, all_cases: Iterator[Case]) -> None:
    names = [
        name for name in ("cupy", "torch") if device.info.gpu and importlib.util.find_spec(name)
    ]
    peers = [Peer(name) for name in names]
    title = f"Milliseconds with arrays on {device}"
    print_heading(
        title, "Job", "Entries", *names, "Lightfast", "in kernels", "Ratio", "GB/s", "Of a copy's"
    )
    ratios = []
    for case in all_cases:
        theirs = [peer.time_case(case) for peer in peers]
        ours, kernels = time_resident(device, case)
        ratio = min((ms / ours for ms in theirs if ms), default=0)
        ratios += [ratio] if ratio else []
        bandwidth: list[object] = ["", ""]
        if case.job == "take":
            size = case.inputs[1].nbytes + 4 * case.inputs[1].size
            share = size / ours / max(p.copy_bytes_a_ms(size) for p in peers) if peers else ""
            bandwidth = [size / ours / 1e6, share]
        print_row(
            [*case.label(), *(ms or "" for ms in theirs), ours, kernels, ratio or "", *bandwidth]
        )
    draws.print_summary(ratios)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--items", type=float, default=1e7)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="entries in the table")
    parser.add_argument("--commands", action="store_true", help="time whole commands instead")
    draws.add_options(parser)
    options = parser.parse_args()
    all_cases = cases(int(options.items), tuple(options.sizes))
    if options.count:
        streams = draws.streams(options.seed, options.count)
        all_cases = (random_case(rng, options.items) for rng in streams)
    if options.commands:
        program = [
            str(options.build.resolve() / "lightfast"),
            "lookup",
            "-q",
            f"--threads={options.threads}",
        ]
        program += ["--device", options.device] if options.device else []
        compare(
            "Milliseconds of a whole command", all_cases, functools.partial(time_commands, program)
        )
        return
    device = Device(options.build, options.device, options.threads)
    if device.info.id == b"cpu":
        title = f"Milliseconds on {device}, beside NumPy {np.__version__}"
        compare(title, all_cases, functools.partial(time_on_host, device))
    else:
        compare_on_gpu(device, all_cases)


if __name__ == "__main__":
    main()
