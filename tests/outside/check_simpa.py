"""Unmodified SIMPA, given the path of lightfast-photon, against pmcxcl on the same files.

`make test-clients` runs this."""

import json
import os
from pathlib import Path

import numpy as np
import peer
import pytest
import simpa
from simpa import Tags

PHOTONS, WAVELENGTH = 300_000, 800
BLACK_PER_MM = 100
KEEPING_INPUTS = """#!/bin/sh
cp "$2" "{kept}/input.json" && cp "$(dirname "$2")"/*.bin "{kept}/volume.bin" &&
exec "{program}" "$@"
"""


def by_peer(kept):
    """Gives the fluence and the reflectance of the kept input, per mm^2."""
    job = json.loads((kept / "input.json").read_text())
    domain, source = job["Domain"], job["Optode"]["Source"]
    assert domain["MediaFormat"] == "muamus_float"
    volume = np.fromfile(kept / "volume.bin", "f4").reshape(*domain["Dim"], 2)
    # pmcxcl never finishes if a voxel is NaN, which means outside, and on PoCL its reflectance is
    # 0. So it gets the media by label, and a black layer in place of SIMPA's layer of air.
    air, medium = np.isnan(volume[..., 0]), domain["Media"][1]
    volume[air] = BLACK_PER_MM, 0
    pairs, which = np.unique(volume.reshape(-1, 2), axis=0, return_inverse=True)
    labels = np.asfortranarray(1 + which.reshape(air.shape), "u2")
    media = [[0, 0, 1, 1], *([*pair, medium["g"], medium["n"]] for pair in pairs.tolist())]
    source["Pos"][2] = 1.0001 + air.any()
    cfg = {"vol": labels, "prop": media, "nphoton": PHOTONS, "outputtype": "fluence"}
    cfg |= {"tstart": 0, "tend": job["Forward"]["T1"], "tstep": job["Forward"]["Dt"]}
    cfg |= {f"src{key.lower()}": value for key, value in source.items()}
    cfg |= {"unitinmm": domain["LengthUnit"], "isreflect": job["Session"]["DoMismatch"]}
    fluence = peer.call("pmcxcl", cfg)["flux"][..., 0]
    return fluence, fluence[air] * BLACK_PER_MM * domain["LengthUnit"]


def tissue():
    layer = simpa.define_horizontal_layer_structure_settings
    library = simpa.TISSUE_LIBRARY
    vessel = simpa.define_circular_tubular_structure_settings(
        [15, 0, 4], [15, 20, 4], library.blood(0.8), 1.5, priority=3
    )
    return simpa.Settings(
        {
            Tags.BACKGROUND: simpa.define_background_structure_settings(library.muscle()),
            "epidermis": layer(library.epidermis(0.01), 0, 0.5, priority=8),
            "vessel": vessel,
        }
    )


def by_simpa(folder, kept, adapter, optical):
    program = Path(os.environ["LIGHTFAST"]).with_name("lightfast-photon")
    (kept / "mcx").write_text(KEEPING_INPUTS.format(kept=kept, program=program))
    (kept / "mcx").chmod(0o755)
    settings = simpa.Settings(
        {
            Tags.RANDOM_SEED: 1,
            Tags.VOLUME_NAME: "arm",
            Tags.SIMULATION_PATH: str(folder),
            Tags.SPACING_MM: 0.5,
            Tags.DIM_VOLUME_X_MM: 30,
            Tags.DIM_VOLUME_Y_MM: 20,
            Tags.DIM_VOLUME_Z_MM: 12,
            Tags.WAVELENGTHS: [WAVELENGTH],
        }
    )
    settings.set_volume_creation_settings({Tags.STRUCTURES: tissue()})
    optical |= {Tags.OPTICAL_MODEL_BINARY_PATH: str(kept / "mcx")}
    settings.set_optical_settings(optical | {Tags.OPTICAL_MODEL_NUMBER_PHOTONS: PHOTONS})
    device = simpa.PhotoacousticDevice(device_position_mm=np.array([15, 10, 0]))
    device.add_illumination_geometry(simpa.SlitIlluminationGeometry(slit_vector_mm=[10, 0, 0]))
    simpa.simulate([simpa.ModelBasedAdapter(settings), adapter(settings)], settings, device)
    path = settings[Tags.SIMPA_OUTPUT_FILE_PATH]
    return lambda name: simpa.load_data_field(path, name, WAVELENGTH)


def assert_layers_agree(ours, peers):
    """Compares the sums over six layers of 2 mm."""
    ratios = np.divide(*(each.sum((0, 1)).reshape(6, -1).sum(1) for each in (ours, peers)))
    print("fluence over the peer's:", ratios.round(4))
    np.testing.assert_allclose(ratios, 1, atol=0.02)


def test_forward_model(tmp_path, tmp_path_factory):
    kept = tmp_path_factory.mktemp("kept")
    load = by_simpa(tmp_path, kept, simpa.MCXAdapter, {})
    assert_layers_agree(load(Tags.DATA_FIELD_FLUENCE), by_peer(kept)[0])


def test_reflectance(tmp_path, tmp_path_factory):
    kept = tmp_path_factory.mktemp("kept")
    optical = {Tags.COMPUTE_DIFFUSE_REFLECTANCE: True}
    load = by_simpa(tmp_path, kept, simpa.MCXReflectanceAdapter, optical)
    fluence, reflectance = by_peer(kept)
    # This adapter alone gives fluence per cm^2.
    assert_layers_agree(load(Tags.DATA_FIELD_FLUENCE) / 100, fluence[:, :, 1:])
    ratio = load(Tags.DATA_FIELD_DIFFUSE_REFLECTANCE).sum() / reflectance.sum()
    print("reflectance over the peer's:", round(ratio, 4))
    assert ratio == pytest.approx(1, abs=0.02)


def test_photons_directions(tmp_path, tmp_path_factory):
    optical = {Tags.COMPUTE_PHOTON_DIRECTION_AT_EXIT: True}
    load = by_simpa(tmp_path, tmp_path_factory.mktemp("kept"), simpa.MCXReflectanceAdapter, optical)
    positions = load(Tags.DATA_FIELD_PHOTON_EXIT_POS)
    directions = load(Tags.DATA_FIELD_PHOTON_EXIT_DIR)
    assert positions.shape == directions.shape == (len(positions), 3)
    assert len(positions) > 100
    np.testing.assert_allclose(np.linalg.norm(directions, axis=1), 1, atol=1e-3)
