"""Times Persistence Simplify after the complex, on many blocks of 4 x 4 points: ./run pvpython benches/blocks.py."""

import time

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet

for count in (100, 1000, 10000):
    blocks, source = vtkMultiBlockDataSet(), simple.TrivialProducer()
    for number, values in enumerate(np.random.default_rng(0).random((count, 16))):
        image, array = vtkImageData(), numpy_to_vtk(values, deep=True)
        image.SetDimensions(4, 4, 1)
        array.SetName("f")
        image.GetPointData().SetScalars(array)
        blocks.SetBlock(number, image)
    source.GetClientSideObject().SetOutput(blocks)
    complexes = simple.GPUMorseSmaleComplex(Input=source)
    complexes.UpdatePipeline()
    algorithm, start = simple.PersistenceSimplify(Input=complexes).GetClientSideObject(), time.perf_counter()
    algorithm.Update()
    print(f"{count} blocks: {time.perf_counter() - start:.2f} s")
