"""Arrays that speak CuPy's and PyTorch's protocols, but whose memory is the host's.

With `on_the_cpu`, the library takes their addresses as the device memory of the CPU."""

import sys
import types

import numpy as np
import pytest
from lightfast import _arrays


class GpuLike:
    def __init__(self, host, number=0):
        self.host, self.number, self.streams = np.asarray(host), number, []

    @property
    def __cuda_array_interface__(self):
        return self.host.__array_interface__

    def __dlpack_device__(self):
        return 2, self.number

    def __dlpack__(self, stream):
        self.streams.append(stream)

    def __array__(self, *_, **__):
        raise AssertionError("the array was copied to the host")


class CupyLike(GpuLike):
    def __array_function__(self, function, _, arguments, keywords):
        return CupyLike(function(*arguments, **keywords))


class TorchLike(GpuLike):
    def new_zeros(self, shape, dtype):
        return TorchLike(np.zeros(shape, dtype.removeprefix("torch.")))


@pytest.fixture(params=[CupyLike, TorchLike])
def on_the_cpu(request, monkeypatch):
    names = {each.name: f"torch.{each.name}" for each in _arrays.SCALARS}
    monkeypatch.setitem(sys.modules, "torch", types.SimpleNamespace(**names))
    monkeypatch.setattr(_arrays, "device_of", lambda _: "cpu")
    return request.param
