"""Draws the bonds of a molecule-like density as tubes: ./run pvpython examples/molecule_bonds.py [PICTURE]."""

import sys
from pathlib import Path

import numpy as np
from drawing import RED, look_across, new_view, save_row, show_balls
from fields import as_source
from numpy.typing import NDArray
from paraview import simple
from paraview.servermanager import Proxy

SHAPE = (48, 112, 112)


def atoms() -> NDArray[np.float64]:
    """A puckered ring of six heavy atoms, and then a light one on each."""
    turns, pucker = np.arange(6) * np.pi / 3 + 0.2, (-1.0) ** np.arange(6)
    rings = [
        np.transpose([reach * np.cos(turns), reach * np.sin(turns), lift * pucker])
        for reach, lift in [(22, 3), (40, 7)]
    ]
    return np.asarray(np.vstack(rings) + np.array(SHAPE[::-1]) / 2)


def density() -> NDArray[np.float32]:
    points = np.moveaxis(np.indices(SHAPE)[::-1], 0, -1)
    clouds = [
        (1 if n < 6 else 0.55) * np.exp(-np.linalg.norm(points - atom, axis=-1) / 6) for n, atom in enumerate(atoms())
    ]
    return np.asarray(np.sum(clouds, axis=0), dtype=np.float32)


def main(picture: Path) -> Proxy:
    volume = as_source(density(), "density")
    molecule = simple.RidgeSkeleton(Input=volume)
    bonds = simple.Tube(Input=molecule, Radius=1.3, NumberofSides=20)

    cloud, skeleton = new_view("The density"), new_view("Its atoms and bonds")
    shells = simple.Contour(Input=volume, ContourBy=["POINTS", "density"], Isosurfaces=[0.15, 0.4])
    simple.Show(shells, cloud, ColorArrayName=[None, ""], DiffuseColor=[0.35, 0.55, 0.9], Opacity=0.45)
    simple.Show(bonds, skeleton, ColorArrayName=[None, ""], DiffuseColor=[0.75, 0.77, 0.8])
    show_balls(simple.OutputPort(molecule, 1), skeleton, 4.5, RED)
    for view in (cloud, skeleton):
        look_across(view, volume, [0.3, -1.1, 1.6])
    save_row([cloud, skeleton], picture)
    return molecule


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "molecule-bonds.png"))
