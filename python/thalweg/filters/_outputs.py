"""Turns any result into VTK data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from vtkmodules.vtkCommonCore import vtkPoints, vtkTypeInt32Array, vtkTypeInt64Array
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkDataObject

from .._engine import Output, Role, Values
from ._columns import Column, Rows, filled, joined, named_apart

SETTERS = {Role.VERTICES: "SetVerts", Role.LINES: "SetLines", Role.POLYGONS: "SetPolys"}
PLACES = {Role.POINT_DATA: vtkDataObject.POINT, Role.CELL_DATA: vtkDataObject.CELL, Role.ROW_DATA: vtkDataObject.ROW}


def new_points(coordinates: Values) -> Any:
    points = vtkPoints()
    points.SetData(Column("Points", coordinates).to_vtk())
    return points


def new_cells(offsets: Values, connectivity: Values) -> Any:
    cells, kind = vtkCellArray(), vtkTypeInt32Array if connectivity.dtype == np.int32 else vtkTypeInt64Array
    cells.SetData(filled(kind(), offsets), filled(kind(), connectivity))
    return cells


def each_a_vertex(count: int) -> Any:
    return new_cells(np.arange(count + 1, dtype="i4"), np.arange(count, dtype="i4"))


def name_device(data: Any, device: str) -> None:
    data.GetFieldData().AddArray(Column("Device", np.array([device], object)).to_vtk())


def fill(data: Any, outputs: Sequence[Output]) -> None:
    """The first array of each kind becomes the active scalars, by which ParaView colours."""
    for before, (_, _, role, name, values) in zip([*outputs[:1], *outputs], outputs):
        if role == Role.POINTS:
            data.SetPoints(new_points(values))
        elif role in SETTERS:
            getattr(data, SETTERS[role])(new_cells(before.values, values))
        elif role in PLACES:
            attributes = data.GetAttributes(PLACES[role])
            if attributes.AddArray(Column(name, values).to_vtk()) == 0 and name != "BlockId":
                attributes.SetActiveAttribute(0, attributes.SCALARS)


def one_after_another(blocks: Sequence[tuple[int, Sequence[Output]]]) -> list[Output]:
    """The outputs that blocks have for one port, with each block's flat index as BlockId."""
    blocks = [(index, outputs) for index, outputs in blocks if outputs]
    whole: list[Output] = []

    def of_role(outputs: Sequence[Output], *roles: Role) -> list[Output]:
        return [output for output in outputs if output.role in roles]

    points, offsets, cells = (
        [it for _, outputs in blocks for it in of_role(outputs, *roles)]
        for roles in ([Role.POINTS], [Role.OFFSETS], SETTERS)
    )
    if points:
        first_points, first_corners = (
            np.cumsum([0, *(len(part.values) for part in parts)]) for parts in (points, cells)
        )
        ends = [part.values[1:] + np.array([start]) for part, start in zip(offsets, first_corners)]
        corners = [part.values + np.array([start]) for part, start in zip(cells, first_points)]
        whole += [
            points[0]._replace(values=np.concatenate([part.values for part in points])),
            offsets[0]._replace(values=np.concatenate([[0], *ends])),
            cells[0]._replace(values=np.concatenate(corners)),
        ]
    sizes = {Role.POINT_DATA: [len(it.values) for it in points], Role.CELL_DATA: [len(it.values) - 1 for it in offsets]}
    for role, counts in (
        sizes if points else {Role.ROW_DATA: [len(outputs[0].values) for _, outputs in blocks]}
    ).items():
        parts = []
        for (index, outputs), count in zip(blocks, counts):
            columns = named_apart([Column(it.name, it.values) for it in of_role(outputs, role)], ["BlockId"])
            parts.append(Rows(count, [*columns, Column("BlockId", np.full(count, index, "i4"))]))
        whole += [Output(0, 0, role, column.name, column.values) for column in joined(parts)]
    return whole
