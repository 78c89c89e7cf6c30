"""Voxel scenes that follow from a few numbers, as MCX documents.

The standard ones are spelt out, not asked for with --bench, because the peers' built-in versions
differ: MCX-CL's skinvessel reflects at the surface and MCX's does not.
"""

from collections.abc import Sequence

from .jarray import Json

Medium = tuple[float, float, float, float]  # mua and mus in 1/mm, g, n

AIR: Medium = (0, 0, 1, 1)
CUBE_TISSUE: Medium = (0.005, 1, 0.01, 1.37)
CUBE_DETECTORS = [(29, 19, 0), (29, 39, 0), (19, 29, 0), (39, 29, 0)]


def media_rows(media: Sequence[Medium]) -> list[Json]:
    return [dict(zip(("mua", "mus", "g", "n"), medium, strict=True)) for medium in media]


def source(
    kind: str,
    position: Sequence[float],
    param1: Sequence[float] = (0, 0, 0, 0),
    param2: Sequence[float] = (0, 0, 0, 0),
) -> Json:
    return {"Type": kind, "Pos": position, "Dir": [0, 0, 1], "Param1": param1, "Param2": param2}


def sphere(label: int, centre: Sequence[float], radius: float) -> Json:
    return {"Sphere": {"Tag": label, "O": centre, "R": radius}}


def cylinder(label: int, start: Sequence[float], end: Sequence[float], radius: float) -> Json:
    return {"Cylinder": {"Tag": label, "C0": start, "C1": end, "R": radius}}


def document(
    size: Sequence[int],
    media: Sequence[Medium],
    light: Json,
    *,
    reflect: bool,
    shapes: Sequence[Json] = (),
    detectors: Sequence[Sequence[float]] = (),
    voxel_mm: float = 1,
    end_s: float = 5e-9,
    gates: int = 1,
    output: str = "x",
) -> Json:
    """A grid of label 1 with `shapes` painted over it. `media` starts with the surroundings."""
    optode: Json = {"Source": light}
    if detectors:
        optode["Detector"] = [{"Pos": position, "R": 1} for position in detectors]
    return {
        "Session": {"DoMismatch": reflect, "DoPartialPath": bool(detectors), "OutputType": output},
        "Forward": {"T0": 0, "T1": end_s, "Dt": end_s / gates},
        "Domain": {
            "Dim": size,
            "OriginType": 1,
            "LengthUnit": voxel_mm,
            "Media": media_rows(media),
        },
        "Optode": optode,
        "Shapes": [{"Grid": {"Tag": 1, "Size": size}}, *shapes],
    }


def cube60(*, reflect: bool) -> Json:
    media = [AIR, CUBE_TISSUE, (0.002, 5, 0.9, 1)]
    light = source("pencil", (29, 29, 0))
    return document((60, 60, 60), media, light, reflect=reflect, detectors=CUBE_DETECTORS)


def spherebox() -> Json:
    media = [AIR, (0.002, 1, 0.01, 1.37), (0.05, 5, 0.9, 1.37)]
    light = source("pencil", (29.5, 29.5, 0))
    shapes = [sphere(2, (30, 30, 30), 10)]
    return document((60, 60, 60), media, light, reflect=False, shapes=shapes, gates=50)


def sphshells() -> Json:
    media = [
        AIR,
        (0.02, 7, 0.89, 1.37),
        (0.004, 0.009, 0.89, 1.37),
        (0.02, 9, 0.89, 1.37),
        (0.05, 0, 1, 1.37),
    ]
    light = source("pencil", (30, 30.1, 0))
    shapes = [sphere(label, (30, 30, 30), radius) for label, radius in ((2, 25), (3, 23), (4, 10))]
    return document((60, 60, 60), media, light, reflect=True, shapes=shapes)


def skinvessel() -> Json:
    media = [
        (1e-5, 0, 1, 1.37),
        (3.564e-5, 1, 1, 1.37),
        (23.05426549, 9.398496241, 0.9, 1.37),
        (0.04584957865, 35.65405549, 0.9, 1.37),
        (1.657237447, 37.59398496, 0.9, 1.37),
    ]
    shapes = [
        {"ZLayers": [[1, 20, 1], [21, 32, 4], [33, 200, 3]]},
        cylinder(2, (0, 100.5, 100.5), (200, 100.5, 100.5), 20),
    ]
    return document(
        (200, 200, 200),
        media,
        source("disk", (100, 100, 20), (60, 0, 0, 0)),
        reflect=False,
        shapes=shapes,
        voxel_mm=0.005,
        end_s=5e-8,
        output="f",
    )


def slab400() -> Json:
    light = source("disk", (200, 200, 0), (80, 0, 0, 0))
    media = [AIR, (0.01, 10, 0.9, 1.37)]
    return document((400, 400, 400), media, light, reflect=False, voxel_mm=0.1)


def isotropic_head() -> Json:
    """Scalp, skull, CSF, grey and white matter: nearly isotropic and index-matched, as in fNIRS."""
    tissues = [(0.0191, 0.66), (0.0136, 0.86), (0.0026, 0.01), (0.0186, 1.1), (0.0186, 1.1)]
    media = [AIR, *((mua, mus, 0.001, 1) for mua, mus in tissues)]
    radii = (85, 79, 72, 70, 66)
    shapes = [{"ZLayers": [[1, 176, 0]]}]
    shapes += [sphere(label, (88, 88, 88), radius) for label, radius in enumerate(radii, 1)]
    light = source("pencil", (88.3, 88.4, 3.5))
    return document((176, 176, 176), media, light, reflect=True, shapes=shapes, output="f")


def gated_layers() -> Json:
    """Wide-field, time-resolved imaging of three layers of unequal index."""
    media = [AIR, (0.03, 12, 0.85, 1.45), (0.008, 9, 0.9, 1.4), (0.025, 6, 0.92, 1.37)]
    return document(
        (120, 90, 40),
        media,
        source("planar", (20, 15, 0), (80, 0, 0, 0), (0, 60, 0, 0)),
        reflect=True,
        shapes=[{"ZLayers": [[4, 14, 2], [15, 40, 3]]}],
        voxel_mm=0.5,
        end_s=2e-9,
        gates=20,
    )


def buried_fibre() -> Json:
    """A point diffuser inside a tumour beside a vessel, as in photodynamic therapy."""
    media = [AIR, (0.03, 8, 0.9, 1.38), (0.09, 14, 0.88, 1.4), (0.4, 50, 0.98, 1.36)]
    return document(
        (128, 128, 128),
        media,
        source("isotropic", (60.2, 66.7, 64.4)),
        reflect=False,
        shapes=[sphere(2, (64, 64, 64), 24), cylinder(3, (0, 95, 60), (128, 90, 70), 5)],
        voxel_mm=0.25,
        end_s=1e-9,
        output="e",
    )
