"""Fields whose gradient is known, and how far a complex lies from their true one.

Places are x, y and perhaps z in the unit box, and a shape counts points in an array's order, with x last.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from thalweg import SimplifiedComplex

Floats = NDArray[np.float64]

# The length of a step along a true flow line, and how many of those are enough to come to its end.
STEP, STEPS = 2e-3, 900
SAMPLED_POINTS, SAMPLED_LINES = 2000, 16
# Sampling leaves pairs of less persistence than this share of the range, which the true field lacks.
THRESHOLD = 0.005


class Landscape:
    is_periodic = False
    dimension: int

    def values(self, places: Floats) -> Floats:
        raise NotImplementedError

    def gradient(self, places: Floats) -> Floats:
        raise NotImplementedError

    def hessian(self, places: Floats) -> Floats:
        shifts = 1e-6 * np.eye(self.dimension)
        return np.stack([(self.gradient(places + it) - self.gradient(places - it)) / 2e-6 for it in shifts], -1)

    def spacing(self, shape: tuple[int, ...]) -> Floats:
        return np.asarray(1 / (np.array(shape) - (not self.is_periodic)))

    def grid(self, shape: tuple[int, ...]) -> Floats:
        return np.asarray(np.moveaxis(np.indices(shape), 0, -1) * self.spacing(shape))[..., ::-1]

    def between(self, start: Floats, end: Floats) -> Floats:
        return np.asarray((end - start + 0.5) % 1 - 0.5 if self.is_periodic else end - start)

    def heading(self, places: Floats, signs: Floats) -> Floats:
        """At a side of the box, the flow goes on along it."""
        pull = signs * self.gradient(places)
        if not self.is_periodic:
            pull[(places <= 0) & (pull < 0) | (places >= 1) & (pull > 0)] = 0
        return np.asarray(pull / np.maximum(np.linalg.norm(pull, axis=-1, keepdims=True), 1e-300))

    def flow(self, places: Floats, signs: Floats) -> Floats:
        """Each step of the flow lines from some places, uphill for a sign of 1, until they would turn back."""
        path, (low, high) = [places], (-np.inf, np.inf) if self.is_periodic else (0, 1)
        for _ in range(STEPS):
            first = self.heading(path[-1], signs)
            second = self.heading(np.clip(path[-1] + STEP / 2 * first, low, high), signs)
            goes_on = np.sum(first * second, axis=-1, keepdims=True) > -0.5
            path.append(np.clip(path[-1] + STEP * second * goes_on, low, high))
            if not goes_on.any():
                break
        return np.array(path)

    def critical(self, places: Floats) -> Floats:
        for _ in range(12):
            places = places - np.linalg.solve(self.hessian(places), self.gradient(places)[..., None])[..., 0]
        return places

    def separatrices(self, saddles: Floats, signs: Floats) -> list[Floats]:
        """For the saddle near each place, its two lines down, or up: by side, step and saddle."""
        saddles = self.critical(saddles)
        ways = np.linalg.eigh(signs[..., None] * self.hessian(saddles))[1][..., -1]
        return [np.array([saddles, *self.flow(saddles + side * STEP * ways, signs)]) for side in (1, -1)]


class Waves(Landscape):
    """Eight plane waves, with up to two periods along each axis."""

    is_periodic = True

    def __init__(self, dimension: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        vectors = rng.integers(-2, 3, (8, dimension))
        self.dimension, self.vectors = dimension, 2 * np.pi * vectors[vectors.any(axis=1)]
        self.phases = rng.uniform(0, 2 * np.pi, len(self.vectors))
        self.heights = rng.uniform(0.5, 1, len(self.vectors))

    def values(self, places: Floats) -> Floats:
        return np.asarray(np.cos(places @ self.vectors.T + self.phases) @ self.heights)

    def gradient(self, places: Floats) -> Floats:
        return np.asarray(-(self.heights * np.sin(places @ self.vectors.T + self.phases)) @ self.vectors)


class Gaussians(Landscape):
    """Twelve hills and hollows, in a box that does not repeat."""

    def __init__(self, dimension: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.dimension, self.centres = dimension, rng.uniform(0.1, 0.9, (12, dimension))
        self.widths, self.heights = rng.uniform(0.08, 0.16, 12), rng.uniform(0.5, 1, 12) * np.resize([1, 1, -1], 12)

    def terms(self, places: Floats) -> Floats:
        squares = np.sum(places**2, -1, keepdims=True) - 2 * places @ self.centres.T + np.sum(self.centres**2, -1)
        return np.asarray(self.heights * np.exp(-squares / (2 * self.widths**2)))

    def values(self, places: Floats) -> Floats:
        return np.asarray(self.terms(places).sum(axis=-1))

    def gradient(self, places: Floats) -> Floats:
        pulls = self.terms(places) / self.widths**2
        return np.asarray(pulls @ self.centres - pulls.sum(axis=-1, keepdims=True) * places)


class Basins:
    """Where the flow lines from some of a domain's `places` end, as indices of those."""

    def __init__(self, land: Landscape, places: Floats, sign: int, shape: tuple[int, ...] | None = None) -> None:
        """Give the `shape` if the places are those of `land.grid`."""
        places = places.reshape(-1, land.dimension)
        self.starts = np.random.default_rng(0).integers(len(places), size=SAMPLED_POINTS)
        path = land.flow(places[self.starts], np.array(float(sign)))
        self.touches_side = np.any((path[1:] <= 0) | (path[1:] >= 1), axis=(0, 2)) & (not land.is_periodic)
        if shape:
            steps = np.rint(path[-1][:, ::-1] / land.spacing(shape)).astype(int)
            self.ends = np.ravel_multi_index(tuple(steps.T), shape, mode="wrap")
        else:
            few, which = np.unique(path[-1].round(3), axis=0, return_inverse=True)
            self.ends = np.array([np.argmin(np.sum(land.between(it, places) ** 2, -1)) for it in few])[which.ravel()]

    def wrong_share(self, labels: NDArray[np.int32], lines_leave: bool = False) -> float:
        """In percent. If `lines_leave`, the right label for one that meets a side of the box is -1."""
        right = np.where(self.touches_side & lines_leave, -1, labels.ravel()[self.ends])
        return 100 * float(np.mean(labels.ravel()[self.starts] != right))


