"""Periodic grids, holes, meshes and walls in pvpython, against GUDHI."""

import numpy as np
import pytest
from drawing import change
from helpers import (
    IS_PARAVIEW_5,
    columns,
    complex_of,
    contents,
    counts,
    hide,
    image_of,
    made,
    noise,
    output,
    random_field,
    simplify,
    source_of,
)
from paraview import simple
from shapes import (
    betti_numbers,
    cells_of,
    cubical_diagram,
    diagram_of,
    lines_of,
    mesh_of,
    points_of,
    simplicial_diagram,
    with_values,
)
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.vtkFiltersSources import vtkCellTypeSource


@pytest.mark.parametrize("gradient", ["Lower Star", "Two Pass"])
@pytest.mark.parametrize(
    ("shape", "periodic", "betti"),
    [
        ((7, 8, 19), (1, 1, 1), [1, 3, 3, 1]),
        ((7, 8, 9), (1, 0, 1), [1, 2, 1, 0]),
        ((2, 8, 9), (0, 0, 1), [1, 1, 0, 0]),
        ((1, 20, 25), (1, 1, 1), [1, 2, 1, 0]),
        ((14, 1, 17), (0, 1, 1), [1, 1, 0, 0]),
        ((1, 1, 90), (1, 0, 0), [1, 1, 0, 0]),
    ],
)
def test_periodic_diagrams_equal_gudhis(shape, periodic, betti, gradient):
    for seed in range(4):
        values = random_field(shape, seed)
        diagram = diagram_of(simplify(image_of(values), Periodic=periodic, Gradient=gradient))
        assert diagram == cubical_diagram(values, periodic) and betti_numbers(diagram) == betti


@pytest.mark.parametrize("periodic", [(0, 0, 0), (1, 1, 0)])
@pytest.mark.parametrize("shape", [(9, 10, 11), (1, 30, 25), (1, 1, 90)])
def test_masked_diagrams_equal_gudhis(shape, periodic):
    for seed, share in enumerate([0.02, 0.1, 0.3, 0.6]):
        values, is_hole = random_field(shape, seed), np.random.default_rng(seed + 9).random(shape) < share
        image, with_nan = image_of(values), np.where(is_hole, np.nan, values)
        for point in np.flatnonzero(is_hole):
            hide(image, image.POINT, point)
        expected = cubical_diagram(with_nan, periodic)
        for data in (image, image_of(with_nan)):
            proxy = simplify(data, Periodic=periodic, BorderMaxima=False)
            assert diagram_of(proxy) == expected
            proxy.BorderMaxima = True
            labels = columns(output(proxy, 3).GetPointData())
            for name in ("DescendingManifold", "AscendingManifold", "MorseSmaleManifold"):
                assert ((labels[name] == -1) == is_hole.ravel()).all()


def solid(kind, blocks=(4, 3, 3)):
    if IS_PARAVIEW_5 and kind in (model.VTK_POLYGON, model.VTK_POLYHEDRON):
        pytest.skip("this VTK has no source of such cells")
    source = made(vtkCellTypeSource, cell_type=kind, blocks_dimensions=blocks)
    source.Update()
    return source.GetOutput()


def torus():
    return simple.Triangulate(
        Input=simple.Clean(Input=simple.Superquadric(ThetaResolution=24, PhiResolution=16), Tolerance=1e-4)
    )


MESHES = {
    "sphere": (lambda: simple.Sphere(ThetaResolution=24, PhiResolution=18), [1, 0, 1, 0]),
    "torus": (torus, [1, 2, 1, 0]),
    "disc": (lambda: simple.Triangulate(Input=simple.Plane(XResolution=20, YResolution=15)), [1, 0, 0, 0]),
    "pieces": (lambda: simple.AppendDatasets(Input=[simple.Sphere(Center=[3, 0, 0]), torus()]), [2, 2, 2, 0]),
    "tetrahedra": (lambda: simple.Delaunay3D(Input=simple.PointSource(NumberOfPoints=300, Radius=1)), [1, 0, 0, 0]),
}


@pytest.mark.parametrize("name", MESHES)
def test_diagrams_on_meshes_equal_gudhis(name):
    make, betti = MESHES[name]
    mesh = output(make())
    simplices = cells_of(mesh)
    for seed in range(4):
        values = random_field(mesh.GetNumberOfPoints(), seed)
        diagram = diagram_of(simplify(with_values(mesh, values)))
        assert diagram == simplicial_diagram(simplices, values) and betti_numbers(diagram) == betti
    values = np.where(np.random.default_rng(0).random(len(values)) < 0.15, np.nan, values)
    assert diagram_of(simplify(with_values(mesh, values))) == simplicial_diagram(simplices, values)


