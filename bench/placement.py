"""Measures the placement engine against its targets. bench/README.md gives the method."""

import argparse
import fnmatch
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from . import placement_kernels, placement_photons, scenes
from . import placement_tools as tools
from .jarray import Json
from .placement_api import DeviceInfo, Library
from .placement_cases import CASES, ROOT
from .placement_tables import markdown
from .process import RunError
from .suites import transport

KERNELS_SHARE = 0.5  # Of the time, if there are photons too.
SEARCH_SHARE = 0.8  # Of a case's time. The rest is for its play-off.
SMALL = 0.01


@dataclass
class Bench:
    options: argparse.Namespace
    work: Path
    results: Json = field(default_factory=lambda: {"kernels": {}, "photons": {}, "notes": []})
    failed: bool = False

    def wants(self, name: str) -> bool:
        return any(fnmatch.fnmatch(name, pattern) for pattern in self.options.only)

    def note(self, text: str, failure: bool = False) -> None:
        self.results["notes"].append(text)
        self.failed |= failure

    def library(self, path: Path) -> Library:
        return Library(path, self.options.device, self.options.threads)

    def tool(self, name: str, compile_it: Callable[[Path], None]) -> Path | None:
        folder: Path | None = self.options.prebuilt
        try:
            if not folder or not (folder / name).exists():
                compile_it(folder := self.work)
        except RunError as error:
            self.note(f"Left out what needs {name}: {error}.")
            return None
        return folder.resolve() / name

    def use_cache(self, name: str) -> None:
        os.environ["LIGHTFAST_CACHE"] = str(self.work / "cache" / name)

    def run_all(self, part: str, cases: dict[str, Callable[[float], Json]], end: float) -> None:
        """Each case takes the deadline of its search: an equal share of the time that is left."""
        for done, (name, measure) in enumerate(cases.items()):
            now = time.monotonic()
            if now > end:
                self.note(f"Left out {name}: there was no time.")
                continue
            try:
                found = measure(now + SEARCH_SHARE * (end - now) / (len(cases) - done))
                self.results[part][name] = found
                if "hand_failure" in found:
                    self.note(f"{name} by hand failed: {found['hand_failure']}.", failure=True)
            except RunError as error:
                self.note(f"{name} failed: {error}.", failure=True)
            print(f"{name}: {time.monotonic() - now:.1f} s", file=sys.stderr, flush=True)
            self.save()

    def save(self) -> None:
        Path(f"{self.options.output}.json").write_text(json.dumps(self.results, indent=1))
        Path(f"{self.options.output}.md").write_text(markdown(self.results))


def run_kernels(bench: Bench, library: Library, info: DeviceInfo, end: float) -> None:
    scale = SMALL if bench.options.small else 1
    by_hand = info.id.startswith(b"cuda")
    reads = (
        bench.tool(tools.READS, partial(tools.compile_reads, architecture="native"))
        if by_hand
        else None
    )

    def measure(index: int, deadline: float) -> Json:
        bench.use_cache(str(index))  # An empty one, so that the first tuning is a first.
        return placement_kernels.measure(library, CASES[index], scale, reads, deadline)

    cases: dict[str, Callable[[float], Json]] = {
        case.name: partial(measure, i) for i, case in enumerate(CASES) if bench.wants(case.name)
    }
    bench.run_all("kernels", cases, end)


def run_photons(bench: Bench, info: DeviceInfo, end: float) -> None:
    path = bench.tool(tools.PHOTON, partial(tools.compile_photon, build=bench.options.build))
    if not path:
        return
    bench.use_cache("photons")
    library, written = bench.library(path), scenes.Library(bench.work, bench.options.data)
    scale = SMALL if bench.options.small else 1
    cases: dict[str, Callable[[float], Json]] = {}
    for case in transport.CASES:
        if not bench.wants(case.scene):
            continue
        photons = scale * (case.gpu if info.gpu else case.cpu / 4)
        try:
            scene = written.get(case.scene)
            cases[case.scene] = partial(placement_photons.measure, library, scene, photons)
        except scenes.MissingDataError as error:
            bench.note(f"Left out {case.scene}: it {error}.")
    bench.run_all("photons", cases, end)


def run(bench: Bench) -> None:
    options, start = bench.options, time.monotonic()
    # The drivers' own caches would make a first tuning look quick.
    for name in "POCL_CACHE_DIR", "CUDA_CACHE_PATH":
        os.environ[name] = str(bench.work / name.lower())
    library = bench.library(options.build / "liblightfast.so")
    with library.device() as device:  # Held open, so that a GPU starts only once.
        info = library.describe(device)
        bench.results["device"] = b", ".join((info.id, info.name, info.driver)).decode()
        if "kernels" in options.parts:
            share = KERNELS_SHARE if "photons" in options.parts else 1
            run_kernels(bench, library, info, start + share * options.deadline)
        if "photons" in options.parts:
            run_photons(bench, info, start + options.deadline)
    bench.save()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.placement", description=__doc__)
    parts = ["kernels", "photons"]
    parser.add_argument("--device", help="instead of the default one")
    parser.add_argument("--threads", type=int, default=0, help="of the CPU; 0 means all")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns for kernels and scenes")
    parser.add_argument("--deadline", type=float, default=220, help="seconds for the whole run")
    parser.add_argument("--small", action="store_true", help="a hundredth of the work, as a trial")
    parser.add_argument("--data", type=Path, help="the folder of atlases and meshes")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--output", type=Path, help="less .json and .md; BUILD/placement if absent")
    parser.add_argument("--prebuilt", type=Path, metavar="DIR", help="a folder from --prepare")
    parser.add_argument(
        "--prepare", type=Path, metavar="DIR", help="only compile, into this folder"
    )
    parser.add_argument("--arch", default="sm_90", help="for nvcc, with --prepare")
    options = parser.parse_args()
    options.build = options.build.resolve()
    options.output = options.output or options.build / "placement"
    return options


def main() -> int:
    options = parse_options()
    try:
        if options.prepare:
            options.prepare.mkdir(parents=True, exist_ok=True)
            tools.compile_photon(options.prepare, options.build)
            tools.compile_reads(options.prepare, options.arch)
            return 0
        with tempfile.TemporaryDirectory() as work:
            run(bench := Bench(options, Path(work)))
    except RunError as error:
        print(error, file=sys.stderr)
        return 1
    print(markdown(bench.results))
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