def distance_from(land: Landscape, places: Floats, line: Floats) -> float:
    """The mean over the places."""
    offsets, steps = land.between(line[:-1], places[:, None]), np.diff(line, axis=0)
    along = np.clip(np.sum(offsets * steps, -1) / np.maximum(np.sum(steps**2, -1), 1e-300), 0, 1)
    return float(np.linalg.norm(offsets - along[..., None] * steps, axis=-1).min(axis=1).mean())


def line_errors(land: Landscape, result: SimplifiedComplex) -> Floats:
    """For some inner separatrices to extrema: the distance from the true one, and the ratio of their lengths."""
    lines, points, top = result.separatrices, result.critical_points, land.dimension
    place_of = dict(zip(points["CellId"], points.points[:, :top], strict=True))
    is_chosen = np.isin(lines["SeparatrixType"], [0, top - 1]) & (lines["NumberOfCriticalPointsOnBoundary"] == 0)
    numbers, firsts = np.unique(np.where(is_chosen, lines["SeparatrixId"], -1), return_index=True)
    firsts, cells = firsts[numbers >= 0][:SAMPLED_LINES], list(lines.cells())
    signs = np.where(lines["SeparatrixType"][firsts] == 0, -1.0, 1.0)[:, None]
    sides = land.separatrices(np.array([place_of[source] for source in lines["SourceId"][firsts]]), signs)
    errors = []
    for n, first in enumerate(firsts):
        pieces = np.flatnonzero(lines["SeparatrixId"] == lines["SeparatrixId"][first])
        drawn = np.concatenate([lines.points[cells[piece], :top] for piece in pieces])
        distances = [distance_from(land, drawn[:: 1 + len(drawn) // 100], side[:, n]) for side in sides]
        true = sides[int(np.argmin(distances))][:, n]
        lengths = [np.linalg.norm(land.between(line[:-1], line[1:]), axis=1).sum() for line in (drawn, true)]
        errors.append((min(distances), lengths[0] / lengths[1]))
    return np.array(errors)


class Score(NamedTuple):
    """Distances are in the longest steps of the grid. They and the lengths are medians."""

    down: float
    """The percentage of points in the wrong basin of a minimum."""
    up: float
    points: float
    lines: float
    length: float
    """That of a line, over the true one's."""


class Case:
    def __init__(self, land: Landscape, shape: tuple[int, ...]) -> None:
        places = land.grid(shape)
        self.land, self.spacing, self.values = land, land.spacing(shape), land.values(places)
        self.down, self.up = (Basins(land, places, sign, shape) for sign in (-1, 1))

    def simplified(self, holes: NDArray[np.bool_] | None = None, **settings: str | bool) -> SimplifiedComplex:
        import thalweg

        grid = {"periodic": self.land.is_periodic, "spacing": self.spacing, "holes": holes}
        full = thalweg.morse_smale(self.values, **grid, **settings)  # type: ignore[arg-type]
        return full.simplify(THRESHOLD, simplified_field=False)

    def score(self, **settings: str | bool) -> Score:
        land, cell = self.land, self.spacing.max()
        result = self.simplified(None, saddle_connectors=False, **settings)
        places = result.critical_points.points[result.critical_points["IsOnBoundary"] == 0, : land.dimension]
        miss = np.median(np.linalg.norm(land.between(places, land.critical(places)), axis=1))
        distance, length = np.median(line_errors(land, result), axis=0)
        down = self.down.wrong_share(result.labels["DescendingManifold"])
        up = self.up.wrong_share(result.labels["AscendingManifold"], lines_leave=not settings.get("border_maxima"))
        return Score(down, up, float(miss / cell), distance / cell, length)


def mean_score(cases: list[Case], **settings: str | bool) -> Score:
    return Score(*np.mean([case.score(**settings) for case in cases], axis=0))
