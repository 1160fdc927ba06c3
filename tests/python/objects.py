"""Generated images of objects whose sizes are known."""

import numpy as np
from scipy.spatial import KDTree


def places(shape, spacing=1.0):
    """Of each point, along the last axis, in the order of the array's axes."""
    return np.moveaxis(np.indices(shape), 0, -1) * np.asarray(spacing, float)


def tube(curve, size, width, periodic=False):
    """A cube that is 1 along the points of a curve, and falls off from it as a Gaussian."""
    tree = KDTree(curve % size, boxsize=size) if periodic else KDTree(curve)
    return np.exp(-0.5 * (tree.query(places((size,) * 3), distance_upper_bound=5 * width)[0] / width) ** 2)
