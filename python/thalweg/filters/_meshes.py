"""The cells of a data set, as the library takes them. VTK cuts those that it cannot."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints, vtkVersion
from vtkmodules.vtkCommonDataModel import vtkGenericCell, vtkPolygon
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from .._engine import Values
from ._columns import values_of
from ._grids import DUPLICATE, HIDDEN_CELL, flagged

VTK_VERSION = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion())

# As in vtkCellType.h.
POLY_VERTEX, POLY_LINE, STRIP, POLYGON, QUAD, LAST_PLAIN, QUADRATIC_TETRA = 2, 4, 6, 7, 9, 16, 24
SIMPLICES = [1, 3, 5, 10]


class Cells(NamedTuple):
    types: Values
    sizes: Values
    corners: Values

    @classmethod
    def of(cls, types: Values | int, array: Any) -> Cells:
        sizes = np.diff(values_of(array.GetOffsetsArray()))
        return cls(np.broadcast_to(types, sizes.shape), sizes, values_of(array.GetConnectivityArray()))

    def where(self, wanted: Values) -> Cells:
        return Cells(self.types[wanted], self.sizes[wanted], self.corners[np.repeat(wanted, self.sizes)])


def _joined(parts: list[Cells]) -> Cells:
    return parts[0] if len(parts) == 1 else Cells(*(np.concatenate(arrays) for arrays in zip(*parts)))


def _listed(data: Any) -> tuple[Any, Cells]:
    """A data set that lists its cells, and those."""
    if data.IsA("vtkPolyData"):
        kinds = [
            (POLY_VERTEX, data.GetVerts()),
            (POLY_LINE, data.GetLines()),
            (POLYGON, data.GetPolys()),
            (STRIP, data.GetStrips()),
        ]
        return data, _joined(
            [Cells.of(kind, array) for kind, array in kinds if array.GetNumberOfCells() or kind == POLYGON]
        )
    if not data.IsA("vtkUnstructuredGrid"):
        bare, append = data.NewInstance(), vtkAppendFilter()
        bare.ShallowCopy(data)
        bare.GetPointData().Initialize()
        bare.GetCellData().Initialize()
        append.SetInputData(bare)
        append.Update()
        data = append.GetOutput()
    if data.GetNumberOfCells() == 0:
        return data, Cells(*(np.zeros(0, int),) * 3)
    types = data.GetCellTypes() if VTK_VERSION >= (9, 6) else data.GetCellTypesArray()
    return data, Cells.of(values_of(types), data.GetCells())


def _is_surely_convex(corners: Values) -> Values:
    sides = np.roll(corners, -1, axis=1) - corners
    turns = np.cross(sides, np.roll(sides, -1, axis=1))
    lengths = np.linalg.norm(sides, axis=2)
    least = (
        1e-3
        * (lengths * np.roll(lengths, -1, axis=1))[:, :, None]
        * (lengths * np.roll(lengths, -1, axis=1))[:, None, :]
    )
    return np.asarray((np.einsum("nik,njk->nij", turns, turns) > least).all(axis=(1, 2)))


def _cut(cell: Any) -> Cells | None:
    """A fan would leave a concave polygon, and has flat triangles along a side with several points.

    VTK's pieces of other curved solids than the tetrahedron do not match those of their neighbours.
    """
    kind, count, size = cell.GetCellType(), cell.GetNumberOfPoints(), cell.GetCellDimension() + 1
    if (kind in (POLYGON, QUAD) and count == 4 and vtkPolygon.IsConvex(cell.GetPoints())) or (
        size > 3 and kind != QUADRATIC_TETRA
    ):
        return None
    ids = vtkIdList()
    is_done = cell.Triangulate(0, ids, vtkPoints())
    pieces = ids.GetNumberOfIds() // size
    if not is_done or pieces == 0 or (cell.IsLinear() and pieces != count - 2):
        return None
    corners = np.array([ids.GetId(n) for n in range(size * pieces)])
    return Cells(np.full(pieces, SIMPLICES[size - 1]), np.full(pieces, size), corners)


def mesh_of(data: Any, points: Values) -> dict[str, Any]:
    """The members of ThalwegField for a mesh."""
    listing, cells = _listed(data)
    described: dict[str, Any] = {}
    is_sound = cells.corners.size == 0 or 0 <= cells.corners.min() <= cells.corners.max() < len(points)
    if (ghosts := flagged(data, True, DUPLICATE)) is not None and is_sound:
        described["ghosts"] = np.bincount(cells.where(~ghosts).corners, minlength=len(points)) == 0
    if (ids := data.GetPointData().GetGlobalIds()) is not None and ids.GetNumberOfValues() == len(points):
        described["global_ids"] = values_of(ids)

    hidden = flagged(data, True, HIDDEN_CELL)
    stays = np.ones(len(cells.types), bool) if hidden is None else ~hidden
    is_flat = np.isin(cells.types, [POLYGON, QUAD])
    # The library says what is wrong with cells that VTK could not even fetch.
    doubtful = stays & is_sound & ((cells.types > LAST_PLAIN) | (is_flat & (cells.sizes > 3)))
    if (quads := doubtful & is_flat & (cells.sizes == 4)).any():
        doubtful[quads] = ~_is_surely_convex(points[cells.where(quads).corners.reshape(-1, 4)])
    cell, pieces = vtkGenericCell(), []
    for number in np.flatnonzero(doubtful).tolist():
        listing.GetCell(number, cell)
        if (cut := _cut(cell)) is not None:
            stays[number] = False
            pieces.append(cut)
    cells = _joined([cells if stays.all() else cells.where(stays), *pieces])
    offsets = np.concatenate([[0], np.cumsum(cells.sizes)])
    return described | {"cell_types": cells.types, "offsets": offsets, "connectivity": cells.corners}
