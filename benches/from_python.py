"""Times the wheel on a 256^3 volume of bytes: python from_python.py FILE.raw.gz. With VTK, it times the filters too."""

import gzip
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import thalweg


def report(name: str, job: Callable[[], object]) -> None:
    seconds = []
    for _ in range(10):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    print(f"{name}: {1000 * statistics.median(seconds[1:]):.0f} ms")


volume = np.frombuffer(gzip.decompress(Path(sys.argv[1]).read_bytes()), "u1").reshape(256, 256, 256)
few = {"separatrices": False, "morse_smale_complex_segmentation": False}
full = thalweg.morse_smale(volume)
print(full.status)
report("NumPy, labels", lambda: thalweg.morse_smale(volume, **few))  # type: ignore[arg-type]
report("NumPy, all outputs", lambda: thalweg.morse_smale(volume))
report("NumPy, a new threshold, all outputs", lambda: full.simplify(0.045))

if importlib.util.find_spec("vtkmodules"):
    from thalweg.filters import GPUMorseSmaleComplex, PersistenceSimplify
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonDataModel import vtkImageData

    image, first, second = vtkImageData(), GPUMorseSmaleComplex(), PersistenceSimplify(Threshold=0.045)
    image.SetDimensions(volume.shape)
    image.GetPointData().SetScalars(numpy_to_vtk(volume.ravel()))
    first.SetInputData(image)
    second.SetInputConnection(first.GetOutputPort())
    report("filter, all outputs", lambda: (first.Modified(), first.Update()))
    report("filter, a new threshold, all outputs", lambda: (second.Modified(), second.Update()))
