"""Arrays on cells, vectors, blocks and time series as the topology filters' input."""

import numpy as np
import pytest
from drawing import change
from helpers import (
    add_array,
    columns,
    complex_of,
    content,
    contents,
    counts,
    device_of,
    hide,
    image_of,
    made,
    noise,
    output,
    replace_data,
    save,
    simplify,
    source_of,
)
from paraview import simple
from shapes import lines_of, points_of, with_values
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet, vtkPartitionedDataSetCollection


@pytest.mark.parametrize("is_bent", [False, True])
@pytest.mark.parametrize("shape", [(5, 6, 7), (1, 6, 7), (5, 1, 7)])
def test_cells_are_the_points_of_a_grid_at_their_centres(shape, is_bent):
    values, image = noise(shape), vtkImageData()
    image.SetExtent(2, 2 + shape[2], -1, shape[1] - 1, 3, 3 + shape[0] * (shape[0] > 1))
    image.SetSpacing(0.5, 2, 3)
    image.SetDirectionMatrix(0.6, -0.8, 0, 0.8, 0.6, 0, 0, 0, 1)
    add_array(image.GetCellData(), "f", values)
    source = simple.ImageDatatoPointSet(Input=source_of(image)) if is_bent else source_of(image)
    spaced = image_of(values)
    spaced.SetSpacing(image.GetSpacing())
    proxy, expected = simple.PersistenceSimplify(Input=source), simplify(spaced)
    assert contents(proxy)[0] | {"points": None} == contents(expected)[0] | {"points": None}
    labels = columns(output(proxy, 3).GetCellData())
    assert all((labels[name] == array).all() for name, array in columns(output(expected, 3).GetPointData()).items())
    minima = columns(output(proxy).GetPointData())["VertexId"][: counts(proxy)[0]]
    centres = points_of(output(simple.CellCenters(Input=source)))
    assert points_of(output(proxy))[: len(minima)] == pytest.approx(centres[minima], abs=1e-5)


def test_a_hidden_cell_is_a_hole_in_a_cell_array():
    values, image = noise((4, 5, 6)), made(vtkImageData, dimensions=(7, 6, 5))
    add_array(image.GetCellData(), "f", values)
    hide(image, image.CELL, 44)
    values.flat[44] = np.nan
    assert counts(complex_of(image, ScalarField=["CELLS", "f"])) == counts(complex_of(image_of(values)))


def test_a_cell_array_on_a_mesh_is_refused(messages):
    mesh = simple.PointDatatoCellData(Input=source_of(with_values(simple.Sphere())))
    assert output(simple.GPUMorseSmaleComplex(Input=mesh, ScalarField=["CELLS", "f"])).GetNumberOfPoints() == 0
    (message,) = messages.take()
    assert "Cell Data to Point Data" in message


@pytest.mark.parametrize("by_name", [False, True])
def test_a_component_or_the_magnitude_of_a_vector_is_a_field(by_name):
    vectors, image = noise((6, 7, 8, 3), dtype="int64") + [0, 2**60, 0] * np.array(not by_name), image_of(noise())
    add_array(image.GetPointData(), "v", vectors, components=3)
    proxy = simplify(image, ScalarField=["POINTS", "v"], Component="X")
    lengths = np.sqrt((vectors.astype(float) ** 2).sum(axis=3))
    for name, values in [("Y", vectors[..., 1]), ("Magnitude", lengths), ("Z", vectors[..., 2])]:
        change(proxy, **{"ScalarField": ["POINTS", f"v_{name}"]} if by_name else {"Component": name})
        found, expected = (
            columns(output(proxy).GetPointData()),
            columns(output(simplify(image_of(values))).GetPointData()),
        )
        assert (found["CellId"].tolist(), found[f"v_{name}"].tolist()) == (
            expected["CellId"].tolist(),
            expected["f"].tolist(),
        )
        assert f"v_{name}_Simplified" in columns(output(proxy, 3).GetPointData())


def test_a_vector_field_takes_the_place_of_the_scalars():
    vectors, image = noise((6, 7, 8, 2)), made(vtkImageData, dimensions=(9, 8, 7))
    add_array(image.GetCellData(), "v", vectors, components=2)
    add_array(image.GetPointData(), "f", noise((7, 8, 9)))
    proxy = simplify(image)
    before, proxy.VectorField = contents(proxy), ["CELLS", "v"]
    assert counts(proxy) == counts(simplify(image_of(np.sqrt((vectors.astype(float) ** 2).sum(axis=3)))))
    proxy.Component = "Y"
    assert counts(proxy) == counts(simplify(image_of(vectors[..., 1])))
    proxy.VectorField = ["POINTS", "(none)"]
    assert contents(proxy) == before


