"""Runs the filters on generated data and draws the results: ./run demo [FOLDER]."""

import sys
from pathlib import Path

import numpy as np
from drawing import draw_map, draw_volume, save_row
from fields import as_source, waves
from paraview import servermanager, simple
from paraview.servermanager import Proxy
from vtkmodules.util.numpy_support import vtk_to_numpy


def report(name: str, topology: Proxy) -> None:
    indices = vtk_to_numpy(servermanager.Fetch(topology).GetPointData().GetArray("CellDimension"))
    topology.UpdatePropertyInformation()
    print(f"{name}: critical points by index {np.bincount(indices).tolist()}. {topology.GetPropertyValue('Status')}")


def morse_smale(folder: Path) -> None:
    terrain = simple.GPUMorseSmaleComplex(Input=as_source(waves((512, 512), 110, seed=3), "height"))
    report("terrain, 512 x 512", terrain)
    crystal = -np.cos(np.indices((128, 128, 128)) / 9.2 - 0.6).sum(axis=0) + 0.2 * waves((128, 128, 128), 60, seed=1)
    volume = simple.GPUMorseSmaleComplex(Input=as_source(crystal.astype(np.float32), "density"))
    report("volume, 128 x 128 x 128", volume)
    views = [
        draw_map(terrain, "height", "Ridges and valleys of a terrain", radius=5),
        draw_volume(volume, "The complex of a volume", radius=2),
    ]
    save_row(views, folder / "morse-smale.png")


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "thalweg-demo")
    folder.mkdir(parents=True, exist_ok=True)
    simple._DisableFirstRenderCameraReset()
    morse_smale(folder)


if __name__ == "__main__":
    main()
