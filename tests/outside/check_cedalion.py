"""Unmodified cedalion, after lightfast.pmcx.install(). `make test-clients` runs this."""

import ctypes

import cedalion.dataclasses as cdc
import nibabel
import numpy as np
import pandas as pd
from cedalion.imagereco.forward_model import ForwardModel, TwoSurfaceHeadModel
from cedalion.io.forward_model import FluenceFile, load_Adot
from lightfast import pmcx

SIDE, VOXEL_MM, PHOTONS = 50, 2.0, 4e5
OUTER_RADII = {"wm": 12, "gm": 15, "csf": 17, "skull": 20, "scalp": 23}  # In voxels.


def spherical_head(folder):
    radius, inner = np.linalg.norm(np.indices((SIDE,) * 3) - SIDE / 2, axis=0), -1
    for tissue, outer in OUTER_RADII.items():
        mask = ((radius > inner) & (radius <= outer)).astype("u1")
        image = nibabel.Nifti1Image(mask, np.diag([VOXEL_MM] * 3 + [1]))
        image.header.set_xyzt_units("mm")
        nibabel.save(image, folder / f"{tissue}.nii")
        inner = outer
    return TwoSurfaceHeadModel.from_segmentation(
        str(folder), brain_face_count=None, scalp_face_count=None
    )


def with_black_surroundings(model):
    """MCX ends a photon that enters label 0. With equal indices, as here, MCX-CL lets it fly on and
    meet the head's next step, which adds 1 to 2% to the fluence. A black medium prevents that."""
    media = np.vstack([model.tissue_properties, [1e3, 0, 1, 1]])
    return {"vol": np.where(model.volume, model.volume, len(media) - 1).astype("u1"), "prop": media}


def absorbed_by_tissue(model, path, cuda, **changes):
    model.compute_fluence_mcx(path, nphoton=PHOTONS, cuda=cuda, **changes)
    with FluenceFile(path, "r") as file:
        fluence = file.get_fluence("S1", 760.0) + file.get_fluence("D1", 760.0)
        assert np.all(file.get_fluence_at_optodes().values > 0)
    assert changes or not fluence[model.volume == 0].any()
    by_label = np.bincount(model.volume.ravel(), fluence.ravel())
    return (by_label * model.tissue_properties[:, 0] * VOXEL_MM**3 / 2)[1:]


def test_fluence_agrees_with_pmcxcls_and_gives_a_sensitivity(tmp_path):
    places = [SIDE / 2 + 23 * np.array([np.sin(turn), 0, np.cos(turn)]) for turn in (-0.2, 0.2)]
    types = [cdc.PointType.SOURCE, cdc.PointType.DETECTOR]
    optodes = cdc.build_labeled_points(places, "ijk", "1", ["S1", "D1"], types)
    channel = {"channel": "S1D1", "source": "S1", "detector": "D1", "wavelength": 760.0}
    model = ForwardModel(spherical_head(tmp_path), optodes, pd.DataFrame([channel]))

    # Unless the system's C++ library is loaded before the wheel, PoCL fails to build its kernel.
    ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
    peers = absorbed_by_tissue(model, tmp_path / "peer.h5", False, **with_black_surroundings(model))
    pmcx.install()
    ours = absorbed_by_tissue(model, tmp_path / "ours.h5", cuda=False)
    assert np.array_equal(ours, absorbed_by_tissue(model, tmp_path / "again.h5", cuda=True))
    assert not np.array_equal(ours, peers)
    print("absorbed by tissue:", ours.round(4), "and over the peer's:", (ours / peers).round(4))
    np.testing.assert_allclose(ours, peers, rtol=0.01, atol=1e-4)

    model.compute_sensitivity(tmp_path / "ours.h5", tmp_path / "sensitivity.nc")
    assert load_Adot(tmp_path / "sensitivity.nc").max() > 0
