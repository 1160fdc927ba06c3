"""Generated scalar fields and particles, as ParaView sources."""

import numpy as np
from numpy.typing import NDArray
from paraview import simple
from paraview.servermanager import Proxy
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkImageData, vtkTable


def waves(shape: tuple[int, ...], wavelength: float, seed: int) -> NDArray[np.float32]:
    """Random hills and hollows about `wavelength` samples apart, with a standard deviation of 1."""
    spectrum = np.fft.fftn(np.random.default_rng(seed).normal(size=shape))
    frequency = np.sqrt(sum(axis**2 for axis in np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij")))
    values = np.fft.ifftn(spectrum * np.exp(-((frequency * wavelength) ** 4))).real
    return np.asarray(values / values.std(), dtype=np.float32)


def as_source(values: NDArray[np.float32], name: str) -> Proxy:
    """An image whose x is the last axis of `values`."""
    image = vtkImageData()
    image.SetDimensions(*(*values.shape[::-1], 1)[:3])
    array = numpy_to_vtk(values.ravel(), deep=True)
    array.SetName(name)
    image.GetPointData().SetScalars(array)
    return producer_of(image)


def as_table(frames: list[NDArray[np.float64]]) -> Proxy:
    """The columns x, y and frame."""
    table, (x, y) = vtkTable(), np.vstack(frames).T
    numbers = np.repeat(np.arange(len(frames)), [len(points) for points in frames])
    for name, values in {"x": x, "y": y, "frame": numbers}.items():
        column = numpy_to_vtk(values, deep=True)
        column.SetName(name)
        table.AddColumn(column)
    return producer_of(table)


def producer_of(data: vtkDataObject) -> Proxy:
    source = simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(data)
    source.UpdatePipeline()
    return source
