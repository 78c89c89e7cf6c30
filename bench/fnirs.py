"""Times a whole fNIRS probe on colin27 beside a loop over pmcx or pmcxcl, and compares readings."""

import argparse
import csv
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import peers, process, wheel
from .jarray import decode
from .library import common_options, print_heading, print_row
from .program import Hardware

RADIUS_MM = 1.5
PEERS = ("pmcx", "pmcxcl")
TIMEOUT_S = 7200
# Factors on the atlas's mua and mus. Scattering differs, so the wavelengths share no photons.
WAVELENGTHS = {760: (0.9, 1.1), 850: (1.0, 1.0)}
CENTRE, SCALP_MM = np.array([90.0, 108.0, 80.0]), 92


def write_optodes(folder: Path, sources: int) -> None:
    """A chequerboard of sources and detectors, some 30 mm apart over the top of the head."""
    side = range(-4, 4)
    cells = sorted(((i + 0.5, j + 0.5) for i in side for j in side), key=lambda c: np.hypot(*c))
    lines = ["name,type,x,y,z"]
    for kind, parity in (("source", 0), ("detector", 1)):
        for number, cell in enumerate([c for c in cells if sum(c) % 2 == parity][:sources]):
            tilt = np.hypot(*cell) * 30 / SCALP_MM
            ray = np.array([*(np.sin(tilt) * np.array(cell) / np.hypot(*cell)), np.cos(tilt)])
            position = ",".join(map(str, CENTRE + SCALP_MM * ray))
            lines.append(f"{kind[0].upper()}{number + 1},{kind},{position}")
    (folder / "optodes.csv").write_text("\n".join(lines))


def write_head(folder: Path, atlas: Path, program: Path) -> None:
    """The world's coordinates are the voxels' indices."""
    document = json.loads(atlas.read_text(), strict=False)
    np.save(folder / "head.npy", decode(document["Shapes"]))
    lines = ["label,wavelength,mua,mus,g,n"]
    for nm, (absorption, scattering) in WAVELENGTHS.items():
        for label, m in enumerate(document["Domain"]["Media"]):
            lines.append(
                f"{label},{nm},{m['mua'] * absorption},{m['mus'] * scattering},{m['g']},{m['n']}"
            )
    (folder / "tissues.csv").write_text("\n".join(lines))
    del document["Optode"]["Detector"]  # They would be marked in the labels.
    (folder / "head.json").write_text(json.dumps(document))
    dump = [str(program), "photon", "-f", "head.json", "--dumpmask", "1", "-F", "nii", "-s", "head"]
    process.run(dump, folder, {}, TIMEOUT_S).check()


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def numbers(row: dict[str, str], *names: str) -> list[float]:
    return [float(row[name] or "nan") for name in names]


def loop_over_peer(module: Any, device: int, photons: int, most_runs: int | None) -> None:
    """What a user of the wheel would write: a run for each source and wavelength, with no field."""
    volume = np.asfortranarray(np.load("head.npy"))
    channels, tissues = rows_of(Path("ours.csv")), rows_of(Path("tissues.csv"))
    optodes = {row["name"]: row for row in rows_of(Path("placed.csv"))}
    places = {name: np.add(numbers(o, "x_mm", "y_mm", "z_mm"), 0.5) for name, o in optodes.items()}
    runs: dict[tuple[str, str], list[int]] = {}
    for index, row in enumerate(channels):
        runs.setdefault((row["source"], row["wavelength_nm"]), []).append(index)
    readings = np.zeros((len(channels), 2))
    for seed, ((source, nm), indices) in enumerate([*runs.items()][:most_runs], 1):
        media = [numbers(row, "mua", "mus", "g", "n") for row in tissues if row["wavelength"] == nm]
        settings = {
            "vol": volume,
            "prop": media,
            "issrcfrom0": 1,
            "srcpos": places[source].tolist(),
            "srcdir": numbers(optodes[source], "inward_x", "inward_y", "inward_z"),
            "detpos": [[*places[channels[i]["detector"]], RADIUS_MM] for i in indices],
            "tstart": 0,
            "tend": 5e-9,
            "tstep": 5e-9,
            "isreflect": 1,
            "isspecular": 0,
            "issave2pt": 0,
            "issavedet": 1,
            "savedetflag": "dp",
            "nphoton": photons,
            "seed": seed,
            "gpuid": device,
        }
        found = module.run(settings).get("detp", np.zeros((len(media), 0)))
        weights = np.exp(-np.array(media)[1:, 0] @ found[1:]) / photons
        for number, index in enumerate(indices, 1):
            own = weights[found[0] == number]
            readings[index] = own.sum(), np.sqrt((own**2).sum())
    np.save("peer.npy", readings)


