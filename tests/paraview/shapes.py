"""Meshes to test on, their geometry as NumPy arrays, and GUDHI's diagrams."""

import gudhi
import numpy as np
from helpers import add_array, columns, made, output
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid


def points_of(data):
    return vtk_to_numpy(data.GetPoints().GetData())


def lines_of(data):
    offsets, ids = vtk_to_numpy(data.GetLines().GetOffsetsArray()), vtk_to_numpy(data.GetLines().GetConnectivityArray())
    return np.split(points_of(data)[ids], offsets[1:-1])


def triangles_of(data):
    return vtk_to_numpy(data.GetPolys().GetConnectivityArray()).reshape(-1, 3).tolist()


def cells_of(data):
    cells, ids = [], vtkIdList()
    for cell in range(data.GetNumberOfCells()):
        data.GetCellPoints(cell, ids)
        cells.append([ids.GetId(n) for n in range(ids.GetNumberOfIds())])
    return cells


def mesh_of(points, cells):
    """`cells` are pairs of a VTK type and point ids."""
    mesh = vtkUnstructuredGrid()
    mesh.SetPoints(made(vtkPoints, data=numpy_to_vtk(np.array(points, dtype=float), deep=True)))
    for kind, ids in cells:
        mesh.InsertNextCell(kind, len(ids), ids)
    return mesh


def with_values(data, values=None):
    """A copy of a data set or a source's output, whose only array is f: `values`, or noise."""
    data = output(data) if hasattr(data, "SMProxy") else data
    copy = data.NewInstance()
    copy.CopyStructure(data)
    values = np.random.default_rng(0).normal(size=copy.GetNumberOfPoints()) if values is None else values
    add_array(copy.GetPointData(), "f", values)
    copy.GetPointData().SetActiveScalars("f")
    return copy


def sorted_diagram(pairs):
    """(dimension, birth, persistence), with an infinite persistence for an essential class."""
    return sorted((dimension, birth, death - birth) for dimension, (birth, death) in pairs if birth < np.inf)


def simplicial_diagram(simplices, values):
    """A NaN takes its point out, with all that it is in."""
    tree = gudhi.SimplexTree()
    for simplex in simplices:
        tree.insert(simplex)
    levels = np.where(np.isnan(values), np.inf, values).astype(float)
    for simplex, _ in tree.get_simplices():
        tree.assign_filtration(simplex, levels[simplex].max())
    tree.prune_above_filtration(levels[levels < np.inf].max())
    return sorted_diagram(tree.persistence(homology_coeff_field=2, persistence_dim_max=True))


def cubical_diagram(values, periodic=(0, 0, 0)):
    """The last axis of `values` is x. A NaN never enters the filtration."""
    levels = np.where(np.isnan(values), np.inf, values).astype(float)
    flags = [bool(flag) for flag, size in zip(periodic[::-1], values.shape, strict=True) if size > 1]
    cubes = gudhi.PeriodicCubicalComplex(vertices=np.squeeze(levels), periodic_dimensions=flags)
    return sorted_diagram(cubes.persistence(homology_coeff_field=2))


def diagram_of(proxy):
    lines = columns(output(proxy, 5).GetCellData())
    persistence = np.where(lines["IsFinite"], lines["Persistence"], np.inf)
    return sorted(zip(lines["PairType"], lines["Birth"], persistence, strict=True))


def betti_numbers(diagram):
    return np.bincount([dimension for dimension, _, life in diagram if life == np.inf], minlength=4).tolist()
