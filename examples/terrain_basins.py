"""Finds the ridges and basins of a terrain mesh: ./run pvpython examples/terrain_basins.py [PICTURE]."""

import sys
from pathlib import Path

import numpy as np
from drawing import BLUE, INK, look_across, new_view, save_row, show_balls, show_regions
from fields import as_source, waves
from paraview import simple
from paraview.servermanager import Proxy


def terrain() -> Proxy:
    """A rough landscape, as triangles that are larger where it is flatter."""
    heights = 9 * waves((257, 257), 70, seed=5) + 0.35 * waves((257, 257), 10, seed=6)
    surface = simple.ExtractSurface(
        Input=simple.WarpByScalar(Input=as_source(np.asarray(heights), "height"), Normal=[0, 0, 1])
    )
    return simple.Decimate(Input=simple.Triangulate(Input=surface), TargetReduction=0.5, PreserveTopology=True)


def main(picture: Path) -> tuple[Proxy, Proxy]:
    mesh = terrain()
    basins = simple.PersistenceWatershed(
        Input=mesh, ScalarField=["POINTS", "height"], Objects="Valleys", Threshold=0.06
    )
    ridges = simple.RidgeSkeleton(Input=mesh, ScalarField=["POINTS", "height"], Threshold=0.06)

    before, after = new_view("A terrain mesh"), new_view("Its basins, their lowest points, and ridges")
    colours = simple.GetColorTransferFunction(
        "height", RGBPoints=[-20, 0.3, 0.5, 0.3, 0, 0.85, 0.8, 0.55, 22, 0.6, 0.4, 0.3]
    )
    simple.Show(mesh, before, ColorArrayName=("POINTS", "height"), LookupTable=colours)
    show_regions(basins, after, "RegionId", Ambient=0.25, Diffuse=0.8)
    simple.Show(simple.Tube(Input=ridges, Radius=0.9), after, ColorArrayName=[None, ""], DiffuseColor=INK)
    show_balls(simple.OutputPort(basins, 1), after, 2.6, BLUE)
    for view in (before, after):
        look_across(view, mesh, [0.3, -1.35, 2.2])
    save_row([before, after], picture)
    return basins, ridges


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "terrain-basins.png"))
