"""Jobs and filters, when memory runs out."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pyvista
from thalweg import filters
from thalweg.filters import _outputs
from vtkmodules.vtkCommonDataModel import vtkDataObject

# Each input makes the filter ask VTK for a large copy.
INPUTS = {
    "bits": """
        data, bits = vtkImageData(dimensions=(640, 640, 640)), vtkBitArray()
        bits.SetNumberOfValues(640**3)
        data.GetPointData().SetScalars(bits)
    """,
    "explicit grid": """
        data = vtkExplicitStructuredGrid(extent=(0, 128) * 3)
        data.SetPoints(vtkPoints(number_of_points=129**3))
        cells = vtkCellArray()
        cells.SetData(8, numpy_to_vtkIdTypeArray(np.zeros(8 * 128**3, "i8")))
        data.SetCells(cells)
    """,
}
SCRIPT = """if True:
        import resource, numpy as np
        from thalweg import filters
        from vtkmodules.util.numpy_support import numpy_to_vtkIdTypeArray
        from vtkmodules.vtkCommonCore import *
        from vtkmodules.vtkCommonDataModel import *
        {}
        algorithm = filters.GPUMorseSmaleComplex(Device="cpu")
        algorithm.SetInputData(data)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (60 << 20),) * 2)
        algorithm.Update()
        print(algorithm.GetStatus(), algorithm.GetOutput().GetNumberOfPoints())
"""


@pytest.mark.parametrize("name", INPUTS)
def test_an_input_that_cannot_be_copied_is_one_error(name):
    done = subprocess.run([sys.executable, "-c", SCRIPT.format(INPUTS[name])], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "Failed: out of host memory 0\n"), done.stderr
    assert done.stderr.count("ERR") == 1


def test_the_tracker_gives_all_ports_after_a_result_was_lost(monkeypatch):
    def refuse(_):
        raise MemoryError

    start, tracker = np.random.default_rng(0).random((200, 3)), filters.SOMParticleTracker()
    for frame in range(3):
        tracker.AddInputData(pyvista.PolyData(start + 0.02 * frame))
    tracker.AddObserver("ErrorEvent", lambda *_: None)
    with monkeypatch.context() as patch:
        patch.setattr(_outputs, "_array_of", refuse)
        tracker.UpdateTimeStep(0)
    assert tracker.GetStatus() == "Failed: out of host memory" and tracker.GetOutput().GetNumberOfPoints() == 0
    # A series holds another step after a run than before it, so a new time does not count as the same request.
    tracker.GetInputDataObject(0, 0).GetInformation().Set(vtkDataObject.DATA_TIME_STEP(), 2)
    tracker.UpdateTimeStep(1)
    assert tracker.GetOutput().GetNumberOfLines() == 200 and tracker.GetErrorCode() == 0


SWEEPS = [
    *((job, "RLIMIT_AS", "warm") for job in ("noise", "ramp", "cancellation", "refined", "mesh", "table", "detection")),
    *((job, "RLIMIT_AS", "cold") for job in ("bricks", "cancellation", "tracking")),
    *((job, "RLIMIT_AS", "warm") for job in ("watershed", "pores", "skeleton")),
    ("ramp", "RLIMIT_DATA", "cold"),
]


@pytest.mark.parametrize("job, limit, start", SWEEPS)
def test_any_limit_on_the_address_space_gives_the_result_or_an_error(job, limit, start):
    command = [sys.executable, Path(__file__).with_name("scarce.py"), job, "5", limit, start]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"RAYON_NUM_THREADS": "12"})
    assert done.returncode == 0 and int(done.stdout) > 0, done.stderr[-3000:]
