"""The places where a kernel can run."""

from typing import NamedTuple

from . import _native


class Device(NamedTuple):
    id: str  # What `device=` takes.
    name: str
    driver: str
    gpu: bool
    discrete: bool  # A GPU with its own memory.
    units: int  # Multiprocessors of a GPU; threads of a CPU.
    memory_bytes: int


def devices() -> list[Device]:
    """Lists the usable devices, in the order CUDA, OpenCL, CPU."""
    return [Device(*fields) for fields in _native.devices()]
