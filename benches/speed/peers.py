"""Times a peer from pip, and prints the seconds: peers.py cripser|porespy|skimage|trackpy FILE SIZE... TYPE

It prints nothing if the peer is not installed.
"""

import importlib.util
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


def volume(path: str, *description: str) -> "NDArray[Any]":
    import numpy as np

    *sizes, scalar = description
    return np.fromfile(path, scalar).reshape([int(size) for size in reversed(sizes)])


def cripser_job(path: str, *description: str) -> Callable[[], object]:
    import cripser

    values = volume(path, *description).astype(float)
    return lambda: cripser.computePH(values, maxdim=2)


def porespy_job(path: str, *description: str) -> Callable[[], object]:
    """SNOW's labels, without its network."""
    from porespy.filters import snow_partitioning

    is_pore = volume(path, *description) > 0
    # With numba, the first call compiles.
    snow_partitioning(is_pore[:48, :48, :48])
    return lambda: snow_partitioning(is_pore)


def skimage_job(path: str, *description: str) -> Callable[[], object]:
    """It is given the distances."""
    from scipy import ndimage
    from skimage import measure, morphology, segmentation

    distances = ndimage.distance_transform_edt(volume(path, *description))
    return lambda: segmentation.watershed(
        -distances, measure.label(morphology.h_maxima(distances, 0.5)), mask=distances > 0
    )


def trackpy_job(path: str, longest_step: str) -> Callable[[], object]:
    import numpy as np
    import pandas
    import trackpy

    rows = pandas.DataFrame(np.fromfile(path).reshape(-1, 4), columns=["x", "y", "z", "frame"]).drop(columns="z")
    trackpy.quiet()
    # With numba, the first call compiles.
    trackpy.link(rows[rows.x < rows.x.quantile(0.02)], float(longest_step))
    return lambda: trackpy.link(rows, float(longest_step))


if __name__ == "__main__" and importlib.util.find_spec(sys.argv[1]):
    job = globals()[f"{sys.argv[1]}_job"](*sys.argv[2:])
    start = time.perf_counter()
    job()
    print(time.perf_counter() - start)
