"""Aborts the tracker of a table on the last rank alone, and runs it again. That changes only one filter."""

import sys

from paraview import simple
from vtkmodules.vtkParallelCore import vtkMultiProcessController

controller = vtkMultiProcessController.GetGlobalController()
tracker = simple.SOMParticleTracker(Input=simple.ParticleTableReader(FileName=sys.argv[1]))
algorithm = tracker.GetClientSideObject()


def stop(*_):
    if controller.GetLocalProcessId() > 0:
        algorithm.SetAbortExecuteAndUpdateTime()


def status():
    tracker.UpdatePipeline()
    tracker.UpdatePropertyInformation()
    return tracker.GetPropertyValue("Status")


observer = algorithm.AddObserver("ProgressEvent", stop)
before = status()
algorithm.RemoveObserver(observer)
algorithm.SetAbortExecute(0)
tracker.MarkModified(tracker.SMProxy)
after = status()
if controller.GetLocalProcessId() == 0:
    print(before, "and then", after)
