"""Monte Carlo light transport, three small tools and your own kernels, on a GPU or the CPU."""

from ._devices import Device, devices
from ._kernel import Kernel, KernelResult, Parameter
from ._lookup import bincount, interp, take
from ._native import version as __version__
from ._photon import Estimate, PhotonResult, photon, why_photon
from ._planet import Planet, planet
from ._results import Picture, Placement, Why
from ._spheres import Rendering, spheres

__all__ = [
    "Device",
    "Estimate",
    "Kernel",
    "KernelResult",
    "Parameter",
    "PhotonResult",
    "Picture",
    "Placement",
    "Planet",
    "Rendering",
    "Why",
    "__version__",
    "bincount",
    "devices",
    "interp",
    "photon",
    "planet",
    "spheres",
    "take",
    "why_photon",
]
