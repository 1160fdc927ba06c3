"""`thalweg.watershed` against scipy, GUDHI, NumPy, scikit-image and known shapes."""

import gudhi
import numpy as np
import pytest
import pyvista
import thalweg
from objects import places
from scipy import ndimage
from scipy.spatial import Delaunay, KDTree
from skimage import metrics, segmentation
from test_flow import shared
from thalweg import filters


def blurred_noise(shape, seed, width=2):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), width)


def distances(mask, **options):
    return thalweg.watershed(mask, distance_transform=True, **options).labels["Distance"]


@pytest.mark.parametrize("shape", [(90,), (1, 40), (33, 47), (21, 1, 30), (19, 26, 35)], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_distances_equal_scipys(shape, seed):
    field, rng = blurred_noise(shape, seed), np.random.default_rng(seed)
    mask = field > np.quantile(field, [0.5, 0.1, 0][seed])
    spacing = rng.uniform(0.3, 3, len(shape)) * 10.0 ** (-3 * seed) if seed else np.ones(len(shape))
    expected = ndimage.distance_transform_edt(mask, spacing).astype("f4")
    np.testing.assert_array_max_ulp(distances(mask, spacing=spacing), expected, int(seed > 0))
    np.testing.assert_array_equal(distances(-7.5 * mask, spacing=spacing), distances(mask, spacing=spacing))

    tiled = ndimage.distance_transform_edt(np.tile(mask, [3] * mask.ndim), spacing).astype("f4")
    middle = tiled[tuple(slice(size, 2 * size) for size in shape)]
    np.testing.assert_array_max_ulp(distances(mask, spacing=spacing, periodic=True), middle, 1)

    holes = (rng.random(shape) < 0.05) & (field > field.min())
    expected = np.where(holes, np.nan, ndimage.distance_transform_edt(mask | holes, spacing))
    np.testing.assert_allclose(distances(mask, spacing=spacing, holes=holes), expected, rtol=1e-7)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(300,), (70, 60), (24, 30, 28)], ids=str)
def test_extrema_and_the_tree_equal_gudhis(shape, periodic):
    for values in (blurred_noise(shape, 1), np.round(60 * blurred_noise(shape, 2))):
        threshold = 0.03 * np.ptp(values)
        cubes = gudhi.PeriodicCubicalComplex(vertices=-values, periodic_dimensions=[periodic] * len(shape))
        pairs = [(-birth, -death) for index, (birth, death) in cubes.persistence() if index == 0]
        result = thalweg.watershed(values, absolute=threshold, periodic=periodic)
        found = zip(
            result.tree["Birth"], np.where(result.tree["ParentId"] < 0, -np.inf, result.tree["Death"]), strict=True
        )
        assert sorted(found) == sorted(pair for pair in pairs if pair[0] - pair[1] > threshold) and len(pairs) > 5
        peaks = tuple(result.regions.points.astype(int).T[: len(shape)][::-1])
        assert (values[peaks] == result.regions["Value"]).all()
        assert (result.labels["RegionId"][peaks] == result.regions["RegionId"]).all()
        assert (result.regions["Persistence"] == result.tree["Birth"] - result.tree["Death"]).all()


def test_counts_and_sums_equal_numpys():
    field, spacing, origin = blurred_noise((30, 41, 70), 3), np.array([2, 0.5, 0.25]), np.array([7, -3, 1])
    wide = np.exp(3 * places(field.shape)[..., 2]) * (1 + field)
    measure = {"wide": wide, "flow": np.stack([field, -field, 2 * field], -1).astype("f4"), "count": field > 0.03}
    result = thalweg.watershed(field, background=0, spacing=spacing, origin=origin, measure=measure)
    labels, table = result.labels["RegionId"], result.regions.to_pandas()
    assert ((labels < 0) == (field <= 0)).all() and len(table) > 30
    points = (places(field.shape, spacing) + origin)[..., ::-1]
    for row in table.itertuples():
        inside = labels == row.RegionId
        assert (row.PointCount, row.Volume) == (inside.sum(), inside.sum() / 4)
        assert row.TouchesBorder == (inside.sum() > inside[1:-1, 1:-1, 1:-1].sum())
        found = [row.Integral, row.Mean, row.wide_Integral, row.count_Mean, row.flow_Mean_Y]
        expected = [field[inside].sum() / 4, field[inside].mean(), wide[inside].sum() / 4]
        expected += [measure["count"][inside].mean(), measure["flow"][inside][:, 1].mean(dtype=float)]
        np.testing.assert_allclose(found, expected, rtol=1e-12)
        np.testing.assert_allclose(result.regions["Centroid"][row.RegionId], points[inside].mean(0), atol=1e-12)
        assert list(result.regions["Bounds"][row.RegionId]) == [f(it) for it in points[inside].T for f in (min, max)]
    assert result.tree["Volume"][result.tree["ParentId"] < 0].sum() == (field > 0).sum() / 4
    assert sorted(set(zip(labels.flat, result.labels["RegionColor"].flat, strict=True)))[:2] == [(-1, -1), (0, 0)]
    assert sorted(np.unique(result.labels["RegionColor"])) == list(range(-1, len(table)))


