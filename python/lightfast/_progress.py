"""Showing how far a call has come."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

Callback: TypeAlias = Callable[[int, int], object]
Progress: TypeAlias = bool | Callback | None


class Meter:
    """A context that gives the callback for a `progress` argument, and ends the line of its own."""

    def __init__(self, progress: Progress) -> None:
        self.callback = progress if callable(progress) else self.show if progress else None
        self.first: tuple[float, int] | None = None

    def show(self, done: int, whole: int) -> None:
        # The time before the first call went on compiling, and says nothing of speed.
        now, left = time.monotonic(), ""
        start, done_at_start = self.first = self.first or (now, done)
        if done_at_start < done < whole:
            left = f"{(now - start) * (whole - done) / (done - done_at_start):.0f} s left"
        print(f"\r{done / max(whole, 1):4.0%}  {left:<16}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Callback | None:
        return self.callback

    def __exit__(self, failure: object, *_: object) -> None:
        if self.first:
            if not failure:
                self.show(1, 1)
            print(file=sys.stderr)
