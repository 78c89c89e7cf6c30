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

from . import options, peers, process, tables
from .harness import Harness, Sample
from .ours import Lightfast
from .process import RunError
from .results import Results
from .scenes import Library
from .suites import memory, noise, prepare, sample, transport, whole

SUITES = {
    "transport": transport.run,
    "whole": whole.run,
    "noise": noise.run,
    "memory": memory.run,
    "prepare": prepare.run,
    "random": sample.run,
}


def find_ours(args: argparse.Namespace, results: Results) -> list[Lightfast]:
    if found := shutil.which(args.lightfast):
        return [Lightfast(str(Path(found).absolute()), device) for device in args.device]
    results.note(f"Left out Lightfast: there is no {args.lightfast}.")
    return []


def find_packages(ours: list[Lightfast], results: Results) -> list[Lightfast]:
    try:
        for each in ours[:1]:
            process.run([*each.in_python, "-L"], Path(), {}, peers.LISTING_TIMEOUT_S).check()
    except RunError as error:
        results.note(f"Left out Lightfast's Python package: {error}.")
        return []
    return ours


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
        ours, folder = find_ours(args, results), (args.keep or Path(work)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        harness = Harness(
            hardware=args.hardware,
            ours=ours,
            packages=find_packages(ours, results) if "random" in args.suites else [],
            peers=find_peers(args, results),
            library=Library(folder, args.data, keep=bool(args.keep)),
            results=results,
            cache=Path(cache),
            patterns=args.scenes,
            sample=Sample(args.seed, args.count, args.most_values, args.peer_seconds),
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
