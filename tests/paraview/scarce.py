"""For pvpython: runs a pipeline under ever wider limits on the address space: scarce.py PIPELINE STEP_MIB.

It prints how many runs were refused.
"""

import resource
import sys
from pathlib import Path

import numpy as np
from helpers import contents, image_of, source_of, status_of
from paraview import simple
from particles import cloud_of
from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow

# pvpython sends these through the output window, where the errors of the filters are looked for.
sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
rng = np.random.default_rng(0)
noise, places = rng.random((40, 40, 40), "f4"), rng.random((20_000, 3))
spots = np.sin(np.arange(500) * 0.4) ** 8


def topology(data, **properties):
    full = simple.GPUMorseSmaleComplex(Input=source_of(data))
    return [full, simple.PersistenceSimplify(Input=full, Threshold=0.02, Ascending2Separatrices=1, **properties)]


def tetrahedra():
    mesh = simple.Tetrahedralize(Input=source_of(image_of(noise[:12])))
    mesh.UpdatePipeline()
    return mesh.GetClientSideObject().GetOutput()


def tracker(*frames):
    return [simple.SOMParticleTracker(Input=[source_of(frame) for frame in frames])]


PIPELINES = {
    "ramp": lambda: topology(image_of(np.arange(40, dtype="f4")[:, None, None] + 2 * noise)),
    "cancellation": lambda: topology(image_of(noise), Method="Cancellation"),
    "mesh": lambda: topology(tetrahedra()),
    "points": lambda: tracker(cloud_of(places), cloud_of(places + 0.001)),
    "pictures": lambda: tracker(*[image_of(np.outer(spots, np.roll(spots, shift))[None]) for shift in (0, 1)]),
}


def update(proxies):
    proxies[0].GetClientSideObject().Modified()
    proxies[-1].GetClientSideObject().Update()


def sweep(proxies, step):
    answers, room = [], 0
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    while sum(answer is not None for answer in answers) < 2:
        room += step
        vtkOutputWindow.SetInstance(window := vtkStringOutputWindow())
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + int(room * 2**20), resource.RLIM_INFINITY))
        update(proxies)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        told = window.GetOutput()
        assert not told or "out of host memory" in told or "there is room for" in told, told
        assert "internal" not in told and room < 2000, told
        answers.append(None if told else contents(proxies[-1]))
    update(proxies)
    assert not status_of(proxies[-1]).startswith("Failed")
    assert all(answer in (None, contents(proxies[-1])) for answer in answers)
    return answers.count(None)


print("refused", sweep(PIPELINES[sys.argv[1]](), float(sys.argv[2])))
