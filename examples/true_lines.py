"""Draws separatrices over the true ones: ./run pvpython examples/true_lines.py [PICTURE]."""

import sys
from pathlib import Path

import numpy as np
from drawing import BEHIND, change, look_down, new_view, save_row, show_skeleton
from fields import as_source, producer_of
from flow_cases import THRESHOLD, Floats, Waves
from paraview import simple
from paraview.servermanager import Proxy
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkPolyData

SIZE, LAND = 96, Waves(2, seed=6)
CHOICES: dict[str, dict[str, object]] = {
    "Lower Star": {"Gradient": "Lower Star"},
    "Steered": {},
    "Steered and refined": {"RefineGeometry": True},
}


def true_points(topology: Proxy) -> Floats:
    """Close together along every true separatrix, in steps of the grid."""
    topology.UpdatePipeline()
    points = topology.GetClientSideObject().GetOutput(0)
    is_saddle = vtk_to_numpy(points.GetPointData().GetArray("CellDimension")) == 1
    saddles = vtk_to_numpy(points.GetPoints().GetData())[is_saddle, :2] / SIZE
    sides = [side for sign in (-1, 1) for side in LAND.separatrices(saddles, np.full((len(saddles), 1), sign))]
    return np.asarray((SIZE * np.concatenate(sides).reshape(-1, 2) + 0.5) % SIZE - 0.5)


def as_cloud(places: Floats) -> Proxy:
    cloud, points = vtkPolyData(), vtkPoints()
    points.SetData(numpy_to_vtk(np.pad(places, [(0, 0), (0, 1)]), deep=True))
    cloud.SetPoints(points)
    return producer_of(cloud)


def main(picture: Path) -> list[Proxy]:
    field = as_source(LAND.values(LAND.grid((SIZE, SIZE))).astype(np.float32), "height")
    filters = [simple.PersistenceSimplify(Input=field, Periodic=[1, 1, 0], Threshold=THRESHOLD) for _ in CHOICES]
    truth, views = as_cloud(true_points(filters[1])), []
    for topology, (title, properties) in zip(filters, CHOICES.items(), strict=True):
        change(topology, **properties)
        views.append(new_view(title))
        band = {"Representation": "Point Gaussian", "GaussianRadius": 0.7, "ShaderPreset": "Plain circle"}
        simple.Show(truth, views[-1], AmbientColor=[0.8] * 3, DiffuseColor=[0.8] * 3, **band, **BEHIND)
        show_skeleton(topology, views[-1], radius=0.9, is_flat=True)
        look_down(views[-1], field)
    save_row(views, picture)
    return filters


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "true-lines.png"))
