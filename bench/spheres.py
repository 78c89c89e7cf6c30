"""Times `lightfast spheres` beside Tachyon and Embree, and on a GPU if there is one.

    python -m bench.spheres [--parts tachyon embree gpu] [--build DIR] [--threads N]

It needs NumPy, and prints tables in Markdown. Tachyon is Debian's `tachyon`. Embree needs
`libembree-dev`, a C compiler and the build's static libraries. A missing peer is left out.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import draws
from . import spheres_scenes as scenes
from .process import Finished, RunError, run

ROOT = Path(__file__).resolve().parent.parent
WIDTH, HEIGHT = 960, 720
OCCLUSION_RAYS = 16
GPU_FRAMES = 5


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path
    threads: int
    repeats: int
    seed: int
    count: int  # Of random scenes, which replace the usual ones.

    def run(self, *command: object) -> Finished:
        cache = {"LIGHTFAST_CACHE": str(self.folder / "cache")}
        finished = run([str(word) for word in command], self.folder, cache, timeout_s=300)
        finished.check()
        return finished

    def sample(self) -> list[tuple[str, scenes.Spheres]]:
        return [scenes.any_shape(random) for random in draws.streams(self.seed, self.count)]

    def spheres(self, *flags: object) -> Finished:
        rays = ("--samples", 1, "--occlusion", OCCLUSION_RAYS)
        return self.run(self.build / "lightfast", "spheres", *rays, *flags)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *names: str) -> None:
    print(f"\n{title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))


def shapes() -> Iterable[tuple[str, scenes.Spheres]]:
    for count in 10**5, 10**6:
        yield "crystal", scenes.crystal(count)
        yield "capsid", scenes.capsid(count)


def against_tachyon(bench: Bench) -> None:
    tachyon = shutil.which("tachyon") or shutil.which("tachyon-nox")
    if not tachyon:
        raise RunError("Tachyon is not installed")
    print_head(
        f"File to PNG, {WIDTH}x{HEIGHT}, {bench.threads} threads. A pixel has 1 camera ray, "
        f"1 shadow ray and {OCCLUSION_RAYS} occlusion rays. Target: 3x.",
        *("Scene", "Atoms", "Lightfast, s", "Tachyon, s", "Ratio"),
    )
    ratios = []
    for name, spheres in bench.sample() or shapes():
        spheres = scenes.tilted(spheres)
        scenes.write_xyz(bench.folder / "in.xyz", spheres)
        scenes.write_tachyon(bench.folder / "in.dat", spheres, WIDTH, HEIGHT, OCCLUSION_RAYS)
        flags = ("in.xyz", "-o", f"{name}.png", "--size", f"{WIDTH}x{HEIGHT}", "--device", "cpu")
        view = ("--radius", spheres[0, 3], "--view", "top", "--orthographic")
        ours = min(
            bench.spheres(*flags, *view, "--threads", bench.threads).wall_s
            for _ in range(bench.repeats)
        )
        output = ("-format", "PNG", "-o", f"{name}-tachyon.png")
        theirs = min(
            bench.run(tachyon, "in.dat", "-numthreads", bench.threads, *output).wall_s
            for _ in range(bench.repeats)
        )
        print_row(name, len(spheres), f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x")
        ratios.append(theirs / ours)
    draws.print_summary(ratios)


def compile_embree_driver(bench: Bench) -> Path:
    driver = bench.folder / "spheres_embree"
    flags = "-O3 -march=native -ffp-contract=off -fno-math-errno -fno-trapping-math -D_GNU_SOURCE"
    bench.run(
        *(os.environ.get("CC", "cc"), *flags.split(), f"-I{ROOT}/include", f"-I{ROOT}/src"),
        *(ROOT / "bench" / "spheres_embree.c", "-o", driver),
        *(bench.build / "src" / f"liblightfast_{part}.a" for part in ("core", "kernels")),
        *("-lembree3", "-lm", "-ldl", "-pthread"),
    )
    return driver


def against_embree(bench: Bench) -> None:
    driver = compile_embree_driver(bench)
    print_head(
        f"The same rays and shading, {bench.threads} threads. Embree has the fastest of three ways "
        "to trace, and the faster of two ways to build. Target: level.",
        *("Scene", "Atoms", "Samples + occlusion", "Mrays/s", "Embree", "Ratio"),
        *("Build, ms", "Embree", "Ratio"),
    )
    cases = [(name, spheres, WIDTH, 1, OCCLUSION_RAYS) for name, spheres in shapes()]
    cases.append(("capsid", cases[-1][1], WIDTH, 4, 0))
    cases.append(("capsid", cases[1][1], WIDTH // 2, 16, 64))
    cases.append(("gas", scenes.gas(10**6), WIDTH // 2, 1, OCCLUSION_RAYS))
    sample = [(name, spheres, WIDTH // 2, 1, OCCLUSION_RAYS) for name, spheres in bench.sample()]
    ratios = []
    for name, spheres, width, samples, occlusion in sample or cases:
        spheres.tofile(bench.folder / "in.raw")
        size = (width, width * HEIGHT // WIDTH)
        done = bench.run(driver, "in.raw", *size, samples, occlusion, bench.threads, bench.repeats)
        ours, *ways = map(json.loads, done.text.splitlines())
        theirs = min(ways, key=lambda way: way["trace_ms"])
        if theirs["difference"] > 0.1:
            raise RunError(f"the pictures differ by {theirs['difference']} levels on average")
        print_row(
            *(name, len(spheres), f"{samples} + {occlusion}"),
            *(f"{theirs['rays'] / who['trace_ms'] / 1e3:.1f}" for who in (ours, theirs)),
            f"{theirs['trace_ms'] / ours['trace_ms']:.2f}x",
            *(f"{who['build_ms']:.0f}" for who in (ours, theirs)),
            f"{theirs['build_ms'] / ours['build_ms']:.1f}x",
        )
        ratios.append(theirs["trace_ms"] / ours["trace_ms"])
    draws.print_summary(ratios)


def on_gpu(bench: Bench, device: Sequence[str]) -> None:
    """Without `device` it takes the default one, if that is a GPU."""
    found = re.search(r"Device +(.*)", bench.spheres("--random", 1, "--size", "8x8", *device).text)
    if not found or (found[1].startswith("cpu") and not device):
        raise RunError("there is no GPU")
    print_head(
        f"{found[1]}: 1920x1080, 1 camera ray, 1 shadow ray and {OCCLUSION_RAYS} occlusion rays. "
        "Targets: 30 ms to trace 1e6 atoms; 100 bytes an atom.",
        *("Scene", "Atoms", "Trace, ms a frame", "After --retune", "Build and upload, ms"),
        *("Bytes an atom", "Placement"),
    )
    sizes = [(make, 10**6) for make in (scenes.crystal, scenes.capsid, scenes.gas)]
    usual = ((make.__name__, make(count)) for make, count in [*sizes, (scenes.crystal, 10**7)])
    for name, rows in bench.sample() or usual:
        spheres, frames = rows.astype(np.float32), GPU_FRAMES if len(rows) < 2e6 else 1
        np.save(bench.folder / "in.npy", np.broadcast_to(spheres, (frames, *spheres.shape)))
        flags = ("in.npy", "--size", "1920x1080", *device)
        shutil.rmtree(bench.folder / "cache", ignore_errors=True)
        untuned = bench.spheres(*flags)
        bench.spheres(*flags, "--frames", 0, "--retune")
        tuned = bench.spheres(*flags)
        steps = (untuned, "trace"), (tuned, "trace"), (tuned, "build")
        print_row(
            *(name, len(spheres)),
            *(f"{done.number(step + r' ([0-9.]+)') / frames:.1f}" for done, step in steps),
            tuned.number(r"([0-9.]+) bytes each"),
            *re.findall(r"Placement +(.*)", tuned.text),
        )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.spheres", description=__doc__)
    names = ["tachyon", "embree", "gpu"]
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--threads", type=int, default=2, help="for the CPU's parts")
    parser.add_argument("--repeats", type=int, default=2, help="the fastest run counts")
    parser.add_argument("--device", help="for the part gpu, instead of the default one")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave inputs and pictures")
    draws.add_options(parser)
    args = parser.parse_args()
    parts: dict[str, Callable[[Bench], None]] = {
        "tachyon": against_tachyon,
        "embree": against_embree,
        "gpu": lambda bench: on_gpu(bench, ("--device", args.device) if args.device else ()),
    }
    measured = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(
            args.build.resolve(), folder, args.threads, args.repeats, args.seed, args.count
        )
        for name in args.parts:
            try:
                parts[name](bench)
                measured += 1
            except RunError as error:
                print(f"\nLeft out {name}: {error}.")
    return int(not measured)


if __name__ == "__main__":
    sys.exit(main())
