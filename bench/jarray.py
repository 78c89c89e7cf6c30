"""Arrays held inline in JSON, in the compressed JData form that MCX and MMC read."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]


def encode(array: NDArray[Any]) -> Json:
    return {
        "_ArrayType_": "single" if array.dtype == np.float32 else array.dtype.name,
        "_ArraySize_": list(array.shape),
        "_ArrayZipType_": "zlib",
        "_ArrayZipSize_": [1, array.size],
        "_ArrayZipData_": base64.b64encode(zlib.compress(array.tobytes(), 1)).decode(),
    }


def decode(member: Json) -> NDArray[Any]:
    raw = zlib.decompress(base64.b64decode(member["_ArrayZipData_"]))
    return np.frombuffer(raw, member["_ArrayType_"]).reshape(member["_ArraySize_"])
