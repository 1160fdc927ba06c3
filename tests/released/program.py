"""A Python program for release 0.1, with every argument and attribute."""

import numpy as np
import thalweg
from thalweg.filters import GPUMorseSmaleComplex, ParticleTableReader, PersistenceSimplify, SOMParticleTracker
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

LINE, stages = np.array([1, 5, 0, 4, 2]), []
assert thalweg.version() and (thalweg.has_gpu_code() or thalweg.gpu_problem())

full = thalweg.morse_smale(
    LINE,
    periodic=False,
    holes=LINE > 9,
    spacing=2,
    origin=7,
    name="f",
    progress=lambda share, stage: stages.append(stage),
    separatrices=True,
    walls=False,
    labels=True,
    device="cpu",
    gradient="lower star",
    border_maxima=False,
    memory_limit=1,
)
assert isinstance(full, thalweg.Complex) and full.critical == [3, 2, 0, 0] and full.device == "cpu" and stages
assert isinstance(full.critical_points, thalweg.Geometry) and full.critical_points.points[:3, 0].tolist() == [7, 11, 15]
assert full.critical_points.point_data["f"].tolist() == full.critical_points["f"].tolist() == [1, 0, 2, 5, 4]
assert len(full.arcs.cells()) == len(full.arcs.cell_data["Multiplicity"]) == len(full.arcs.offsets) - 1 == 4
assert len(full.separatrices.connectivity) > 0 == len(full.walls.points) and "critical points" in full.status

mesh = thalweg.morse_smale(LINE, points=np.c_[range(5), [0] * 5], cells=np.c_[0:4, 1:5])
for simple in (
    full.simplify(0.5),
    full.simplify(absolute=2, method="cancellation", slicing="serial"),
    full.simplify(keep_minima=2, separatrix_smoothing=1, progress=None),
    mesh.simplify(threshold_mode="keep minima", count=2),
):
    assert isinstance(simple, thalweg.SimplifiedComplex) and simple.field.tolist() == [1, 5, 0, 4, 4]
    assert simple.labels["DescendingManifold"].tolist() == [0, 1, 1, 1, 1]
    assert sorted(simple.diagram["Persistence"]) == [2, 4, 5] and simple.curve["NumberOfPairs"][0] == 2
assert full.simplify(keep_maxima=1).critical[1] == 1

spots = thalweg.read_particles(["spots.csv"], x="x", y="y", z="none", frame="frame", time="", decimal_mark=".")
for tracks in (
    thalweg.track("spots.csv", maximum_gap=1),
    thalweg.track(spots, frames="frame"),
    thalweg.track(spots.points, [0, 0, 1, 1], times=[0, 0, 1, 1], kinds=[1, 2, 2, 1], progress=None),
    thalweg.track([spots.points[:2], spots.points[2:]], method="adaptive", minimum_length=2, time_step=1),
):
    assert isinstance(tracks, thalweg.Tracks) and (tracks.ids.tolist(), tracks.count, tracks.links) == (
        [0, 1, 1, 0],
        2,
        2,
    )
    assert tracks["Velocity"][:, 1].tolist() == [1] * 4 and tracks.device in ("cpu", "gpu") and tracks.status

y, x = np.mgrid[:32, :32]
found = thalweg.detect(
    np.exp(-((x - 12) ** 2 + (y - 20) ** 2) / 6), holes=None, spacing=1, origin=0, particle_shade="bright"
)
assert found.points.round().tolist() == [[12, 20, 0]] and found["Size"] > 0

try:
    thalweg.morse_smale(LINE, progress=lambda *_: False)
    raise AssertionError("it was not cancelled")
except thalweg.Cancelled as error:
    assert isinstance(error, thalweg.ThalwegError) and issubclass(thalweg.ThalwegWarning, UserWarning)

wavelet, before = vtkRTAnalyticSource(), GPUMorseSmaleComplex(ScalarField="RTData", Periodic=(0, 0, 0), Device="CPU")
after = PersistenceSimplify(ThresholdMode="Keep Maxima", Count=3)
before.SetInputConnection(wavelet.GetOutputPort())
after.SetInputConnection(before.GetOutputPort())
after.count, after.Threshold = 4, 0.25
after.SimplifiedFieldOff()
after.Update()
assert (after.GetThresholdMode(), after.GetCount(), after.threshold, after.GetErrorCode()) == (2, 4, 0.25, 0)
assert np.count_nonzero(np.array(memoryview(after.GetOutput(0).GetPointData().GetArray("CellDimension"))) == 3) == 4

reader, tracker = ParticleTableReader(FileName="spots.csv", XColumn="x"), SOMParticleTracker(FrameArray="frame")
tracker.SetInputConnection(reader.GetOutputPort())
tracker.Update()
assert (
    reader.CanReadFile("spots.csv")
    and tracker.GetOutput(0).GetNumberOfLines() == 2
    and "2 links" in tracker.GetStatus()
)
print("passed")