def test_a_sphere_has_one_maximum_that_owns_all_of_it():
    sphere = output(simple.Sphere())
    proxy = simplify(with_values(sphere, points_of(sphere)[:, 2]), Threshold=0)
    assert counts(proxy) == [1, 0, 1, 0] and output(proxy, 3).IsA("vtkPolyData")
    assert set(columns(output(proxy, 3).GetPointData())["AscendingManifold"]) == {0}
    assert output(proxy).GetPoint(0) == (0, 0, -0.5) and output(proxy).GetPoint(1)[2] > 0.45
    assert columns(output(proxy).GetPointData())["Persistence"].tolist() == [1, 1]


CELL_TYPES = ["QUAD", "POLYGON", "QUADRATIC_TRIANGLE", "QUADRATIC_QUAD", "HEXAHEDRON", "WEDGE", "PYRAMID"]
CELL_TYPES += ["QUADRATIC_TETRA", "LAGRANGE_TRIANGLE", "LAGRANGE_QUADRILATERAL", "BEZIER_TRIANGLE", "QUADRATIC_EDGE"]


@pytest.mark.parametrize("kind", CELL_TYPES)
def test_cells_of_any_type_make_one_piece_without_false_holes(kind):
    mesh = solid(getattr(model, f"VTK_{kind}"))
    proxy = simplify(with_values(mesh))
    assert betti_numbers(diagram_of(proxy)) == [1, 0, 0, 0]
    low, high = np.reshape(mesh.GetBounds(), (3, 2)).T
    assert (points_of(output(proxy)) >= low).all() and (points_of(output(proxy)) <= high).all()


@pytest.mark.parametrize("how", ["triangles", "polygons", "clip", "threshold"])
def test_slices_and_clips_are_taken_as_they_come(how):
    z, y, x = np.indices((13, 13, 13)) - 6.0
    source = source_of(image_of(np.hypot(np.hypot(x, y) - 4, z)))
    if how == "clip":
        part = simple.Clip(Input=source, ClipType="Scalar", Value=1.6)
    elif how == "threshold":
        part = simple.Threshold(Input=source, LowerThreshold=0, UpperThreshold=1.8)
    else:
        part = simple.Slice(Input=source, Triangulatetheslice=how == "triangles")
        change(part.SliceType, Origin=[6.1, 6.2, 6.3], Normal=[0.05, 0.1, 1])
    diagram = diagram_of(simple.PersistenceSimplify(Input=part, ScalarField=["POINTS", "f"]))
    assert betti_numbers(diagram) == [1, int(how in ("clip", "threshold")), 0, 0]
    assert max(life for dimension, _, life in diagram if dimension == 1) > 2.5


def test_a_concave_polygon_is_cut_within_itself():
    corners = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 2)]
    mesh = mesh_of([(x, y, 0) for x, y in corners], [(7, [1, 2, 3, 4, 5, 0]), (5, [1, 6, 3])])
    assert betti_numbers(diagram_of(simplify(with_values(mesh)))) == [1, 1, 0, 0]


def test_polygons_may_share_a_side_with_a_point_in_its_middle():
    corners = [(0, 0, 0), (0, 1, 0), (0, 2, 0), (1, 2, 0), (1, 0, 0), (-1, 2, 0), (-1, 0, 0)]
    mesh = mesh_of(corners, [(7, [0, 1, 2, 3, 4]), (7, [0, 1, 2, 5, 6])])
    assert betti_numbers(diagram_of(simplify(with_values(mesh)))) == [1, 0, 0, 0]


def test_a_hidden_cell_between_visible_points_is_a_hole():
    image = image_of(noise((5, 5, 5)))
    hide(image, image.CELL, 21)
    assert betti_numbers(diagram_of(simplify(image))) == [1, 0, 1, 0]


def test_a_hidden_cell_adds_no_holes_at_a_hidden_point_elsewhere():
    image = image_of(noise((1, 3, 6)))
    hide(image, image.POINT, 7)
    hide(image, image.CELL, 3)
    labels = columns(output(complex_of(image), 3).GetPointData())["DescendingManifold"]
    assert np.flatnonzero(labels == -1).tolist() == [7]


