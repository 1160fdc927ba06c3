"""Exact Morse-Smale complexes, watersheds, skeletons and particle tracking, for NumPy arrays.

`thalweg.filters` has the same as VTK algorithms, and `python -m thalweg install-plugin` puts those into ParaView.
"""

from ._geometry import Geometry
from ._library import Cancelled, ThalwegError, ThalwegWarning, gpu_problem, has_gpu_code, version
from ._objects import Skeleton, Watershed, skeleton, watershed
from ._topology import Complex, SimplifiedComplex, morse_smale
from ._tracking import Tracks, detect, read_particles, track


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'thalweg' has no attribute {name!r}")
    return version()


__all__ = [
    "Cancelled",
    "Complex",
    "Geometry",
    "SimplifiedComplex",
    "Skeleton",
    "ThalwegError",
    "ThalwegWarning",
    "Tracks",
    "Watershed",
    "detect",
    "gpu_problem",
    "has_gpu_code",
    "morse_smale",
    "read_particles",
    "skeleton",
    "track",
    "version",
    "watershed",
]
