"""Unmodified cedalion, after lightfast.pmcx.install(). `make test-clients` runs this."""

import cedalion.dataclasses as cdc
import nibabel
import numpy as np
import pandas as pd
import pytest
from cedalion.imagereco.forward_model import ForwardModel, TwoSurfaceHeadModel
from cedalion.io.forward_model import FluenceFile
from lightfast import pmcx

SIDE, VOXEL_MM = 50, 2.0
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


@pytest.mark.parametrize("cuda", [True, False])
def test_fluence_and_sensitivity(tmp_path, cuda):
    pmcx.install()
    places = SIDE / 2 + 23 * np.array(
        [[np.sin(0.2), 0, np.cos(0.2)], [-np.sin(0.2), 0, np.cos(0.2)]]
    )
    types = [cdc.PointType.SOURCE, cdc.PointType.DETECTOR]
    optodes = cdc.build_labeled_points(places, "ijk", "1", ["S1", "D1"], types)
    channel = {"channel": "S1D1", "source": "S1", "detector": "D1", "wavelength": 760.0}
    model = ForwardModel(spherical_head(tmp_path), optodes, pd.DataFrame([channel]))

    model.compute_fluence_mcx(tmp_path / "fluence.h5", nphoton=1e6, cuda=cuda)
    with FluenceFile(tmp_path / "fluence.h5", "r") as file:
        fluence = file.get_fluence("S1", 760.0)
        between = file.get_fluence_at_optodes().values[:, :, 0]
    assert not fluence[model.volume == 0].any()
    absorbed = np.sum(fluence * model.tissue_properties[model.volume, 0]) * VOXEL_MM**3
    print(
        f"absorbed {absorbed:.4f}; from S1 to D1 and back {between[0, 1]:.3g}, {between[1, 0]:.3g}"
    )
    # Tissue of this albedo takes about half of the light, and the two optodes are alike.
    assert 0.3 < absorbed < 0.7
    assert between[0, 1] == pytest.approx(between[1, 0], rel=0.3)
    assert between[0, 1] > 0
    model.compute_sensitivity(tmp_path / "fluence.h5", tmp_path / "sensitivity.nc")
