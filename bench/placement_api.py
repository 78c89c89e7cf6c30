"""The part of the C API that bench/placement.py calls."""

import ctypes as c
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .process import RunError

Array = NDArray[Any]

TUNE_ALWAYS, TUNE_AGAIN, TUNE_NEVER = 1, 2, 3
BY_CACHE = 2


class DeviceInfo(c.Structure):
    _fields_ = (
        ("id", c.c_char * 16),
        ("name", c.c_char * 160),
        ("driver", c.c_char * 160),
        ("gpu", c.c_bool),
        ("discrete", c.c_bool),
        ("units", c.c_uint),
        ("memory_bytes", c.c_uint64),
    )


class Tuning(c.Structure):
    _fields_ = (("mode", c.c_int), ("pins", c.c_char_p), ("tag", c.c_char_p))


class Report(c.Structure):
    _fields_ = (
        ("placement", c.c_char * 1024),
        ("origin", c.c_int),
        ("candidates", c.c_uint),
        ("tune_ms", c.c_double),
        ("compile_ms", c.c_double),
        ("run_ms", c.c_double),
    )


class Argument(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("data", c.c_void_p),
        ("length", c.c_size_t),
        ("on_device", c.c_bool),
    )


class KernelParams(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("items", c.c_uint64),
        ("unchecked", c.c_bool),
        ("tuning", Tuning),
        ("progress", c.c_void_p),
        ("progress_user", c.c_void_p),
    )


def tuning(mode: int, pins: str = "") -> Tuning:
    return Tuning(mode, pins.encode() or None, None)


def address(array: Array) -> c.c_void_p:
    return c.c_void_p(array.ctypes.data)


class Library:
    def __init__(self, path: Path, device: str | None, threads: int) -> None:
        try:
            self.dll = c.CDLL(str(path))
        except OSError as error:
            raise RunError(str(error)) from error
        self.dll.lf_device_describe.restype = c.POINTER(DeviceInfo)
        self.device_name, self.threads = device and device.encode(), threads

    def call(self, name: str, *arguments: object) -> None:
        """For a function that gives a status, and takes an lf_error last."""
        error = c.create_string_buffer(2048)
        if getattr(self.dll, name)(*arguments, error):
            raise RunError(error.value.decode(errors="replace"))

    @contextmanager
    def device(self) -> Iterator[c.c_void_p]:
        handle = c.c_void_p()
        self.call("lf_device_open", self.device_name, self.threads, c.byref(handle))
        try:
            yield handle
        finally:
            self.dll.lf_device_close(handle)

    def describe(self, device: c.c_void_p) -> DeviceInfo:
        return DeviceInfo.from_buffer_copy(self.dll.lf_device_describe(device).contents)

    @contextmanager
    def kernel(self, path: Path) -> Iterator[c.c_void_p]:
        handle = c.c_void_p()
        self.call("lf_kernel_create", path.read_bytes(), path.name.encode(), c.byref(handle))
        try:
            yield handle
        finally:
            self.dll.lf_kernel_free(handle)

    @contextmanager
    def memory(self, device: c.c_void_p, array: Array) -> Iterator[c.c_void_p]:
        handle, size = c.c_void_p(), c.c_size_t(array.nbytes)
        self.call("lf_memory_new", device, size, c.byref(handle))
        try:
            self.write(device, handle, array)
            yield handle
        finally:
            self.dll.lf_memory_free(device, handle, size)

    def write(self, device: c.c_void_p, memory: c.c_void_p, array: Array) -> None:
        self.call("lf_memory_write", device, memory, address(array), c.c_size_t(array.nbytes))

    def read(self, device: c.c_void_p, memory: c.c_void_p, like: Array) -> Array:
        array = np.empty_like(like)
        self.call("lf_memory_read", device, memory, address(array), c.c_size_t(array.nbytes))
        return array

    def run(
        self,
        device: c.c_void_p,
        kernel: c.c_void_p,
        arguments: Mapping[str, tuple[c.c_void_p, int, bool]],
        items: int,
        how: Tuning,
    ) -> Report:
        """Unchecked. An argument is its address, its length, and whether it is on the device."""
        listed = [Argument(name.encode(), *rest) for name, rest in arguments.items()]
        array, report = (Argument * len(listed))(*listed), Report()
        params = KernelParams(c.sizeof(KernelParams), items, True, how)
        count = c.c_size_t(len(listed))
        self.call("lf_kernel_run", device, kernel, array, count, c.byref(params), c.byref(report))
        return report
