"""Times Persistence Simplify on ever more blocks of 8^3 points: ./run pvpython benches/blocks.py."""

import time

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet

for count in (10, 100, 1000, 10000):
    blocks, source = vtkMultiBlockDataSet(), simple.TrivialProducer()
    for number, values in enumerate(np.random.default_rng(0).random((count, 512))):
        image, array = vtkImageData(), numpy_to_vtk(values, deep=True)
        image.SetDimensions(8, 8, 8)
        array.SetName("f")
        image.GetPointData().SetScalars(array)
        blocks.SetBlock(number, image)
    source.GetClientSideObject().SetOutput(blocks)
    source.UpdatePipeline()
    algorithm, start = simple.PersistenceSimplify(Input=source).GetClientSideObject(), time.perf_counter()
    algorithm.Update()
    print(f"{count} blocks: {time.perf_counter() - start:.2f} s")
