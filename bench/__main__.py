"""Runs the chosen suites and writes their results."""

import argparse
import datetime
import os
import platform
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from . import options, peers, tables
from .harness import Harness
from .ours import Lightfast
from .process import RunError
from .results import Results
from .scenes import Library
from .suites import memory, noise, prepare, transport, whole

SUITES = {
    "transport": transport.run,
    "whole": whole.run,
    "noise": noise.run,
    "memory": memory.run,
    "prepare": prepare.run,
}


def find_ours(args: argparse.Namespace, results: Results) -> list[Lightfast]:
    if found := shutil.which(args.lightfast):
        return [Lightfast(str(Path(found).absolute()), device) for device in args.device]
    results.note(f"Left out Lightfast: there is no {args.lightfast}.")
    return []


def find_peers(args: argparse.Namespace, results: Results) -> list[peers.Peer]:
    found = []
    for peer in peers.PEERS:
        if args.hardware in peer.hardware and (args.peers is None or peer.name in args.peers):
            try:
                found.append(peers.locate(peer, vars(args), args.hardware))
            except RunError as error:
                results.note(f"Left out {peer.name}: {error}.")
    results.setting["peers"] = ", ".join(f"{p.name} {p.version}".strip() for p in found)
    return found


def main() -> int:
    args = options.parse(SUITES)
    start = time.monotonic()
    args.output.parent.mkdir(parents=True, exist_ok=True)
    setting = {
        "date": datetime.date.today().isoformat(),
        "command": shlex.join(["python", "-m", "bench", *sys.argv[1:]]),
        "host": f"{platform.system()} {platform.machine()}, {os.cpu_count()} logical cores",
    }
    results = Results(Path(f"{args.output}.json"), setting)
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as cache:
        harness = Harness(
            hardware=args.hardware,
            ours=find_ours(args, results),
            peers=find_peers(args, results),
            library=Library(Path(work), args.data),
            results=results,
            cache=Path(cache),
            patterns=args.scenes,
            threads=args.threads,
            photons=args.photons,
            scale=args.scale,
            repeats=args.repeats,
            timeout_s=args.timeout,
            deadline=start + args.deadline,
        )
        for name in args.suites:
            SUITES[name](harness)
    results.setting["duration"] = f"{time.monotonic() - start:.0f} s"
    results.save()
    text = tables.render(results)
    Path(f"{args.output}.md").write_text(text)
    print(text, end="")
    failed = any(entry.error for entry in results.measurements if entry.role == "ours")
    return int(failed or not harness.ours or not results.measurements)


if __name__ == "__main__":
    sys.exit(main())
