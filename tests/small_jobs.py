"""A small job for each command, which writes into the folder that fills its braces."""

import json

import nibabel
import numpy as np
from command import clear_volume, cloudy
from kernel_command import copying
from test_cli_fnirs import EDGES, FILES, TISSUES, optode_table, slab

JOBS = {
    "photon": "photon -f in.json -F mc2 -s {}/out",
    "fnirs": "fnirs " + " ".join(FILES) + " -n 3000 --radius 3 --tof {0}/tof.csv -o {0}/out.csv",
    "spheres": "spheres --random 99 --size 99x99 --samples 1 --occlusion 2 -o {}/out.png",
    "planet": "planet --size 64x32 -o {}/out.npy",
    "lookup": "lookup take x.npy x.npy -o {}/out.npy",
    "run": "run k.c x=x.npy y={}/out.npy:999 --no-tune",
}


def write_inputs(folder):
    (folder / "in.json").write_text(json.dumps(cloudy(clear_volume())))
    nibabel.save(nibabel.Nifti1Image(slab(), EDGES), folder / "head.nii")
    (folder / "tissues.csv").write_text(TISSUES)
    (folder / "sub-1_optodes.tsv").write_text(optode_table())
    (folder / "k.c").write_text(copying("long"))
    np.save(folder / "x.npy", np.arange(999))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