def report(name: str, done: process.Finished, readings: NDArray[Any], peer_s: float | None) -> None:
    total, error = readings[:, 0].sum(), np.sqrt(np.nansum(readings[:, 1] ** 2))
    seen = readings[readings[:, 1] > 0]
    print_row(
        [
            *(name, done.wall_s, peer_s / done.wall_s if peer_s else "", done.peak_bytes / 1e6),
            *(f"{total:.3e} ± {error:.1e}", float(100 * np.median(seen[:, 1] / seen[:, 0]))),
        ]
    )


def time_peers(folder: Path, names: list[str], hardware: Hardware, photons: int) -> float | None:
    """Gives the seconds of the fastest."""
    times = []
    for peer in (each for each in peers.PEERS if each.name in names):
        if hardware not in peer.hardware:
            continue
        try:
            device = peers.locate(peer, {}, hardware).flags[-1]
            start = "from bench.fnirs import loop_over_peer; from bench.wheel import load; "
            start += f"loop_over_peer(load({peer.source!r}), {device}, "
            for counts in ("1, 1)", f"{photons}, None)"):  # The first fills the driver's cache.
                done = process.run(wheel.python(start + counts), folder, {}, TIMEOUT_S)
                done.check()
        except process.RunError as error:
            print_row([f"{peer.name}: {error}"])
            continue
        report(f"A loop over {peer.name}", done, np.load(folder / "peer.npy"), None)
        times.append(done.wall_s)
    return min(times, default=None)


def parse_options() -> argparse.Namespace:
    parser = common_options(__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of colin27.json")
    parser.add_argument("--sources", type=int, default=32, choices=range(1, 33), metavar="N")
    parser.add_argument("--photons", type=float, default=1e7, help="each source and wavelength")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    program, photons = options.build.resolve() / "lightfast", int(options.photons)
    command = [str(program), "fnirs", "--head", "head_vol.nii", "--tissues", "tissues.csv"]
    command += ["--optodes", "optodes.csv", "--max-move", "30", "--radius", str(RADIUS_MM)]
    command += ["--placed", "placed.csv", "-o", "ours.csv", "--threads", str(options.threads)]
    command += ["--device", options.device] if options.device else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def ours(*flags: str) -> tuple[process.Finished, NDArray[Any]]:
            done = process.run([*command, *flags], folder, {}, TIMEOUT_S)
            done.check()
            rows = rows_of(folder / "ours.csv")
            return done, np.array([numbers(row, "reading", "reading_error") for row in rows])

        write_head(folder, options.data.resolve() / "colin27.json", program)
        write_optodes(folder, options.sources)
        warm, readings = ours("-n", "1")
        device = next(line[11:] for line in warm.text.splitlines() if line.startswith("Device"))
        print_heading(
            f"{options.sources} sources, {len(readings)} channels, {photons:g} photons; {device}",
            *("Program", "Seconds", "Ratio", "Peak MB", "Sum of readings", "Median error, %"),
        )
        peer_s = time_peers(
            folder, options.peers, "cpu" if device.startswith("cpu") else "gpu", photons
        )
        for flags in ((), ("--roulette", "0"), ("--maps", "maps.nii.gz")):
            report(" ".join(["lightfast fnirs", *flags]), *ours("-n", str(photons), *flags), peer_s)


if __name__ == "__main__":
    main()
