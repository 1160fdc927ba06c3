"""Finds the filaments and the voids of a periodic box: ./run pvpython examples/periodic_filaments.py [PICTURE]."""

import sys
from pathlib import Path

from drawing import INK, RED, TEAL, look_across, new_view, save_row, show_balls, show_regions, with_value
from fields import as_source, waves
from paraview import simple
from paraview.servermanager import Proxy

SIZE = 64


def main(picture: Path) -> Proxy:
    shape = (SIZE, SIZE, SIZE)
    box = as_source(waves(shape, 18, seed=2) + 0.03 * waves(shape, 6, seed=3), "density")
    web = simple.RidgeSkeleton(Input=box, Periodic=[1, 1, 1], Threshold=0.04, Background=0)
    voids = simple.PersistenceWatershed(Input=box, Objects="Valleys", Periodic=[1, 1, 1], Threshold=0.04)

    filaments, regions = new_view("Filaments, which go on past the sides of the box"), new_view("The voids")
    tubes = simple.Tube(Input=web, Radius=0.55, NumberofSides=12)
    simple.Show(tubes, filaments, ColorArrayName=[None, ""], DiffuseColor=TEAL)
    show_balls(with_value(simple.OutputPort(web, 1), "IsExtremum", 1), filaments, 1.8, RED)
    show_regions(voids, regions, "RegionId", Representation="Surface", Ambient=0.35)
    for view in (filaments, regions):
        simple.Show(box, view, Representation="Outline", AmbientColor=INK, DiffuseColor=INK)
        look_across(view, box, [3.5, 1.7, 1.35])
    save_row([filaments, regions], picture)
    return web


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "periodic-filaments.png"))
