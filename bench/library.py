"""What the small tools' benchmarks share: the C library through ctypes, timing, and tables."""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

TUNE_ALWAYS = 1


class Tuning(ctypes.Structure):
    _fields_ = (("mode", ctypes.c_int), ("pins", ctypes.c_char_p), ("tag", ctypes.c_char_p))


class Report(ctypes.Structure):
    _fields_ = (
        ("placement", ctypes.c_char * 1024),
        ("origin", ctypes.c_int),
        ("candidates", ctypes.c_uint),
        ("tune_ms", ctypes.c_double),
        ("compile_ms", ctypes.c_double),
        ("run_ms", ctypes.c_double),
    )


class DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_char * 16),
        ("name", ctypes.c_char * 160),
        ("driver", ctypes.c_char * 160),
        ("gpu", ctypes.c_bool),
        ("discrete", ctypes.c_bool),
        ("units", ctypes.c_uint),
    )


class Device:
    """An open device. `report` is for the calls that fill one in."""

    def __init__(self, build: Path, name: str | None, threads: int) -> None:
        self.library = ctypes.CDLL(str(build.resolve() / "liblightfast.so"))
        self.error = ctypes.create_string_buffer(2048)
        self.report, self.reporting = Report(), True
        self.handle = ctypes.c_void_p()
        self.check("lf_device_open", name and name.encode(), threads, ctypes.byref(self.handle))
        self.library.lf_device_describe.restype = ctypes.POINTER(DeviceInfo)
        self.info: DeviceInfo = self.library.lf_device_describe(self.handle).contents

    def check(self, function: str, *arguments: object) -> None:
        if getattr(self.library, function)(*arguments, self.error):
            raise SystemExit(f"{function}: {self.error.value.decode()}")

    def run(self, function: str, *arguments: object) -> float:
        """Gives the milliseconds in kernels, or 0 unless `reporting`."""
        if not self.reporting:
            self.check(function, *arguments, None)
            return 0
        self.check(function, *arguments, ctypes.byref(self.report))
        return float(self.report.run_ms)

    def __str__(self) -> str:
        info = self.info
        return (
            f"{info.id.decode()}: {info.name.decode()}, {info.driver.decode()}, {info.units} units"
        )


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", help="by default the first GPU, or else the CPU")
    parser.add_argument("--threads", type=int, default=0, help="on the CPU; 0 means all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    return parser


def median_ms(work: Callable[[], object], budget_s: float = 0.3) -> float:
    """Repeats `work` until the budget is spent, and so runs slow work once."""
    times: list[float] = []
    while sum(times) < budget_s:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def print_row(cells: Iterable[object]) -> None:
    texts = (
        f"{cell:.{3 if cell < 100 else 5}g}" if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")