def test_sums_of_infinities_and_nan_are_numpys():
    other = [1, np.inf, 2, -np.inf, 0, np.inf, np.nan, 0, 1, 1e300, 1e300, 0]
    result = thalweg.watershed([1, 3, 0, 3, 4, 2, 0, 5, 0, 6, 6, 0], background=0, measure={"other": other})
    np.testing.assert_array_equal(result.regions["other_Integral"], [np.inf, np.nan, 0, 2e300])


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_balls_have_their_volumes_and_their_neck(seed):
    """Half a layer of voxels is 0.7% of one of these."""
    rng, radius, apart, spacing = np.random.default_rng(100 + seed), 56, 78, np.array([2, 1, 1])
    axis = np.array([[1, 0, 0], [0, 0, 1], [1, 0, 1]][seed] if seed < 3 else rng.normal(size=3))
    points = places((98, 196, 196), spacing) - 96 - rng.uniform(0, 2, 3)
    centre = apart / 2 * axis / np.linalg.norm(axis)
    mask = np.minimum(*(np.linalg.norm(points - it, axis=-1) for it in (centre, -centre))) < radius
    result, cap = thalweg.watershed(mask, distance_transform=True, spacing=spacing), radius - apart / 2
    neck, volume = np.pi * (radius**2 - apart**2 / 4), np.pi * (4 / 3 * radius**3 - cap**2 * (radius - cap / 3))
    np.testing.assert_allclose(result.regions["Volume"], [volume] * 2, rtol=0.01)
    np.testing.assert_allclose(result.contacts["Area"], [neck], rtol=0.06)
    np.testing.assert_allclose(result.regions["SurfaceArea"], neck + 2 * np.pi * radius * (2 * radius - cap), rtol=0.02)
    np.testing.assert_allclose(result.contacts["Length"], [apart], rtol=0.06)


@pytest.mark.parametrize("size", [40, 41])
@pytest.mark.parametrize("mirror", ["rows", "columns", "diagonal"])
def test_mirror_image_basins_share_a_plateau(size, mirror):
    shape = {"rows": (size, 60), "columns": (60, size), "diagonal": (size, size)}[mirror]
    pit = np.minimum(np.linalg.norm(places(shape) - [8, 13], axis=-1), 4)
    field = np.minimum(pit, {"rows": pit[::-1], "columns": pit[:, ::-1], "diagonal": pit.T}[mirror])
    first, second = thalweg.watershed(field, objects="valleys").regions["PointCount"]
    assert abs(first - second) < 0.01 * (first + second)


