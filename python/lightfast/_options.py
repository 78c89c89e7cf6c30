"""Keywords as the commands' flags, which the C library parses and checks."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

# These steer a command's printing or name its one file.
NOT_FOR_PYTHON = ("help", "quiet", "output")


def spell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.ndarray | np.generic):
        return spell(value.tolist())
    if isinstance(value, Mapping):
        return ",".join(f"{name}={spell(each)}" for name, each in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(spell, value))
    return str(int(value) if isinstance(value, bool) else value)


def flags(options: Mapping[str, Any]) -> tuple[bytes, ...]:
    """Leaves out the options that are None."""
    for name in NOT_FOR_PYTHON:
        if name in options:
            raise TypeError(f"{name}: applies only to the command")
    return tuple(
        os.fsencode(f"--{name.replace('_', '-')}={spell(value)}")
        for name, value in options.items()
        if value is not None
    )


def spell_size(size: Any) -> Any:
    """A width and a height, as the commands take them."""
    return "x".join(map(spell, size)) if isinstance(size, list | tuple) else size
