"""The shapes, places and ghosts of VTK's data sets."""

from __future__ import annotations

from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes

from .._engine import Values
from ._columns import values_of

DUPLICATE = vtkDataSetAttributes.DUPLICATEPOINT
HIDDEN_POINT = vtkDataSetAttributes.HIDDENPOINT
HIDDEN_CELL = vtkDataSetAttributes.HIDDENCELL | vtkDataSetAttributes.REFINEDCELL


def is_grid(data: Any) -> bool:
    return any(data.IsA(kind) for kind in ("vtkImageData", "vtkRectilinearGrid", "vtkStructuredGrid"))


def dims_of(grid: Any, in_cells: bool = False) -> list[int]:
    extent = grid.GetExtent()
    return [max(1, extent[2 * axis + 1] - extent[2 * axis] + (not in_cells)) for axis in range(3)]


def flagged(data: Any, of_cells: bool, flags: int) -> Values | None:
    """Whether each point or cell has any of the ghost `flags`; None if none has."""
    array = (data.GetCellData() if of_cells else data.GetPointData()).GetArray(vtkDataSetAttributes.GhostArrayName())
    if array is None or not array.IsA("vtkUnsignedCharArray"):
        return None
    found = np.zeros(data.GetNumberOfCells() if of_cells else data.GetNumberOfPoints(), bool)
    given = values_of(array).ravel()[: len(found)]
    found[: len(given)] = given & flags
    return found if found.any() else None


def corners_of(grid: Any, values: Values) -> list[Values]:
    """From values on a grid's points: for each corner of a cell, those at that corner of all cells."""
    corners = [values.reshape(*dims_of(grid)[::-1], *values.shape[1:])]
    for axis in (axis for axis in (2, 1, 0) if corners[0].shape[axis] > 1):
        corners = [
            corner[(slice(None),) * axis + (side,)] for side in (slice(-1), slice(1, None)) for corner in corners
        ]
    return [corner.reshape(-1, *values.shape[1:]) for corner in corners]


def points_of(data: Any) -> Values:
    if data.IsA("vtkPointSet"):
        return values_of(data.GetPoints().GetData()).astype(float, copy=False)
    if data.IsA("vtkRectilinearGrid"):
        axes = [values_of(axis) for axis in (data.GetXCoordinates(), data.GetYCoordinates(), data.GetZCoordinates())]
    else:
        axes = [
            step * (start + np.arange(size))
            for start, size, step in zip(data.GetExtent()[::2], dims_of(data), data.GetSpacing())
        ]
    points: Values = np.stack(np.meshgrid(*axes[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3).astype(float)
    if data.IsA("vtkImageData"):
        points = points @ np.reshape(data.GetDirectionMatrix().GetData(), (3, 3)).T + data.GetOrigin()
    return points


def placement_of(image: Any, on_cells: bool = False) -> dict[str, Any]:
    origin = list(image.GetOrigin())
    if on_cells:
        image.TransformContinuousIndexToPhysicalPoint([0.5 * (size > 1) for size in dims_of(image)], origin)
    return {"origin": origin, "spacing": image.GetSpacing(), "direction": image.GetDirectionMatrix().GetData()}


def ghost_layers(grid: Any, of_cells: bool) -> list[int]:
    """How many layers of a grid's points or cells belong to other pieces, at each end of its extent."""
    by_cells = of_cells or grid.GetCellData().HasArray(vtkDataSetAttributes.GhostArrayName())
    ghosts = flagged(grid, by_cells, DUPLICATE)
    if ghosts is None or ghosts.all():
        return [0 if ghosts is None else dims_of(grid, of_cells)[0], 0, 0, 0, 0, 0]
    own = ~ghosts.reshape(dims_of(grid, by_cells)[::-1])
    rows = [np.asarray(own.any(axis=others)) for others in ((0, 1), (0, 2), (1, 2))]
    return [int(end.argmax()) for row in rows for end in (row, row[::-1])]
