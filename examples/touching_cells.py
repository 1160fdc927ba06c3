"""Segments touching cells in a 2D image: ./run pvpython examples/touching_cells.py [PICTURE]."""

import sys
from pathlib import Path

import numpy as np
from drawing import look_down, new_view, save_row, show_regions
from fields import as_source, waves
from numpy.typing import NDArray
from paraview import simple
from paraview.servermanager import Proxy

SIZE, RADIUS = 400, 21


def centres() -> NDArray[np.float64]:
    """Cells that touch, some of them cut by the border."""
    found: list[NDArray[np.float64]] = []
    for centre in np.random.default_rng(1).uniform(-4, SIZE + 3, (220, 2)):
        if all(np.linalg.norm(centre - other) > 1.55 * RADIUS for other in found):
            found.append(centre)
    return np.array(found)


def micrograph() -> NDArray[np.float32]:
    y, x = np.indices((SIZE, SIZE))
    domes = [np.clip(1 - ((x - at[0]) ** 2 + (y - at[1]) ** 2) / RADIUS**2, 0, 1) for at in centres()]
    return np.asarray(np.max(domes, axis=0) + 0.025 * waves((SIZE, SIZE), 5, seed=2), dtype=np.float32)


def main(picture: Path) -> Proxy:
    image = as_source(micrograph(), "brightness")
    cells = simple.PersistenceWatershed(Input=image, Threshold=0.2, Background=0.12)

    before, after = new_view("The image"), new_view("Its cells")
    greys = simple.GetColorTransferFunction("brightness", RGBPoints=[0, 0, 0, 0, 1, 1, 1, 1], ColorSpace="RGB")
    simple.Show(image, before, ColorArrayName=("POINTS", "brightness"), LookupTable=greys)
    show_regions(cells, after, "RegionId", Ambient=1, Diffuse=0)
    for view in (before, after):
        look_down(view, image)
    save_row([before, after], picture)
    return cells


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "touching-cells.png"))
