"""Aborts the tracker of a table on the last rank alone, and runs it again. Only that rank's filter is changed by this."""

import sys

from paraview import simple
from vtkmodules.vtkParallelCore import vtkMultiProcessController

controller = vtkMultiProcessController.GetGlobalController()
tracker = simple.SOMParticleTracker(Input=simple.ParticleTableReader(FileName=sys.argv[1]))
algorithm = tracker.GetClientSideObject()


def stop(*_):
    if controller.GetLocalProcessId() > 0:
        algorithm.SetAbortExecuteAndUpdateTime()


observer = algorithm.AddObserver("ProgressEvent", stop)
tracker.UpdatePipeline()
before = algorithm.GetStatus()
algorithm.RemoveObserver(observer)
algorithm.SetAbortExecute(0)
tracker.MarkModified(tracker.SMProxy)
tracker.UpdatePipeline()
if controller.GetLocalProcessId() == 0:
    print(before, "and then", algorithm.GetStatus())