def test_a_plateau_goes_to_the_nearest_way_out_in_space():
    rng, spacing = np.random.default_rng(0), [3, 1, 0.5]
    pits = np.transpose([rng.choice(size // 3, 6, replace=False) * 3 + 1 for size in (21, 60, 120)])
    field = np.ones((21, 60, 120), "u1")
    field[tuple(pits.T)] = 0
    labels = thalweg.watershed(field, objects="valleys", spacing=spacing).labels["RegionId"]
    rims = np.argwhere(ndimage.binary_dilation(field == 0))
    nearest = rims[KDTree(rims * spacing).query(places(field.shape, spacing))[1]]
    assert (labels == labels[tuple(np.moveaxis(nearest, -1, 0))]).mean() > 0.99


@pytest.mark.parametrize(("shape", "noise"), [((200, 200), 0), ((200, 200), 12), ((50, 60, 60), 0), ((50, 60, 60), 12)])
def test_cells_with_saturated_walls_are_as_right_as_scikit_images(shape, noise):
    rng, centres = np.random.default_rng(5), []
    for centre in rng.uniform(3, np.array(shape) - 4, (60, len(shape))):
        centres += [centre] if all(np.linalg.norm(centre - other) > 20 for other in centres) else []
    reach, cells = KDTree(centres).query(places(shape), 2)
    walls = 700 * np.exp(-(((reach[..., 1] - reach[..., 0]) / 7) ** 2))
    image = np.clip(walls + 30 + rng.normal(0, noise, shape), 0, 255).astype("u1")
    markers = np.zeros(shape, int)
    markers[tuple(np.round(centres).astype(int).T)] = 1 + np.arange(len(centres))
    theirs = (segmentation.watershed(image, markers) - 1 == cells[..., 0]).mean()
    for options in ({"markers": markers}, {"count": len(centres)}):
        labels = thalweg.watershed(image, objects="valleys", **options).labels["RegionId"]
        ours = (labels == labels[tuple(np.round(centres).astype(int).T)][cells[..., 0]]).mean()
        assert ours >= theirs > 0.9


@pytest.mark.parametrize("offset", [0, 0.25, 0.5])
def test_a_neck_between_two_layers_is_narrower_than_both(offset):
    points = places((72, 44, 44)) - [35 + offset, 21.3, 21.6]
    mask = np.linalg.norm(abs(points) - [13, 0, 0], axis=-1) < 17
    area = thalweg.watershed(mask, distance_transform=True, count=2).contacts["Area"]
    np.testing.assert_allclose(area, [np.pi * (17**2 - 13**2)], rtol=0.04)


@pytest.mark.parametrize("thickness", [1, 2, 3])
def test_a_hole_in_a_plate_has_its_own_area(thickness):
    mask = np.pad(np.ones((24 + thickness, 20, 20)), 1)
    mask[13 : 13 + thickness] = np.pad(np.ones((6, 6)), 8)
    assert thalweg.watershed(mask, distance_transform=True).contacts["Area"].tolist() == pytest.approx([36], rel=0.03)


def test_a_region_across_a_seam_has_its_own_centroid():
    offsets = (places((40, 50)) - [2, 49] + [20, 25]) % [40, 50] - [20, 25]
    regions = thalweg.watershed(100 - (offsets**2).sum(-1), background=0, periodic=True).regions
    np.testing.assert_allclose(regions["Centroid"], [[49, 2, 0]], atol=1e-12)
    assert regions["Bounds"].tolist() == [[40, 58, -7, 11, 0, 0]] and not regions["TouchesBorder"][0]
    np.testing.assert_allclose(regions["SurfaceArea"], 20 * np.pi, rtol=0.03)


@pytest.mark.parametrize(("dimension", "count"), [(2, 20000), (3, 30000)])
def test_a_mesh_has_its_volumes_and_its_contact(dimension, count):
    corners = np.indices([2] * dimension).reshape(dimension, -1).T
    points = np.vstack([corners, np.clip(np.random.default_rng(0).uniform(-0.02, 1.02, (count, dimension)), 0, 1)])
    points = np.unique(points, axis=0)
    field = -np.minimum(
        *(
            np.linalg.norm(points - centre, axis=1)
            for centre in ([0.3, 0.4, 0.5][:dimension], [0.7, 0.6, 0.5][:dimension])
        )
    )
    result = thalweg.watershed(field, points=points, cells=Delaunay(points).simplices, measure={"x": points[:, 0]})
    np.testing.assert_allclose(result.regions["Volume"], [0.5, 0.5], rtol=0.05)
    np.testing.assert_allclose([result.regions[name].sum() for name in ("Volume", "x_Integral")], [1, 0.5])
    np.testing.assert_allclose(result.contacts["Area"], [np.hypot(1, 0.5)], rtol=0.06)


def test_a_bent_grid_has_the_measures_of_a_ball():
    axes = [np.sinh(np.linspace(-1.6, 1.6, size)) / 2 for size in (50, 60, 70)]
    grid = pyvista.RectilinearGrid(*axes).cast_to_structured_grid().rotate_vector((1, 2, 3), 40)
    grid["f"] = 1 - np.linalg.norm(grid.points, axis=1)
    algorithm = filters.PersistenceWatershed(Background=0)
    algorithm.SetInputDataObject(grid)
    algorithm.Update()
    regions = pyvista.wrap(algorithm.GetOutputDataObject(1))
    np.testing.assert_allclose(
        [regions["Volume"][0], regions["SurfaceArea"][0]], [4 / 3 * np.pi, 4 * np.pi], rtol=0.015
    )


def test_berea_has_the_pores_of_snow():
    rock = np.load(shared("jobs/berea.npz"))
    is_pore = rock["is_pore"] > 0
    result = thalweg.watershed(is_pore, distance_transform=True, spacing=5.345, absolute=0.5 * 5.345)
    labels = result.labels["RegionId"]
    assert ((labels >= 0) == is_pore).all() and len(result.contacts["Area"]) > 500
    table = metrics.contingency_table(labels[is_pore], rock["snow"][is_pore]).toarray()
    both, ours, theirs = ((it * (it - 1.0) / 2).sum() for it in (table, table.sum(1), table.sum(0)))
    chance = ours * theirs / (is_pore.sum() * (is_pore.sum() - 1) / 2)
    assert (both - chance) / ((ours + theirs) / 2 - chance) >= 0.75


def test_the_atoms_of_ca2n_have_their_charges():
    crystal = np.load(shared("jobs/ca2n.npz"))
    regions = thalweg.watershed(crystal["density"], steps=crystal["steps"], periodic=True).regions
    np.testing.assert_allclose(np.sort(regions["Integral"]), [6.986, 9.007, 9.007], atol=0.005)


MASK = np.pad(np.ones((3, 4)), 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"markers": np.ones((6, 5))}, r"shape of the markers is \(6, 5\), and that of the field \(5, 6\)"),
        ({"markers": np.ones((5, 6, 2))}, "2 components"),
        ({"markers": 0 * MASK}, "no label above 0"),
        ({"markers": 1.5 * MASK}, "value 1.5, but a label must be a whole number"),
        ({"markers": MASK, "count": 2}, "no threshold or count"),
        ({"measure": {"g": np.ones(30)}}, "shape of array 'g'"),
        ({"measure": MASK}, "must name its arrays"),
        ({"count": 2, "absolute": 1}, "only one of"),
        ({"keep_minima": 2}, "Keep Minima needs Objects to be Valleys"),
        ({"minimum_volume": -1}, "MinimumVolume is -1"),
        ({"distance_transform": True, "holes": MASK == 0}, "nowhere 0, so there is no background"),
        ({"distance_transform": True, "objects": "valleys"}, "are its peaks"),
        ({"distance_transform": True, "steps": [[1, 0], [1, 1]]}, "right angles"),
        ({"distance_transform": True, "spacing": 0}, "needs a spacing"),
        ({"distance_transform": True, "points": places((5, 6)).reshape(-1, 2), "cells": [[0, 1, 6]]}, "needs an image"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, cause):
    with pytest.raises(thalweg.ThalwegError, match=cause):
        thalweg.watershed(MASK, **options)


def test_what_was_asked_for_in_vain_gets_a_warning():
    with pytest.warns(thalweg.ThalwegWarning, match="no regions"):
        assert thalweg.watershed(0 * MASK, distance_transform=True).regions.to_pandas().empty
    with pytest.warns(thalweg.ThalwegWarning, match="1 of the 2 markers lie in the background"):
        assert thalweg.watershed(MASK, background=0, markers=1 + MASK).regions["Marker"].tolist() == [2]
    with pytest.warns(thalweg.ThalwegWarning, match="2 regions and not 1"):
        thalweg.watershed([1, 0, 1], background=0, count=1)
    assert thalweg.watershed(np.float32([0.1, 0.2]), background=0.1).labels["RegionId"].tolist() == [-1, 0]
