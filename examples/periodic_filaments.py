"""Traces filaments in a periodic box: ./run pvpython examples/periodic_filaments.py [PICTURE]."""

import sys
from pathlib import Path

from drawing import INK, RED, TEAL, change, look_across, new_view, save_row, show_balls, show_regions, with_value
from fields import as_source, waves
from paraview import simple
from paraview.servermanager import Proxy

SIZE = 64


def main(picture: Path) -> Proxy:
    shape = (SIZE, SIZE, SIZE)
    box = as_source(waves(shape, 24, seed=2) + 0.03 * waves(shape, 6, seed=3), "density")
    # Filaments rise from 2-saddles to maxima, and the walls of the 1-saddles part the voids.
    web = simple.PersistenceSimplify(Input=box, Periodic=[1, 1, 1], Threshold=0.04, RefineGeometry=True)
    change(web, Descending1Separatrices=False, SaddleConnectors=False, Ascending2Separatrices=True)

    filaments, walls = new_view("Filaments, cut where they leave the box"), new_view("The walls between voids")
    tubes = simple.Tube(Input=simple.OutputPort(web, 1), Radius=0.55, NumberofSides=12)
    simple.Show(tubes, filaments, ColorArrayName=[None, ""], DiffuseColor=TEAL)
    show_balls(with_value(web, "CellDimension", 3), filaments, 1.8, RED)
    show_regions(simple.OutputPort(web, 2), walls, "SeparatrixId", on="CELLS", Ambient=0.2)
    for view in (filaments, walls):
        simple.Show(box, view, Representation="Outline", AmbientColor=INK, DiffuseColor=INK)
        look_across(view, box, [3.1, 1.5, 1.2])
    save_row([filaments, walls], picture)
    return web


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "periodic-filaments.png"))
