"""The keys, shapes, types and sums of our results, against pmcxcl's and pmmc's for the same call.

`make test-clients` runs this."""

import numpy as np
import peer
import pytest
from lightfast import pmcx, pmmc

OURS = {"pmcxcl": pmcx, "pmmc": pmmc}
COMMON = {"nphoton": 100_000, "tstart": 0, "tend": 2e-9, "tstep": 1e-9, "gpuid": 1}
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
UNEQUAL = TWO_SOURCES | {"srcpos": [[4.1, 5.2, 0.01, 1], [4, 5.5, 0.01, 3]]}
CHANNELS = TWO_SOURCES | ADJOINT | {"sdmap": [[2, 3], [2, 1]], "detdir": [[0, 0, 1, 0]] * 3}
CHANNELS |= {"detpos": [[3, 6, 0.01, 1], [7, 7, 0.01, 1], [5, 3, 0.01, 1]]}
PATTERNS = {"srctype": "pattern", "srcnum": 3, "srcpattern": np.arange(1.0, 13).reshape(3, 2, 2)}
PATTERNS |= {"srcparam1": [0.1, 0, 0, 2], "srcparam2": [0, 0.1, 0, 2], "issavedet": 0}
CAMERA = {"issaveexit": 2, "detpos": [[0, 0, 0, 10]], "compute": "sse"}
CAMERA |= {"detparam1": [10, 0, 0, 4], "detparam2": [0, 10, 0, 5]}
# Of a layer's sum. The sum of jd is mostly cancellation, and is left out.
TOLERANCES = {"flux": 0.03, "fluximag": 0.03, "dref": 0.03, "jmua": 0.06, "jmua_im": 0.06}


def layout(result):
    """The number of detected photons or of points is left out, as it varies."""
    shapes = {key: value.shape for key, value in result.items() if key != "stat"}
    for key in shapes.keys() & {"detp", "seeds", "traj"}:
        shapes[key] = shapes[key][:1] if len(shapes[key]) == 2 else shapes[key]
    arrays = {
        key: (shapes[key], result[key].dtype, result[key].flags.f_contiguous) for key in shapes
    }
    return arrays, {key: type(value) for key, value in result.get("stat", {}).items()}


def named_layout(result):
    tables = {
        (table, name): (np.shape(column)[1:] if name != "data" else len(column), type(column))
        + ((column.dtype,) if isinstance(column, np.ndarray) else ())
        for table in result.keys() & {"detp", "traj"}
        for name, column in result[table].items()
    }
    arrays = {key: value for key, value in result.items() if isinstance(value, np.ndarray)}
    return set(result), tables, {key: (value.shape, value.dtype) for key, value in arrays.items()}


def compare_sums(ours, theirs, slack=1):
    for key in theirs.keys() & TOLERANCES:
        cells = tuple(range(theirs[key].ndim - 1))
        sums, expected = (np.abs(each[key]).sum(cells, float) for each in (ours, theirs))
        floor = 1e-3 * expected.max()
        print(key, "ours over theirs:", (sums / np.maximum(expected, floor))[expected > floor])
        assert sums == pytest.approx(expected, rel=slack * TOLERANCES[key], abs=floor), key


@pytest.mark.parametrize(
    ("module", "changes"),
    [
        ("pmcxcl", {"savedetflag": "dspmxvw"}),
        ("pmcxcl", {"omega": 6e8}),
        ("pmcxcl", TWO_SOURCES),
        ("pmcxcl", UNEQUAL),
        ("pmcxcl", UNEQUAL | {"srcid": 0}),
        ("pmcxcl", PATTERNS),
        ("pmcxcl", {"dumpmask": True}),
        ("pmcxcl", ADJOINT),
        ("pmcxcl", CHANNELS),
        ("pmmc", {}),
        ("pmmc", {"issavedet": None}),
        ("pmmc", {"method": "elem", "basisorder": 0, "tstep": 2e-9, "issaveref": 1}),
        ("pmmc", {"issave2pt": 0, "issaveexit": 1, "ismomentum": 1}),
        ("pmmc", {"omega": 6e8}),
        ("pmmc", TWO_SOURCES),
        ("pmmc", TWO_SOURCES | {"srcparam1": [3, 0, 0, 0], "isreflect": 0}),
        ("pmmc", UNEQUAL),
        ("pmmc", UNEQUAL | {"srcid": 0}),
        ("pmmc", UNEQUAL | {"srcid": 2}),
        ("pmmc", PATTERNS | {"compute": "sse"}),
        ("pmmc", CAMERA),
        ("pmmc", ADJOINT | {"omega": 6e8, "issavedet": None}),
        ("pmmc", CHANNELS),
    ],
)
def test_a_run(module, changes):
    cfg = {key: value for key, value in (SCENES[module] | changes).items() if value is not None}
    ours, theirs = OURS[module].run(cfg), peer.call(module, cfg)
    assert layout(ours) == layout(theirs)
    compare_sums(ours, theirs)


# docs/from-mcx.md says how the values at nodes differ.
@pytest.mark.parametrize("changes", [{"issaveref": 1}, TWO_SOURCES, ADJOINT, CHANNELS])
def test_the_layout_at_nodes(changes):
    cfg = SCENES["pmmc"] | changes | {"method": "elem", "nphoton": 1000}
    assert layout(pmmc.run(cfg)) == layout(peer.call("pmmc", cfg))


@pytest.mark.parametrize(
    ("module", "function", "changes"),
    [
        ("pmcxcl", "mcxlab", TWO_SOURCES | {"issavedet": 1, "savedetflag": "dspmxvw"}),
        ("pmcxcl", "mcxlab", {"debuglevel": "M"}),
        ("pmcxcl", "mcxlab", PATTERNS),
        ("pmmc", "mmclab", TWO_SOURCES | {"issavedet": 1, "issaveexit": 1, "ismomentum": 1}),
        ("pmmc", "mmclab", {"debuglevel": "M"}),
        ("pmmc", "mmclab", ADJOINT | {"omega": 6e8}),
    ],
)
def test_results_by_name(module, function, changes):
    cfg = SCENES[module] | changes | {"nphoton": 1000, "unitinmm": 1.0}
    ours, theirs = getattr(OURS[module], function)(cfg), peer.call(module, cfg, function)
    assert named_layout(ours) == named_layout(theirs)
    if "detp" in theirs:
        assert set(ours["detp"]["detid"]) == set(theirs["detp"]["detid"])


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
    cfg = dict(SCENES[module])
    if module == "pmmc":
        # It leaves absorption out of a replayed photon's weight, so there is next to none.
        cfg |= {"compute": "sse", "issaveexit": 1, "prop": [[0, 0, 1, 1], [1e-5, 1, 0.01, 1.3]]}
    seen, replays = [], []
    for run in (OURS[module].run, lambda cfg: peer.call(module, cfg)):
        first = run(cfg | {"issaveseed": 1})
        again = run(cfg | changes | {"seed": first["seeds"], "detphotons": first["detp"]})
        seen.append((layout(first), layout(again), set(again["detp"][0])))
        replays.append(again)
    assert seen[0] == seen[1]
    # The sum of pmmc's wp is above its own photons' mean count of scatterings.
    if (module, changes["outputtype"]) != ("pmmc", "wp"):
        compare_sums(*replays, slack=3)  # The second detector has only some thousands of photons.
