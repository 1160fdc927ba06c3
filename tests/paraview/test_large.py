"""Memory limits and partitions, in the filters and the tool."""

import re

import numpy as np
import pytest
from helpers import (
    add_array,
    columns,
    complex_of,
    content,
    contents,
    filtered,
    image_of,
    noise,
    output,
    simplify,
    status_of,
    tool_error,
    tool_json,
)
from paraview import simple
from test_complex import in_partitions
from vtkmodules.vtkCommonDataModel import vtkPartitionedDataSetCollection
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter

WAVES = np.round(40 * np.sin(0.15 * np.indices((50, 60, 70)) + 1).sum(axis=0)).astype("int16")


def piece(values, low, high):
    """From `low` up to `high`, with the axes of `values`."""
    image = image_of(values[tuple(map(slice, low, high))])
    image.SetExtent(np.transpose([low, np.subtract(high, 1)])[::-1].ravel())
    return image


def assert_same_but_for_labels(proxy, whole):
    found, expected = contents(proxy), contents(whole)
    assert found[:3] + found[4:] == expected[:3] + expected[4:]


def test_a_limit_changes_no_output_and_holds_for_the_simplification_after_it():
    whole, limited = (complex_of(image_of(WAVES), MemoryLimit=limit) for limit in (0, 0.002))
    for _ in range(2):
        assert contents(limited) == contents(whole)
        assert "bricks" in status_of(limited) and "bricks" not in status_of(whole)
        whole, limited = (simple.PersistenceSimplify(Input=proxy) for proxy in (whole, limited))


def test_a_limit_that_is_too_low_says_what_is_needed(messages):
    proxy = simplify(image_of(noise((30, 30, 30))), MemoryLimit=0.001)
    assert output(proxy).GetNumberOfPoints() == 0
    (message,) = messages.take()
    proxy.MemoryLimit = float(re.search(r"needs (\S+) GiB .* limit is 0.001 GiB", message)[1])
    assert contents(proxy) == contents(simplify(image_of(noise((30, 30, 30)))))


@pytest.mark.parametrize("is_nested", [False, True])
def test_partitions_are_one_image(is_nested):
    values = noise((9, 8, 10)) // 20
    boxes = [((4, 0, 0), (9, 8, 10)), ((0, 0, 0), (5, 8, 4)), ((0, 0, 3), (5, 8, 10))]
    data = in_partitions(*(piece(values, *box) for box in boxes))
    collection = vtkPartitionedDataSetCollection()
    collection.SetPartitionedDataSet(0, data)
    proxy, whole = simplify(collection if is_nested else data), simplify(image_of(values))
    assert_same_but_for_labels(proxy, whole)
    labelled = output(proxy, 3).GetPartitionedDataSet(0) if is_nested else output(proxy, 3)
    for n, box in enumerate(boxes):
        for name, expected in columns(output(whole, 3).GetPointData()).items():
            found = columns(labelled.GetPartition(n).GetPointData())[name]
            assert (found == expected.reshape(values.shape)[tuple(map(slice, *box))].ravel()).all()


def test_partitions_may_have_origins_of_their_own():
    values = noise((9, 8, 10))
    upper = image_of(values[4:])
    upper.SetOrigin(0, 0, 4)
    assert_same_but_for_labels(complex_of(in_partitions(image_of(values[:5]), upper)), complex_of(image_of(values)))


@pytest.mark.parametrize("kind", ["cells", "points"])
def test_the_values_of_ghosts_do_not_count(kind):
    values = noise((9, 8, 10))
    lower = image_of(np.concatenate([values[:5], noise((2, 8, 10), seed=1)]))
    if kind == "cells":
        add_array(lower.GetCellData(), "vtkGhostType", (np.indices((6, 7, 9))[0] >= 4).astype("uint8"))
    else:
        add_array(lower.GetPointData(), "vtkGhostType", (np.indices((7, 8, 10))[0] >= 4).astype("uint8"))
    data = in_partitions(lower, piece(values, (4, 0, 0), (9, 8, 10)))
    assert_same_but_for_labels(complex_of(data), complex_of(image_of(values)))


def test_partitions_of_a_mesh_are_joined_where_they_meet_or_overlap():
    values = np.random.default_rng(1).normal(size=(1, 12, 10))
    whole, *parts = (
        filtered(vtkDataSetTriangleFilter, piece(values, (0, start, 0), (1, end, 10)))
        for start, end in [(0, 12), (0, 5), (4, 9), (6, 12)]
    )
    assert_same_but_for_labels(simplify(in_partitions(*parts)), simplify(whole))


def test_two_values_on_a_shared_face_get_a_warning(messages):
    values = noise((9, 8, 10))
    data = in_partitions(piece(values, (0, 0, 0), (5, 8, 10)), piece(values, (4, 0, 0), (9, 8, 10)))
    data.GetPartition(1).GetPointData().GetScalars().SetValue(3, 1000)
    assert_same_but_for_labels(complex_of(data), complex_of(image_of(values)))
    (message,) = messages.take()
    assert message.startswith("Warning") and "differs there" in message


def test_partitions_with_a_gap_are_refused(messages):
    data = in_partitions(piece(WAVES, (0, 0, 0), (4, 5, 5)), piece(WAVES, (5, 0, 0), (9, 5, 5)))
    assert output(complex_of(data)).GetNumberOfPoints() == 0
    (message,) = messages.take()
    assert "only 200 of the 225 points" in message


@pytest.mark.once
def test_the_tool_keeps_to_a_limit(tmp_path):
    np.save(tmp_path / "waves.npy", WAVES)
    whole, limited = (
        tool_json("simplify", tmp_path / "waves.npy", "--memory-limit", limit, "-o", tmp_path / str(limit))
        for limit in (0, 0.002)
    )
    assert whole["bricks"] == 1 < limited["bricks"] and limited["peak_device_bytes"] <= 0.002 * 2**30
    for file in (tmp_path / "0").iterdir():
        assert file.read_bytes() == (tmp_path / "0.002" / file.name).read_bytes()
    assert "needs" in tool_error("complex", tmp_path / "waves.npy", "--memory-limit", "1e-6")
    assert "0 or more" in tool_error("complex", tmp_path / "waves.npy", "--memory-limit", "-1")

    bare = tool_json("simplify", tmp_path / "waves.npy", "--no-labels", "-o", tmp_path / "bare")
    image = output(simple.OpenDataFile(str(tmp_path / "bare/segmentation.vti")))
    assert bare["critical"] == whole["critical"] and len(content(image)) == 2
