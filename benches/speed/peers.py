"""Times a peer from pip, and prints the seconds: peers.py cripser|trackpy FILE SIZE... TYPE

It prints nothing if the peer is not installed.
"""

import importlib.util
import sys
import time
from collections.abc import Callable


def cripser_job(path: str, *description: str) -> Callable[[], object]:
    import cripser
    import numpy as np

    *sizes, scalar = description
    values = np.fromfile(path, scalar).astype(float).reshape([int(size) for size in reversed(sizes)])
    return lambda: cripser.computePH(values, maxdim=2)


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
    jobs: dict[str, Callable[..., Callable[[], object]]] = {"cripser": cripser_job, "trackpy": trackpy_job}
    job = jobs[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    job()
    print(time.perf_counter() - start)