@pytest.mark.parametrize("scale", [2.0**700, 2.0**-700])
def test_a_magnitude_neither_overflows_nor_underflows(scale):
    image = made(vtkImageData, dimensions=(8, 7, 6))
    add_array(image.GetPointData(), "v", noise(dtype="float64")[..., None] * [3 * scale, 4 * scale], components=2)
    found = columns(output(complex_of(image, VectorField=["POINTS", "v"])).GetPointData())
    assert found["v_Magnitude"].tolist() == (noise(dtype="float64").ravel()[found["VertexId"]] * 5 * scale).tolist()


def test_without_active_scalars_the_first_plain_point_array_is_taken():
    image = made(vtkImageData, dimensions=(8, 7, 6))
    add_array(image.GetCellData(), "a", noise((5, 6, 7)))
    add_array(image.GetPointData(), "g", noise(seed=1))
    add_array(image.GetPointData(), "b", noise((336, 3)), components=3)
    add_array(image.GetPointData(), "f", noise())
    assert contents(complex_of(image))[0] == contents(complex_of(image_of(noise())))[0]


def blocks_of(kind, parts):
    data = kind()
    for n, part in enumerate(parts):
        data.SetBlock(n, part) if kind is vtkMultiBlockDataSet else data.SetPartition(n, 0, part)
    return data


@pytest.mark.parametrize("kind", [vtkMultiBlockDataSet, vtkPartitionedDataSetCollection])
def test_each_block_has_its_own_result(kind):
    parts = [image_of(noise(dtype="float64")), image_of(noise(), name="other"), with_values(simple.Sphere())]
    options = {"ScalarField": ["POINTS", "f"], "Ascending2Separatrices": True}
    joined = simple.PersistenceSimplify(Input=complex_of(blocks_of(kind, parts), **options), **options)
    labelled = output(joined, 3)
    at = labelled.NewIterator()
    at.InitTraversal()
    for part in parts:
        leaf, index = at.GetCurrentDataObject(), at.GetCurrentFlatIndex()
        at.GoToNextItem()
        if part is parts[1]:
            assert content(leaf) == content(part)
            continue
        alone = simplify(part, **options)
        assert content(leaf) == content(output(alone, 3)) and part.GetPointData().GetNumberOfArrays() == 1
        for port, where in [(0, "POINT"), (1, "CELL"), (2, "CELL"), (4, "CELL"), (5, "CELL"), (6, "ROW")]:
            ours, theirs = (
                columns(data.GetAttributes(getattr(data, where)))
                for data in (output(joined, port), output(alone, port))
            )
            assert all(np.array_equal(ours[name][ours["BlockId"] == index], values) for name, values in theirs.items())
        mine = columns(output(joined, 1).GetCellData())["BlockId"] == index
        lines = [line.tolist() for line, is_mine in zip(lines_of(output(joined, 1)), mine, strict=True) if is_mine]
        assert lines == [line.tolist() for line in lines_of(output(alone, 1))]
    assert len({device_of(output(joined, port)) for port in range(7)}) == 1


def test_a_changed_block_is_computed_again_and_a_bad_one_is_named(messages):
    parts = [image_of(noise()), image_of(noise(seed=1))]
    source = source_of(blocks_of(vtkMultiBlockDataSet, parts))
    proxy = simple.PersistenceSimplify(Input=source)
    before = counts(proxy)
    for values in (noise(seed=2), np.nan):
        vtk_to_numpy(parts[1].GetPointData().GetScalars())[:] = np.ravel(values)
        parts[1].GetPointData().GetScalars().Modified()
        replace_data(source, blocks_of(vtkMultiBlockDataSet, parts))
        if values is not np.nan:
            assert before != counts(proxy) == np.sum([counts(simplify(part)) for part in parts], axis=0).tolist()
    assert output(proxy).GetNumberOfPoints() == 0
    (message,) = messages.take()
    assert "block 2: every point is NaN" in message


def test_each_time_step_may_have_its_own_mesh(tmp_path):
    meshes = [with_values(simple.Sphere(ThetaResolution=size, PhiResolution=28 - size)) for size in (10, 16)]
    paths = [str(tmp_path / f"step{n}.vtp") for n in range(2)]
    for mesh, path in zip(meshes, paths, strict=True):
        save(path, mesh)
    proxy = simple.PersistenceSimplify(Input=simple.OpenDataFile(paths))
    for step in (1, 0, 1):
        proxy.UpdatePipeline(step)
        assert content(proxy.GetClientSideObject().GetOutputDataObject(1)) == contents(simplify(meshes[step]))[1]
