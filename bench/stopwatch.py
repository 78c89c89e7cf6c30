"""stopwatch.py RECORD TIMEOUT_S COMMAND...: runs a command and records what it used, as JSON.

This is a process of its own because Linux starts a child's peak memory at its parent's, and the
benchmark holds large arrays. Keep it free of large imports.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path


def main() -> None:
    record, timeout_s, *command = sys.argv[1:]
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(timeout_s))
    _, status, usage = os.wait4(child, 0)
    wall_s = time.perf_counter() - start
    time_left_s, _ = signal.setitimer(signal.ITIMER_REAL, 0)
    used = {
        "status": os.waitstatus_to_exitcode(status),
        "timed_out": time_left_s == 0,
        "wall_s": wall_s,
        "peak_bytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
    }
    Path(record).write_text(json.dumps(used))


if __name__ == "__main__":
    main()
