"""Basins, points and lines against those of the true flow."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest
import pyvista
import thalweg
from flow_cases import THRESHOLD, Basins, Case, Gaussians, Waves, mean_score
from thalweg import filters

SEEDS = range(40, 43)
LABELS = ["DescendingManifold", "AscendingManifold"]
# The most points in the wrong basin, in percent: by default, and refined.
LIMITS = {(64, 64): (None, 0.5), (1024, 1024): (0.8, None), (256, 64): (4, None), (64, 64, 64): (None, 0.6)}
LIMITS |= {(128, 128, 128): (4.5, None), (32, 128, 128): (10, 1.5)}


def shared(name):
    if "THALWEG_DATA" not in os.environ:
        pytest.skip("THALWEG_DATA is not set")
    return Path(os.environ["THALWEG_DATA"], "volumes", name)


@pytest.mark.parametrize("kind", [Waves, Gaussians])
@pytest.mark.parametrize("shape", LIMITS, ids=str)
def test_basins_and_lines_are_near_the_true_ones(kind, shape):
    cases, (steered, refined) = [Case(kind(len(shape), seed), shape) for seed in SEEDS], LIMITS[shape]
    for border_maxima in [False] if kind is Waves else [False, True]:
        if steered:
            score = mean_score(cases, border_maxima=border_maxima)
            assert max(score.down, score.up) <= steered and score.lines <= 1, score
        if refined:
            score = mean_score(cases, border_maxima=border_maxima, refine_geometry=True)
            assert max(score.down, score.up) <= refined and max(score.points, score.lines) <= 0.1, score
            assert abs(score.length - 1) <= 0.04, score


def test_refining_mends_the_other_gradients_too():
    cases = [Case(Waves(2, seed), (256, 64)) for seed in SEEDS]
    for gradient in ["lower star", "two pass"]:
        assert mean_score(cases, gradient=gradient).down > 8
        score = mean_score(cases, gradient=gradient, refine_geometry=True)
        assert max(score.down, score.up) < 1 and score.lines < 0.1, score


def bent_grids():
    u, v = np.meshgrid(np.linspace(0, 1, 200), np.linspace(0, 1, 120))
    uneven = np.cumsum(np.r_[0, np.random.default_rng(0).uniform(1, 3, 199)])
    bulge = 0.07 * np.sin(np.pi * u) * np.sin(2 * np.pi * v)
    yield "stretched", (u * (0.3 + 0.7 * u), v + 0.12 * np.sin(2 * np.pi * v))
    yield "uneven", (uneven / uneven[-1] + 0 * v, v)
    yield "curved", (u + bulge, v + 0.08 * np.sin(2 * np.pi * u) * np.sin(np.pi * v))


@pytest.mark.parametrize("name, axes", dict(bent_grids()).items(), ids=lambda it: it if isinstance(it, str) else "")
def test_bent_grids_follow_the_flow_in_space(name, axes):
    places, shares = np.stack(axes, -1), []
    for land in [Gaussians(2, seed) for seed in SEEDS]:
        grid = pyvista.RectilinearGrid(axes[0][0], axes[1][:, 0], [0.0])
        if name == "curved":
            grid = pyvista.StructuredGrid(axes[0].T[..., None], axes[1].T[..., None], 0 * axes[0].T[..., None])
        grid["f"] = land.values(grid.points[:, :2])
        truths = [Basins(land, places, sign) for sign in (-1, 1)]
        for refined in (False, True):
            simplify = filters.PersistenceSimplify(Threshold=THRESHOLD, BorderMaxima=True, RefineGeometry=refined)
            simplify.SetInputData(grid)
            simplify.Update()
            labels, points = (pyvista.wrap(simplify.GetOutput(port)) for port in (3, 0))
            shares.append([truth.wrong_share(labels[name]) for truth, name in zip(truths, LABELS, strict=True)])
        inner = np.array(points.points[points["IsOnBoundary"] == 0, :2])
        assert np.median(np.linalg.norm(land.critical(inner) - inner, axis=1)) < 0.1 / 120
    steered, refined = np.mean(shares[::2], axis=0), np.mean(shares[1::2], axis=0)
    assert steered.max() < 4 and refined.max() < 0.5, (steered, refined)


def test_an_even_grid_gives_the_labels_of_its_image():
    image = pyvista.ImageData(dimensions=(30, 26, 20), spacing=(0.03, 0.04, 0.05))
    image["f"] = Gaussians(3, 0).values(np.array(image.points))
    turned = image.cast_to_structured_grid().rotate_vector((1, 2, 3), 40)
    labels = []
    for grid in (image, image.cast_to_rectilinear_grid(), turned):
        algorithm = filters.GPUMorseSmaleComplex()
        algorithm.SetInputData(grid)
        algorithm.Update()
        labels.append(pyvista.wrap(algorithm.GetOutput(3))["MorseSmaleManifold"].tolist())
    assert labels[0] == labels[1] == labels[2]


def test_holes_are_not_crossed_and_the_rest_is_refined():
    case = Case(Waves(2, 1), (96, 96))
    holes = np.zeros((96, 96), bool)
    holes[[10, 60]] = True
    labels = case.simplified(holes=holes, refine_geometry=True, border_maxima=True).labels
    for name in LABELS:
        assert not set(labels[name][11:60].flat) & {*labels[name][61:].flat, *labels[name][:10].flat, -1}
    holes[:] = False
    holes[40, 40] = True
    assert case.down.wrong_share(case.simplified(holes=holes, refine_geometry=True).labels[LABELS[0]]) < 0.5


@pytest.mark.parametrize("border_maxima", [False, True])
def test_infinite_values_are_steered_round_alike_from_any_side(border_maxima):
    def basins(values):
        full = thalweg.morse_smale(values, border_maxima=border_maxima)
        points = full.critical_points
        for name, index in zip(LABELS, (0, values.ndim), strict=True):
            yield np.r_[points["Scalars"][points["CellDimension"] == index], 0][full.labels[name]]

    assert np.isinf([*basins(np.array([[0, 1], [2, np.inf]]))][1]).all() == border_maxima
    values = Waves(3, 5).values(Waves(3, 5).grid((21, 24, 18)) * 0.7)
    for place in [(7, 8, 9), (0, 0, 3), (20, 23, 17)]:
        values = np.nan_to_num(values, posinf=9, neginf=-9) + np.random.default_rng(place).normal(0, 1e-9, values.shape)
        values[place], values[place[0] // 2, 12, 5] = np.inf, -np.inf
        for found, expected in zip(basins(values.T[::-1]), basins(values), strict=True):
            assert np.array_equal(found, expected.T[::-1])
        refined = thalweg.morse_smale(values, border_maxima=border_maxima, refine_geometry=True)
        assert np.isfinite(refined.separatrices.points).all()


def test_a_plateau_in_a_smooth_field_keeps_its_labels():
    for seed in range(8):
        values = np.minimum(Waves(2, seed).values(Waves(2, seed).grid((48, 48))), 0.8)
        is_flat = np.all([np.roll(values, shift, axis) == 0.8 for axis in (0, 1) for shift in range(-2, 3)], axis=0)
        plain, refined = (thalweg.morse_smale(values, periodic=True, refine_geometry=on).labels for on in (False, True))
        assert is_flat.any() and all((plain[name] == refined[name])[is_flat].all() for name in LABELS)
        assert (plain[LABELS[0]] != refined[LABELS[0]]).any()


def test_the_scale_and_the_type_of_the_values_change_nothing():
    values = np.rint(5000 * Case(Waves(3, 2), (24, 20, 18)).values)
    first, *others = (
        thalweg.morse_smale(it, refine_geometry=True, spacing=(1, 2, 1.5))
        for it in (
            values,
            values.astype("f4"),
            values.astype("i8") + 2**62,
            (values + 30000).astype("u2"),
            values * 2.0**-700,
        )
    )
    for other in others:
        assert np.array_equal(other.labels["MorseSmaleManifold"], first.labels["MorseSmaleManifold"])
        assert np.array_equal(other.separatrices.points, first.separatrices.points)


def test_a_skewed_cell_has_its_points_and_basins_in_space():
    """The waves repeat along the diagonal too, so this cell holds the same field as the square."""
    land, steps, origin = Waves(2, 3), np.array([[1, 1], [1, 0]]) / 96, np.array([0.2, 0.1])
    places = origin + np.moveaxis(np.indices((96, 96)), 0, -1) @ steps
    full = thalweg.morse_smale(land.values(places), steps=steps, origin=origin, periodic=True)
    minima = full.critical_points["CellDimension"] == 0
    vertices = full.critical_points["VertexId"][minima]
    assert np.allclose(full.critical_points.points[minima, :2], places.reshape(-1, 2)[vertices])
    refined = full.simplify(THRESHOLD, refine_geometry=True)
    assert all(
        Basins(land, places, s).wrong_share(refined.labels[n]) < 0.6 for s, n in zip((-1, 1), LABELS, strict=True)
    )
    points = refined.critical_points.points[:, :2]
    assert np.median(np.linalg.norm(land.critical(points) - points, axis=1)) < 0.1 / 96


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"steps": np.eye(3)}, "a row for each of the 2 axes"),
        ({"steps": [1, 2]}, "a row for each"),
        ({"steps": [[1, 2], [2, 4]]}, "the cells would be flat"),
        ({"steps": [[1, 2], [0, 0]]}, "the cells would be flat"),
        ({"steps": [[1, np.nan], [0, 1]]}, "must be finite"),
        ({"steps": np.eye(2), "spacing": 2}, "only one of spacing and steps"),
        ({"steps": np.eye(2), "origin": [0, 0, 0]}, "a point with 2 coordinates"),
    ],
)
def test_steps_that_make_no_grid_are_refused(arguments, cause):
    with pytest.raises(thalweg.ThalwegError, match=cause):
        thalweg.morse_smale(np.zeros((3, 4)), **arguments)


def test_a_filter_refines_if_the_one_before_it_does():
    def points(before, own):
        first = filters.GPUMorseSmaleComplex(RefineGeometry=before)
        first.SetInputData(pyvista.Wavelet(extent=(0, 30) * 3, x_freq=6, y_freq=5, z_freq=7))
        second = filters.PersistenceSimplify(RefineGeometry=own, Threshold=0)
        second.SetInputConnection(first.GetOutputPort())
        second.Update()
        return pyvista.wrap(second.GetOutput()).points.tolist()

    assert points(True, False) == points(False, True) != points(False, False)


@pytest.mark.parametrize("border_maxima", [False, True])
def test_atoms_get_their_bader_charges(border_maxima):
    crystal = np.load(shared("jobs/ca2n.npz"))
    density, steps = crystal["density"], crystal["steps"]
    full = thalweg.morse_smale(density, steps=steps, periodic=True, refine_geometry=True, border_maxima=border_maxima)
    labels = full.simplify(keep_maxima=3).labels["AscendingManifold"]
    charges = np.bincount(labels.ravel(), density.ravel()) * abs(np.linalg.det(steps))
    assert np.abs(np.sort(charges) - [6.986, 9.007, 9.007]).max() <= 0.005


@pytest.mark.parametrize("refined", [False, True])
def test_no_simplified_line_of_a_hurricane_passes_a_point_twice(refined):
    values = np.frombuffer(gzip.decompress(shared("isabel30_125x125x25_float32.raw.gz").read_bytes()), "f4")
    lines = thalweg.morse_smale(values.reshape(25, 125, 125), refine_geometry=refined).simplify(0.05).separatrices
    assert np.sum(lines["SeparatrixType"] == 1) > 50
    assert all(len(np.unique(lines.points[cell], axis=0)) == len(cell) for cell in lines.cells())
