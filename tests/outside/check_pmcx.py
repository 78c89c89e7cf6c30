"""pmcx's own loaders and helpers, on our files and results. `make test-clients` runs this."""

import lightfast
import numpy as np
import pmcx
import pytest
from lightfast import pmcx as ours

PHOTONS = 20_000
MEDIA = np.array([[0, 0, 1, 1], [0.01, 1, 0, 1.37]])
CFG = {"vol": np.ones((20, 21, 22), "u1"), "prop": MEDIA, "nphoton": PHOTONS, "seed": 1}
CFG |= {"srcpos": [10, 10, 0], "srcdir": [0, 0, 1], "issrcfrom0": 1, "detpos": [[14, 10, 0, 2]]}
CFG |= {"tstart": 0, "tend": 2e-9, "tstep": 1e-9, "savedetflag": "dspw"}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    done = lightfast.photon(
        volume=CFG["vol"],
        media=MEDIA,
        source={"pos": CFG["srcpos"], "dir": CFG["srcdir"]},
        detectors=CFG["detpos"],
        photons=PHOTONS,
        seed=1,
        t1=2e-9,
        dt=1e-9,
        savedetflag="dspw",
        session=tmp_path_factory.mktemp("files") / "run",
        outputformat="mc2",
    )
    return done, *map(str, done.save())


def test_its_loaders_read_our_files(result):
    done, field, photons = result
    assert np.array_equal(pmcx.loadmc2(field, done.field.shape), done.field)
    rows, header, *_ = pmcx.loadmch(photons)
    assert header["totalphoton"] == PHOTONS
    np.testing.assert_allclose(np.asarray(rows)[:, 2:3], done.detected["ppath"])


def test_its_helpers_take_our_photons(result):
    done = result[0]
    detp = ours.mcxlab(CFG)["detp"]
    weights = pmcx.detweight(detp, MEDIA)
    assert weights.sum() / PHOTONS == pytest.approx(done.readings[0].value, rel=1e-5)
    split = pmcx.detphoton(ours.run(CFG)["detp"], 1, "dspw")
    assert np.array_equal(split["nscat"], done.detected["nscat"])
