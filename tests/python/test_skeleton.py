"""`thalweg.skeleton` on curves whose lengths are known."""

import numpy as np
import pytest
import thalweg
from objects import places, tube
from scipy import ndimage
from scipy.spatial import Delaunay, KDTree

TURN = np.linspace(0, 2 * np.pi, 2000)[:, None]
SIZE = 64


def noisy(field, noise, seed):
    return field + np.random.default_rng(seed).normal(0, noise, field.shape)


def lines_of(skeleton):
    return [skeleton.branches.points[cell] for cell in skeleton.branches.cells()]


@pytest.mark.parametrize(("radius", "width", "noise"), [(22, 2, 0), (22, 2, 0.1), (20, 4, 0.1), (9, 1.5, 0.05)])
@pytest.mark.parametrize("seed", [20, 21])
def test_a_noisy_tilted_ring_is_one_loop_of_its_length(radius, width, noise, seed):
    first, second, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    ring = 31.7 + radius * (np.cos(TURN) * first + np.sin(TURN) * second)
    result = thalweg.skeleton(noisy(tube(ring, SIZE, width), noise, seed), 0.5, spacing=0.5)
    assert result.nodes["Degree"].tolist() == [2] and result.branches["EndNode"].tolist() == [0]
    np.testing.assert_allclose(result.branches["Length"], [np.pi * radius], rtol=0.03)
    assert KDTree(ring[:, ::-1]).query(2 * result.branches.points)[0].mean() < 0.3 * width


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("seed", [20, 21])
def test_a_noisy_helix_has_its_length(periodic, seed):
    rise = SIZE if periodic else SIZE - 1
    helix = np.hstack([rise * TURN / (2 * np.pi), 32 + 14 * np.cos(3 * TURN), 31.4 + 14 * np.sin(3 * TURN)])
    field = tube(helix, SIZE, 2, periodic=periodic)
    if not periodic:
        field += 2 * tube(helix[[0, -1]], SIZE, 2)
    result = thalweg.skeleton(noisy(field, 0.05, seed), absolute=0.6, periodic=[periodic, False, False])
    ((line,), length) = lines_of(result), result.branches["Length"][0]
    assert length == pytest.approx(np.hypot(rise, 6 * np.pi * 14), rel=0.03)
    assert np.linalg.norm(np.diff(line, axis=0), axis=1).sum() == pytest.approx(length)
    assert abs(line[-1, 2] - line[0, 2]) == rise and result.nodes["Degree"].tolist() == ([2] if periodic else [1, 1])


def fork(points):
    """Three arms that fall from peaks at their tips, of which the first is the highest, to where they meet."""
    tips = np.array([[40.0, 5], [10, 70], [52, 62]])
    arms = np.vstack([np.linspace([35, 45], tip, 400) for tip in tips])
    distance, nearest = KDTree(arms).query(points)
    heights = np.concatenate([np.linspace(1, top, 400) for top in (3, 2.5, 2)])
    return heights[nearest] * np.exp(-(distance**2) / 8), np.linalg.norm(tips - [35, 45], axis=1)


def test_a_shared_stretch_counts_once_and_spurs_can_be_pruned():
    field, lengths = fork(places((70, 80)))
    result = thalweg.skeleton(field, 0.2)
    table, nodes = result.branches.to_pandas(), result.nodes.to_pandas()
    assert sorted(nodes.Degree) == [1, 1, 1, 3] and (nodes.IsExtremum == (nodes.Degree == 1)).all()
    np.testing.assert_allclose(sorted(table.Length), sorted(lengths), atol=2)
    np.testing.assert_allclose(sorted(table.Mean), [1.5, 1.75, 2], rtol=0.05)
    for line, cell, row in zip(lines_of(result), result.branches.cells(), table.itertuples(), strict=True):
        assert (line[[0, -1]] == result.nodes.points[[row.StartNode, row.EndNode]]).all()
        assert (row.Minimum, row.Maximum) == (min(values := result.branches["Scalars"][cell]), max(values))

    pruned = thalweg.skeleton(field, 0.2, minimum_spur_length=30)
    np.testing.assert_allclose(pruned.branches["Length"], [lengths[:2].sum()], rtol=0.02)
    assert thalweg.skeleton(field, 0.2, background=1.5).nodes["Degree"].tolist() == [0, 0, 0]
    assert thalweg.skeleton(-field, count=2, lines="valleys").nodes["Degree"].tolist() == [1, 1]


def test_a_mesh_has_the_same_fork():
    points = np.random.default_rng(0).uniform(0, [70, 80], (12000, 2))
    field, lengths = fork(points)
    result = thalweg.skeleton(field, 0.2, points=points, cells=Delaunay(points).simplices, background=0.5)
    assert result.branches["Length"].sum() == pytest.approx(lengths.sum(), rel=0.03)


def test_the_web_of_a_periodic_box_does_not_depend_on_where_the_box_is_cut():
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(SIZE,) * 3), 5, mode="wrap")
    here, there = (thalweg.skeleton(np.roll(field, by, (0, 1, 2)), periodic=True) for by in (0, 23))
    assert here.branches["Length"].sum() == pytest.approx(there.branches["Length"].sum(), rel=0.02)
    assert set(here.branches["ComponentId"]) == {0} and here.nodes["Degree"].min() > 0
    shifts = (np.array([line[-1] for line in lines_of(here)]) - here.nodes.points[here.branches["EndNode"]]) / SIZE
    np.testing.assert_allclose(shifts, np.round(shifts), atol=1e-12)
    assert abs(shifts).max() > 0.5 and max(abs(np.diff(line, axis=0)).max() for line in lines_of(here)) < 3
