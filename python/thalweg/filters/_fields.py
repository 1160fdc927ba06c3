"""One data set with its chosen array, as the library takes it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .. import _engine, _library
from .._engine import Values
from .._library import ThalwegError
from . import _grids
from ._columns import arrays_in, name_of, values_of
from ._meshes import mesh_of

NO_COMPONENT, MAGNITUDE = -2, -1


class Choice(NamedTuple):
    """Without a name the attribute is taken; or failing that, the only array with one component."""

    name: str
    attribute: int
    wants_cells: bool
    component: int

    def find(self, data: Any) -> tuple[Any, bool]:
        """The array or None, and whether it is on cells."""
        array = None if self.wants_cells else self._among(data.GetPointData())
        return (array, False) if array is not None else (self._among(data.GetCellData()), True)

    def _among(self, arrays: Any) -> Any:
        if self.name:
            return arrays.GetAbstractArray(self.name)
        if (active := arrays.GetAbstractAttribute(self.attribute)) is not None:
            return active
        plain = [it for it in arrays_in(arrays) if it.IsNumeric() and it.GetNumberOfComponents() == 1]
        plain = [array for array in plain if name_of(array) != arrays.GhostArrayName()]
        return plain[0] if len(plain) == 1 else None

    def missing_in(self, data: Any) -> str:
        points, cells = (
            ", ".join(f'"{name_of(it)}"' for it in arrays_in(arrays))
            for arrays in (data.GetPointData(), data.GetCellData())
        )
        lack = f'the input has no {"cell" if self.wants_cells else "point"} array "{self.name}"'
        lack = lack if self.name else "no scalar field is chosen, and no Vector Field"
        return f"{lack}; its point arrays are: {points or 'none'}" + (
            f"; its cell arrays are: {cells}" if cells else ""
        )


def _magnitude(vectors: Values) -> Values:
    parts = vectors.astype(float).T
    with np.errstate(all="ignore"):
        squares = np.asarray(sum(part * part for part in parts))
        lengths: Values = np.sqrt(squares)
        # Squares overflow and underflow long before lengths do.
        extreme = (squares < np.finfo(float).tiny) | np.isinf(squares)
        lengths[extreme] = np.hypot.reduce(parts[:, extreme], axis=0)
    return lengths


def _scalars(array: Any, component: int) -> tuple[str, Values]:
    name, count = name_of(array), array.GetNumberOfComponents()
    if not array.IsNumeric():
        raise ThalwegError(f'array "{name}" does not hold numbers')
    if count == 1:
        return name, values_of(array)
    if component == MAGNITUDE:
        return f"{name}_Magnitude", _magnitude(values_of(array))
    if not 0 <= component < count:
        raise ThalwegError(
            f'array "{name}" has {count} components, and a scalar field has one; set Component to one of them or '
            "to Magnitude"
        )
    return f"{name}_{'XYZ'[component] if count <= 3 else component}", values_of(array)[:, component]


def field_of(data: Any, array: Any, is_on_cells: bool, component: int) -> _library.Field:
    (name, values), points = _scalars(array, component), data.GetNumberOfPoints()
    is_grid, hidden = _grids.is_grid(data), _grids.flagged(data, False, _grids.HIDDEN_POINT)
    if is_on_cells and not is_grid:
        raise ThalwegError(f'array "{name_of(array)}" is on the cells of a mesh; apply Cell Data to Point Data first')
    if is_grid and (size := int(np.prod(_grids.dims_of(data)))) != points:
        raise ThalwegError(f"the grid has {points} points, but its size calls for {size}")

    # Holes in a grid are at vertices, so one that hides a cell between visible points has to be taken as a mesh.
    cut_out, at_holes = _grids.flagged(data, True, _grids.HIDDEN_CELL), None
    if is_grid and hidden is not None and (is_on_cells or cut_out is not None):
        at_holes = np.any(_grids.corners_of(data, hidden), axis=0)
    if is_on_cells:
        hidden = at_holes if cut_out is None else cut_out if at_holes is None else cut_out | at_holes
    elif not is_grid or (cut_out is not None and (at_holes is None or (cut_out & ~at_holes).any())):
        coordinates = _grids.points_of(data)
        return _engine.field(
            name, values, [points, 1, 1], hidden=hidden, coordinates=coordinates, **mesh_of(data, coordinates)
        )

    if data.IsA("vtkImageData"):
        places = _grids.placement_of(data, is_on_cells)
    elif is_on_cells:
        corners = _grids.corners_of(data, _grids.points_of(data))
        places = {"coordinates": sum(corner / len(corners) for corner in corners)}
    else:
        places = {"coordinates": _grids.points_of(data)}
    dims, layers = _grids.dims_of(data, is_on_cells), _grids.ghost_layers(data, is_on_cells)
    return _engine.field(name, values, dims, hidden=hidden, start=data.GetExtent()[::2], ghost_layers=layers, **places)
