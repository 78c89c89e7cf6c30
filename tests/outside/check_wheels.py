"""The keys, shapes and types of our results, against pmcxcl's and pmmc's for the same call.

`make test-clients` runs this."""

import numpy as np
import peer
import pytest
from lightfast import pmcx, pmmc

OURS = {"pmcxcl": pmcx, "pmmc": pmmc}
COMMON = {"nphoton": 20_000, "tstart": 0, "tend": 2e-9, "tstep": 1e-9, "gpuid": 1}
COMMON |= {"srcpos": [4.1, 5.2, 0.01], "srcdir": [0, 0, 1], "issavedet": 1}
COMMON |= {"prop": [[0, 0, 1, 1], [0.01, 1, 0.01, 1.3]], "detpos": [[5, 5, 0, 2], [2, 2, 0, 1.5]]}
MESH = {"node": 10.0 * np.indices((2, 2, 2)).reshape(3, -1)[::-1].T, "elemprop": np.ones(6, "i4")}
ELEMENTS = [[1, 2, 8, 4], [1, 3, 4, 8], [1, 2, 6, 8], [1, 5, 8, 6], [1, 3, 8, 7], [1, 5, 7, 8]]
SCENES = {
    "pmcxcl": COMMON | {"vol": np.ones((10, 11, 12), "u1"), "issrcfrom0": 1},
    "pmmc": COMMON | MESH | {"elem": np.array(ELEMENTS, "i4"), "e0": 2},
}
TWO_SOURCES = {"srcpos": [[4.1, 5.2, 0.01, 1], [4, 5.5, 0.01, 1]], "srcdir": [[0, 0, 1, 0]] * 2}
TWO_SOURCES |= {"srcid": -1, "issavedet": 0}
ADJOINT = {"outputtype": "adjoint_mua_d", "tstep": 2e-9, "issavedet": 0}
ADJOINT |= {"detpos": [[3, 6, 0.01, 1]], "detdir": [[0, 0, 1, 0]]}


def layout(result):
    """The number of detected photons is left out, as it varies."""
    shapes = {key: value.shape for key, value in result.items() if key != "stat"}
    shapes |= {key: shapes[key][:1] for key in shapes.keys() & {"detp", "seeds"}}
    arrays = {
        key: (shapes[key], result[key].dtype, result[key].flags.f_contiguous) for key in shapes
    }
    return arrays, {key: type(value) for key, value in result.get("stat", {}).items()}


@pytest.mark.parametrize(
    ("module", "changes"),
    [
        ("pmcxcl", {"savedetflag": "dspmxvw"}),
        ("pmcxcl", {"omega": 6e8}),
        ("pmcxcl", TWO_SOURCES),
        ("pmcxcl", ADJOINT),
        ("pmmc", {}),
        ("pmmc", {"method": "elem", "issaveref": 1}),
        ("pmmc", {"method": "elem", "basisorder": 0, "tstep": 2e-9}),
        ("pmmc", {"issave2pt": 0, "issaveexit": 1, "ismomentum": 1}),
        ("pmmc", {"omega": 6e8}),
        ("pmmc", TWO_SOURCES),
        ("pmmc", TWO_SOURCES | {"method": "elem"}),
        ("pmmc", ADJOINT | {"omega": 6e8}),
        ("pmmc", ADJOINT | {"method": "elem"}),
    ],
)
def test_a_run(module, changes):
    cfg = SCENES[module] | changes
    assert layout(OURS[module].run(cfg)) == layout(peer.call(module, cfg))


# pmmc cannot build the OpenCL kernel that saves seeds.
@pytest.mark.parametrize(
    ("module", "changes"),
    [
        ("pmcxcl", {"outputtype": "jacobian"}),
        ("pmcxcl", {"outputtype": "jacobian", "replaydet": -1}),
        ("pmcxcl", {"outputtype": "wp", "replaydet": 2}),
        ("pmcxcl", {"outputtype": "rf", "omega": 1e9}),
        ("pmcxcl", {"outputtype": "rf", "omega": 1e9, "replaydet": -1}),
        ("pmmc", {"outputtype": "wl", "replaydet": 2}),
        ("pmmc", {"outputtype": "wp", "method": "elem"}),
    ],
)
def test_a_replay(module, changes):
    cfg = SCENES[module] | ({"compute": "sse", "issaveexit": 1} if module == "pmmc" else {})
    seen = []
    for run in (OURS[module].run, lambda cfg: peer.call(module, cfg)):
        first = run(cfg | {"issaveseed": 1})
        again = run(cfg | changes | {"seed": first["seeds"], "detphotons": first["detp"]})
        seen.append((layout(first), layout(again), set(again["detp"][0])))
    assert seen[0] == seen[1]
