"""Describes VTK's data objects to the library, as they are. It decides what to make of them."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import get_numpy_array_type, vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_BIT, VTK_UNSIGNED_CHAR, vtkAbstractArray, vtkIdList, vtkPoints, vtkVersion
from vtkmodules.vtkCommonDataModel import VTK_3D_EXTENT, vtkDataObject, vtkGenericCell, vtkPolygon
from vtkmodules.vtkFiltersCore import vtkAppendFilter

from .._header import Column
from .._inputs import DataSets, LazyColumn, packed, struct, texts_of
from .._results import Values
from ._room import need_room

# As thalweg.h lists them.
BASE_CLASSES = ["vtkPartitionedDataSet", "vtkDataObjectTree", "vtkCompositeDataSet", "vtkImageData"]
BASE_CLASSES += ["vtkRectilinearGrid", "vtkStructuredGrid", "vtkPointSet", "vtkTable", "vtkDataObject"]
PLACES = {"PointData": vtkDataObject.POINT, "CellData": vtkDataObject.CELL, "RowData": vtkDataObject.ROW}
# The most general type in each of a vtkPolyData's lists, as in vtkCellType.h.
POLY_DATA_CELLS = {"GetVerts": 2, "GetLines": 4, "GetPolys": 7, "GetStrips": 6}
# What VTK takes to list a point or a cell of another kind of data set: a hexahedron has ten numbers, in two copies.
LISTING_BYTES = 2 * 10 * 8
# What it takes for each cell of a vtkPolyData, once one is asked for by its number.
CELL_MAP_BYTES = 8
VTK_VERSION = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion())


def nodes_of(data: Any) -> Iterator[tuple[Any, int]]:
    """An object and all below it, by flat index. Each comes with its number of children. Gaps are None."""
    children = []
    if data is not None and data.IsA("vtkCompositeDataSet"):
        at = data.NewIterator()
        if at.IsA("vtkDataObjectTreeIterator"):
            at.VisitOnlyLeavesOff()
            at.TraverseSubTreeOff()
            at.SkipEmptyNodesOff()
        at.InitTraversal()
        while not at.IsDoneWithTraversal():
            children.append(at.GetCurrentDataObject())
            at.GoToNextItem()
    yield data, len(children)
    for child in children:
        yield from nodes_of(child)


def copy_shallowly(source: Any, target: Any) -> None:
    """VTK copies the cells of an explicit structured grid all the same."""
    grids = [node for node, _ in nodes_of(source) if node is not None and node.IsA("vtkExplicitStructuredGrid")]
    need_room(LISTING_BYTES * sum(grid.GetNumberOfCells() for grid in grids))
    target.ShallowCopy(source)


def _plain_type(array: Any) -> int:
    """Bits go as bytes."""
    return int(VTK_UNSIGNED_CHAR if array.GetDataType() == VTK_BIT else array.GetDataType())


def values_of(array: Any) -> Values:
    """A view where that is possible."""
    if not array.IsNumeric():
        # A variant's number keeps all of its digits.
        values = map(array.GetValue, range(array.GetNumberOfValues()))
        return packed(it if isinstance(it, (str, bytes)) else it.ToString(0, 17) for it in values)
    if array.GetDataType() == VTK_BIT or not array.HasStandardMemoryLayout():
        array, original = vtkAbstractArray.CreateArray(_plain_type(array)), array
        need_room(original.GetNumberOfValues() * array.GetDataTypeSize())
        array.DeepCopy(original)
    return np.asarray(vtk_to_numpy(array))


def _columns_of(data: Any, attribute: int) -> Iterator[LazyColumn]:
    for place, association in PLACES.items():
        arrays = data.GetAttributes(association)
        for array in map(arrays.GetAbstractArray, range(arrays.GetNumberOfArrays())) if arrays is not None else ():
            components = array.GetNumberOfComponents()
            column = struct(
                Column,
                place=place,
                name=array.GetName(),
                type=np.dtype(get_numpy_array_type(_plain_type(array))).name if array.IsNumeric() else "String",
                components=components,
                tuples=array.GetNumberOfTuples(),
                vtk_type=array.GetDataType(),
                component_names=texts_of([*map(array.GetComponentName, range(components))])
                if array.HasAComponentName()
                else None,
                is_scalars=array is arrays.GetAbstractAttribute(attribute),
                is_global_ids=array is arrays.GetGlobalIds(),
            )
            yield column, functools.partial(values_of, array)


def _listing(data: Any) -> Any:
    """The same cells in a data set that lists them, in the order of their numbers."""
    if data.IsA("vtkUnstructuredGrid"):
        return data
    bare, append = data.NewInstance(), vtkAppendFilter()
    if data.IsA("vtkPolyData"):
        bare.CopyStructure(data)
        bare.DeleteCells()
        return bare
    need_room(LISTING_BYTES * (data.GetNumberOfPoints() + data.GetNumberOfCells()))
    bare.CopyStructure(data)
    append.SetInputData(bare)
    append.Update()
    return append.GetOutput()


def _cells_of(mesh: Any) -> dict[str, Any]:
    if mesh.IsA("vtkPolyData"):
        lists = [getattr(mesh, getter)() for getter in POLY_DATA_CELLS]
        types = np.repeat(np.array([*POLY_DATA_CELLS.values()], "u1"), [cells.GetNumberOfCells() for cells in lists])
    else:
        lists, types = (
            [mesh.GetCells()],
            values_of(mesh.GetCellTypes() if VTK_VERSION >= (9, 6) else mesh.GetCellTypesArray()),
        )
    sizes = np.concatenate([[0], *(np.diff(values_of(cells.GetOffsetsArray())) for cells in lists)], dtype="i8")
    corners = np.concatenate([values_of(cells.GetConnectivityArray()) for cells in lists], dtype="i8")
    return {
        "cell_count": len(types),
        "cell_types": types,
        "offsets": sizes.cumsum(),
        "connectivity": corners,
        "connectivity_count": len(corners),
    }


def _placement_of(data: Any) -> dict[str, Any]:
    if data.IsA("vtkImageData"):
        direction = [data.GetDirectionMatrix().GetElement(*at) for at in np.ndindex(3, 3)]
        return {"origin": data.GetOrigin(), "spacing": data.GetSpacing(), "direction": direction}
    if data.IsA("vtkRectilinearGrid"):
        axes = data.GetXCoordinates(), data.GetYCoordinates(), data.GetZCoordinates()
        coordinates = np.concatenate([[], *(values_of(axis) for axis in axes if axis is not None)], dtype="f8")
    elif data.IsA("vtkPointSet") and data.GetPoints() is not None:
        coordinates = values_of(data.GetPoints().GetData()).astype("f8", copy=False)
    else:
        return {}
    return {"coordinates": coordinates, "coordinate_count": coordinates.size}


class VtkDataSets(DataSets):
    def __init__(self, data: Any, has_cells: bool, attribute: int) -> None:
        """`attribute` says which arrays count as the active scalars."""
        super().__init__()
        self.root = data
        self._meshes: dict[int, Any] = {}
        self._cell = vtkGenericCell()
        for number, (node, children) in enumerate(nodes_of(data)):
            if node is None:
                self.add()
                continue
            members = {"base_class": next(filter(node.IsA, BASE_CLASSES)), "class_name": node.GetClassName()}
            if node.IsA("vtkCompositeDataSet"):
                self.add(children=children, **members)
                continue
            if node.GetExtentType() == VTK_3D_EXTENT and not node.IsA("vtkExplicitStructuredGrid"):
                members["extent"] = node.GetExtent()
            elif has_cells and node.IsA("vtkPointSet") and node.GetPoints() is not None and node.GetNumberOfCells() > 0:
                members |= _cells_of(self._meshes.setdefault(number, _listing(node)))
            size = node.GetNumberOfElements(vtkDataObject.ROW if node.IsA("vtkTable") else vtkDataObject.POINT)
            self.add(list(_columns_of(node, attribute)), size=size, **members, **_placement_of(node))

    def cut(self, data_set: int, cell: int) -> tuple[Values, int]:
        mesh, whole, ids = self._meshes[data_set], self._cell, vtkIdList()
        if mesh.IsA("vtkPolyData") and mesh.NeedToBuildCells():
            need_room(CELL_MAP_BYTES * mesh.GetNumberOfCells())
        mesh.GetCell(cell, whole)
        is_convex = whole.IsLinear() and whole.GetNumberOfPoints() == 4 and vtkPolygon.IsConvex(whole.GetPoints())
        count = 0 if is_convex or not whole.Triangulate(0, ids, vtkPoints()) else ids.GetNumberOfIds()
        self._kept["cut"] = np.array([ids.GetId(n) for n in range(count)], "i8")
        return self._kept["cut"], count
