"""VTK's arrays of any type as NumPy's and back, and tables of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.util.numpy_support import get_vtk_array_type, vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_BIT, VTK_STRING, VTK_UNSIGNED_CHAR, VTK_VARIANT, vtkAbstractArray, vtkVariant

from .._engine import Values
from ._lending import lend


def name_of(array: Any) -> str:
    name = array.GetName() or ""
    return name.decode(errors="replace") if isinstance(name, bytes) else str(name)


def arrays_in(attributes: Any) -> list[Any]:
    return [attributes.GetAbstractArray(n) for n in range(attributes.GetNumberOfArrays())]


def values_of(array: Any) -> Values:
    """A view where that is possible. Several components are a second axis."""
    if not array.IsNumeric():
        values = np.empty(array.GetNumberOfValues(), object)
        values[:] = [array.GetValue(n) for n in range(len(values))]
        return values if array.GetNumberOfComponents() == 1 else values.reshape(-1, array.GetNumberOfComponents())
    if array.GetDataType() == VTK_BIT or not array.HasStandardMemoryLayout():
        plain = vtkAbstractArray.CreateArray(
            VTK_UNSIGNED_CHAR if array.GetDataType() == VTK_BIT else array.GetDataType()
        )
        plain.DeepCopy(array)
        array = plain
    return np.asarray(vtk_to_numpy(array))


def filled(array: Any, values: Values) -> Any:
    """`array` must be new."""
    array.SetNumberOfComponents(values.shape[1] if values.ndim > 1 else 1)
    if lend(array, values):
        return array
    if not array.SetNumberOfValues(values.size):
        raise MemoryError
    if array.IsNumeric() and array.GetDataType() != VTK_BIT:
        values_of(array)[...] = values
    else:
        for n, value in enumerate(values.ravel().tolist()):
            array.SetValue(n, value)
    return array


class Column(NamedTuple):
    name: str
    values: Values
    # The array that it came from, for its type and the names of its components.
    model: Any = None

    @classmethod
    def of(cls, array: Any) -> Column:
        model = vtkAbstractArray.CreateArray(array.GetDataType())
        model.CopyComponentNames(array)
        return cls(name_of(array), values_of(array), model)

    def at(self, rows: Values) -> Column:
        return self._replace(values=self.values.take(rows, axis=0))

    def vtk_type(self) -> int:
        if self.model is not None:
            return int(self.model.GetDataType())
        return int(VTK_STRING if self.values.dtype == object else get_vtk_array_type(self.values.dtype))

    def to_vtk(self) -> Any:
        array = filled(vtkAbstractArray.CreateArray(self.vtk_type()), self.values)
        array.SetName(self.name)
        if self.model is not None:
            array.CopyComponentNames(self.model)
        return array


class Rows(NamedTuple):
    size: int
    columns: list[Column]


def joined(parts: Sequence[Rows]) -> list[Column]:
    """One part after another, with columns matched by name. Where a part lacks one, it holds NaN, 0 or empty text."""
    if len(parts) == 1:
        return parts[0].columns
    # Numbers of different types join as doubles. Other arrays that share no more than a name stay apart.
    stretches: dict[object, list[tuple[int, Column]]] = {}
    size = 0
    for part in parts:
        for column in part.columns:
            kind = (column.name, column.values.shape[1:], column.values.dtype == object and column.vtk_type())
            stretches.setdefault(kind, []).append((size, column))
        size += part.size
    whole = []
    for some in stretches.values():
        first = some[0][1]
        is_mixed = any(column.values.dtype != first.values.dtype for _, column in some)
        dtype = np.dtype(float) if is_mixed else first.values.dtype
        blank = {"f": np.nan, "O": vtkVariant() if first.vtk_type() == VTK_VARIANT else ""}.get(dtype.kind, 0)
        values = np.full((size, *first.values.shape[1:]), blank, dtype)
        for start, column in some:
            values[start : start + len(column.values)] = column.values
        whole.append(Column(first.name, values, None if is_mixed else first.model))
    return whole


def named_apart(columns: Sequence[Column], taken: Iterable[str]) -> list[Column]:
    """A column whose name is `taken`, or has come before, gets "_Input" and if need be a number added."""
    used, given, apart = {"", *taken}, {column.name for column in columns}, []
    for column in columns:
        name, number = column.name, 1
        while name in used or (name != column.name and name in given):
            name, number = f"{column.name}_Input{number if number > 1 else ''}", number + 1
        used.add(name)
        apart.append(column._replace(name=name))
    return apart