def test_what_resampling_leaves_outside_is_a_hole():
    ring = simple.Threshold(Input=source_of(image_of(np.hypot(*(np.indices((9, 21, 21))[1:] - 10)))))
    change(ring, LowerThreshold=4, UpperThreshold=10)
    image = simple.ResampleToImage(Input=ring, SamplingDimensions=[25, 25, 6])
    assert betti_numbers(diagram_of(simple.PersistenceSimplify(Input=image, ScalarField="f"))) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("make", "cause", "cure"),
    [
        (simple.Box, "merge them with Clean", simple.Clean),
        (lambda: solid(model.VTK_QUADRATIC_HEXAHEDRON), "apply Tetrahedralize", None),
        (lambda: solid(model.VTK_LAGRANGE_TETRAHEDRON), "apply Tetrahedralize", None),
        (lambda: solid(model.VTK_POLYHEDRON), "apply Tetrahedralize", simple.Tetrahedralize),
        (lambda: mesh_of(np.eye(5, 3), [(5, [0, 1, leaf]) for leaf in (2, 3, 4)]), "not a manifold", None),
        (lambda: mesh_of(np.eye(3), [(9, [0, 1, 2, 7])]), "uses point 7", None),
        (lambda: simple.PointSource(NumberOfPoints=9, Radius=1), "Delaunay", simple.Delaunay3D),
    ],
)
def test_a_mesh_that_cannot_be_right_says_what_to_apply(make, cause, cure, messages):
    source = source_of(with_values(make()))
    assert output(simple.GPUMorseSmaleComplex(Input=source)).GetNumberOfPoints() == 0
    (message,) = messages.take()
    assert cause in message
    if cure:
        assert counts(simple.GPUMorseSmaleComplex(Input=cure(Input=source), ScalarField=["POINTS", "f"]))[0] > 0


def test_domain_options_come_from_the_complex_before():
    image, options = image_of(noise()), {"Periodic": [1, 0, 1], "BorderMaxima": True}
    before = complex_of(image, **options)
    proxy = simple.PersistenceSimplify(Input=before)
    assert contents(proxy) == contents(simplify(image, **options)) != contents(simplify(image))
    before.Periodic = [0, 0, 0]
    assert contents(proxy) == contents(simplify(image, BorderMaxima=True))
    assert max(np.abs(np.diff(line, axis=0)).max() for line in lines_of(output(complex_of(image, **options), 1))) == 0.5


@pytest.mark.parametrize(("name", "value"), [("Gradient", "Two Pass"), ("Periodic", [1, 0, 1]), ("BorderMaxima", 1)])
def test_an_option_that_the_reused_complex_lacks_gets_a_warning(name, value, messages):
    before = complex_of(image_of(noise()))
    proxy = simple.PersistenceSimplify(Input=before, **{name: value})
    assert contents(proxy) == contents(simplify(image_of(noise())))
    (warning,) = messages.take()
    assert warning.startswith("Warning") and f"{name} has no effect here" in warning
    setattr(before, name, value)
    assert contents(proxy) == contents(simplify(image_of(noise()), **{name: value})) and not messages.take()


def test_border_peaks_follow_the_complex_and_own_their_basins():
    y, x = np.indices((20, 30))
    values = np.maximum(5 - np.hypot(x - 20, y - 10), 9 - np.hypot(x, y - 4))
    plain, proxy = complex_of(image_of(values)), complex_of(image_of(values), BorderMaxima=True)
    assert -1 in columns(output(plain, 3).GetPointData())["AscendingManifold"]
    points = columns(output(proxy).GetPointData())
    assert points["CellId"].tolist() == [*columns(output(plain).GetPointData())["CellId"], -1]
    assert output(proxy).GetPoint(len(points["CellId"]) - 1) == (0, 4, 0) and points["ManifoldId"][-2:].tolist() == [
        0,
        1,
    ]
    labels = columns(output(proxy, 3).GetPointData())["AscendingManifold"].reshape(20, 30)
    assert (labels[:, :5] == 1).all() and (labels[:, 16:] == 0).all()


@pytest.mark.parametrize("make", [complex_of, simplify])
def test_each_kind_of_wall_has_its_switch_and_changes_nothing_else(make):
    image, switches = image_of(noise((8, 8, 8))), ["Ascending2Separatrices", "Descending2Separatrices"]
    plain, both = make(image), make(image, **dict.fromkeys(switches, True))
    assert output(plain, 2).GetNumberOfCells() == 0
    walls, critical = columns(output(both, 2).GetCellData()), columns(output(both).GetPointData())
    assert set(walls) == {"SourceId", "SeparatrixId", "SeparatrixType"}
    for index, switch in enumerate(switches, 1):
        one, mine = make(image, **{switch: True}), walls["SeparatrixType"] == index
        assert set(walls["SourceId"][mine]) == set(critical["CellId"][critical["CellDimension"] == index])
        assert all(
            (values == walls[name][mine]).all() for name, values in columns(output(one, 2).GetCellData()).items()
        )
        assert output(one, 2).GetNumberOfPolys() == mine.sum()
        assert contents(one)[:2] + contents(one)[3:] == contents(plain)[:2] + contents(plain)[3:]


def test_too_many_polygons_are_a_warning(messages):
    proxy = complex_of(image_of(noise()), Descending2Separatrices=True, SaddleConnectors=False)
    change(proxy, Ascending1Separatrices=False, Descending1Separatrices=False)
    polygons = output(proxy, 2).GetNumberOfPolys()
    proxy.MaximumGeometrySize = polygons - 1
    assert output(proxy, 2).GetNumberOfCells() == 0 and output(proxy, 4).GetNumberOfCells() > 0
    (message,) = messages.take()
    assert message.startswith("Warning") and f"{polygons} polygons" in message
