"""Persistence Watershed and Ridge Skeleton in a pipeline, and the same answers from the command."""

import numpy as np
import pandas
import pytest
from helpers import add_array, columns, content, contents, image_of, made, output, save, source_of, tool, tool_error
from paraview import simple
from scipy import ndimage
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPartitionedDataSet

FIELD = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(14, 18, 22)), 1.5)
MARKERS = np.zeros(FIELD.shape, "uint8")
MARKERS.flat[np.argsort(FIELD, axis=None)[[-1, -200, -900]]] = [9, 2, 4]


def image(window=np.s_[:, :, :]):
    data = image_of(FIELD[window])
    add_array(data.GetPointData(), "seeds", MARKERS[window])
    add_array(data.GetPointData(), "=sum(A1)", 2 * FIELD[window])
    add_array(data.GetPointData(), "flow", np.stack([FIELD[window]] * 3, -1), 3)
    return data


def watershed(data, **properties):
    return simple.PersistenceWatershed(Input=source_of(data), **{"ScalarField": ["POINTS", "f"]} | properties)


def test_the_defaults_have_no_background_markers_or_further_arrays():
    proxy = watershed(image())
    labels, regions = output(proxy).GetPointData(), columns(output(proxy, 1).GetPointData())
    assert labels.GetScalars().GetName() == "RegionColor" and columns(labels)["RegionId"].min() == 0
    assert list(regions)[-2:] == ["Integral", "Mean"] and regions["PointCount"].sum() == FIELD.size


def test_regions_are_shown_in_colours_and_branches_as_tubes(messages):
    regions, view = watershed(image()), simple.CreateRenderView()
    shown = simple.Show(regions, view)
    assert (shown.Representation, shown.ColorArrayName[1]) == ("Surface", "RegionColor")
    shown = simple.Show(simple.RidgeSkeleton(Input=regions, ScalarField=["POINTS", "f"]), view)
    assert (shown.Representation, shown.ColorArrayName[1], shown.TubeWidth) == ("Tubes", "f", 5)
    assert all("X server" in message for message in messages.take())


def test_markers_arrays_and_a_background_can_be_set_and_taken_away(messages):
    proxy = watershed(image(), Markers=["POINTS", "seeds"], MeasuredArrays=["=sum(A1)", "flow"], Background=-0.05)
    regions, labels = columns(output(proxy, 1).GetPointData()), columns(output(proxy).GetPointData())["RegionId"]
    assert regions["Marker"].tolist() == [2, 4, 9] and FIELD.ravel()[labels >= 0].min() > -0.05
    assert (regions["=sum(A1)_Mean"] == 2 * regions["Mean"]).all() and (regions["Mean"] == regions["flow_Mean"].T).all()
    proxy.Markers, proxy.MeasuredArrays, proxy.Background = ["POINTS", "(none)"], [], []
    assert contents(proxy) == contents(watershed(image()))

    for name, value, cause in [("Background", [1, 2], "one value, or none"), ("MeasuredArrays", ["g"], 'is "g", but')]:
        assert output(watershed(image(), **{name: value}), 1).GetNumberOfPoints() == 0
        assert cause in messages.take()[0]


def test_values_on_cells_give_labels_on_cells():
    cells = made(vtkImageData, dimensions=(23, 19, 15))
    add_array(cells.GetCellData(), "f", FIELD)
    add_array(cells.GetCellData(), "seeds", MARKERS)
    found = output(watershed(cells, ScalarField=["CELLS", "f"], Markers=["CELLS", "seeds"])).GetCellData()
    expected = output(watershed(image(), Markers=["POINTS", "seeds"])).GetPointData()
    assert (columns(found)["RegionId"] == columns(expected)["RegionId"]).all()


def test_partitions_with_origins_of_their_own_are_one_image():
    parts = vtkPartitionedDataSet()
    for number, (start, end) in enumerate([(9, 22), (0, 10)]):
        parts.SetPartition(number, part := image(np.s_[:, :, start:end]))
        part.SetOrigin(start, 0, 0)
    found, expected = (watershed(data, MeasuredArrays=["flow"]) for data in (parts, image()))
    assert all(content(output(found, port)) == content(output(expected, port)) for port in (1, 2, 3))
    labels = columns(output(expected).GetPointData())["RegionId"].reshape(FIELD.shape)
    assert (columns(output(found).GetPartition(0).GetPointData())["RegionId"] == labels[:, :, 9:].ravel()).all()


def test_a_filter_after_the_watershed_takes_its_distances():
    pores = watershed(image_of((FIELD > 0).astype("uint8")), DistanceTransform=1)
    distances = image_of(ndimage.distance_transform_edt(FIELD > 0).astype("float32"), "Distance")
    for kind in (simple.PersistenceSimplify, simple.RidgeSkeleton):
        found, expected = (kind(Input=it, ScalarField=["POINTS", "Distance"]) for it in (pores, source_of(distances)))
        assert content(output(found)) == content(output(expected))


def assert_is_table_of(path, arrays):
    table = pandas.read_csv(path, dtype=str).astype(float)
    for name, values in columns(arrays).items():
        heading = "'" + name if name.startswith("=") else name
        found = table[heading] if values.ndim == 1 else table.filter(like=f"{heading}_")
        assert len(values) > 0 and (found.to_numpy() == values).all(), name


@pytest.mark.once
def test_the_command_writes_the_same_tables(tmp_path):
    save(tmp_path / "in.vti", image())
    np.save(tmp_path / "labels.npy", MARKERS)
    flags = ["in.vti", "--array", "f", "--background", "-0.05", "-o", "out"]
    done = tool("watershed", *flags, "--markers", "labels.npy", "--measure", "=sum(A1)", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "") and "regions: 3" in done.stdout
    proxy = watershed(image(), Markers=["POINTS", "seeds"], MeasuredArrays=["=sum(A1)"], Background=-0.05)
    assert_is_table_of(tmp_path / "out/regions.csv", output(proxy, 1).GetPointData())
    assert_is_table_of(tmp_path / "out/contacts.csv", output(proxy, 2).GetCellData())
    assert_is_table_of(tmp_path / "out/tree.csv", output(proxy, 3).GetCellData())

    assert "regions.csv" in tool("skeleton", *flags, cwd=tmp_path).stderr, "older results are named"
    proxy = simple.RidgeSkeleton(Input=source_of(image()), ScalarField=["POINTS", "f"], Background=-0.05)
    assert_is_table_of(tmp_path / "out/branches.csv", output(proxy).GetCellData())
    assert_is_table_of(tmp_path / "out/nodes.csv", output(proxy, 1).GetPointData())

    np.save(tmp_path / "labels.npy", MARKERS.T)
    assert "has [14, 18, 22] points" in tool_error("watershed", *flags, "--markers", "labels.npy", cwd=tmp_path)
    assert 'no file "seed.npy"' in tool_error("watershed", "labels.npy", "--markers", "seed.npy", cwd=tmp_path)
