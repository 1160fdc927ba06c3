"""SOM Particle Tracker."""

from __future__ import annotations

import bisect
import contextlib
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkPolyData, vtkTable
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithm, vtkExecutive
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _engine, _library
from .._engine import Result, Values
from .._geometry import Geometry
from ._algorithm import Algorithm, ask_for_whole, tell_times, time_of
from ._columns import Column, named_apart
from ._outputs import each_a_vertex, name_device, new_cells, new_points
from ._particles import ParticleInput, Reading, series_of

# What the input depends on, besides its producers.
READING = ("FrameArray", "KindArray", "ImageArray", "ParticleShade", "PersistenceThreshold", "ParticleSize")


class _Outputs:
    """The input's rows with the results beside them: by track, by frame and as they came."""

    def __init__(self, source: ParticleInput, result: Result) -> None:
        found = [Column(output.name, output.values) for output in result.of_port(2)]
        places = [] if source.is_table else [Column("Points", source.points)]
        self._columns = named_apart(source.columns, [column.name for column in places + found]) + found
        self._points, self._device = source.points, result.device
        self.status, self.frames, self.table = result.status, Geometry(result.of_port(1)), vtkTable()
        for column in places + self._columns:
            self.table.AddColumn(column.to_vtk())
        name_device(self.table, result.device)
        tracks = Geometry(result.of_port(0))
        self.trajectories = self._points_at(tracks.connectivity)
        self.trajectories.SetLines(new_cells(tracks.offsets, np.arange(len(tracks.connectivity), dtype="i4")))

    def rows_of_frame(self, frame: int) -> Values:
        ends = self.frames.offsets[frame : frame + 2]
        return self.frames.connectivity[slice(*ends) if len(ends) == 2 else slice(0)]

    def particles_at(self, rows: Values) -> Any:
        particles = self._points_at(rows)
        particles.SetVerts(each_a_vertex(len(rows)))
        return particles

    def _points_at(self, rows: Values) -> Any:
        cloud, points = vtkPolyData(), self._points.take(rows, axis=0)
        # Bounds pass over NaN, but not over an infinity.
        points[np.isinf(points)] = np.nan
        cloud.SetPoints(new_points(points))
        for column in self._columns:
            cloud.GetPointData().AddArray(column.at(rows).to_vtk())
        # ParaView then colours by speed, and Glyph points along the motion.
        cloud.GetPointData().SetActiveScalars("Velocity")
        cloud.GetPointData().SetActiveVectors("Velocity")
        name_device(cloud, self._device)
        return cloud


class SOMParticleTracker(Algorithm, compiled="vtkSOMParticleTracker"):
    """Its ports are the trajectories, the particles of the current time step, and the table of all detections."""

    _output_types: ClassVar[Sequence[str]] = ["vtkPolyData", "vtkPolyData", "vtkTable"]

    def _set_up(self) -> None:
        self._key: object = None
        self._input: ParticleInput | None = None
        self._outputs: _Outputs | None = None
        self._times: list[float] = []
        self._is_series, self._asking_port = False, 0

    def FillInputPortInformation(self, port: int, info: Any) -> int:
        info.Set(vtkAlgorithm.INPUT_IS_REPEATABLE(), 1)
        return super().FillInputPortInformation(port, info)

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        """The executive calls this after any change to the filter or to what feeds it, and not for a new time."""
        connections = range(self.GetNumberOfInputConnections(0))
        states = [
            (self.GetInputConnection(0, n).__this__, self.GetInputExecutive(0, n).GetPipelineMTime())
            for n in connections
        ]
        key, self._outputs = (states, [self._values[name] for name in READING]), None
        if key != self._key:
            self._key, self._input = key, None
        self._times = series_of(self)
        self._is_series = bool(self._times)
        if not self._is_series:
            # The time steps are in the data, which is therefore needed now. A run meets any fault again.
            with contextlib.suppress(Exception):
                source = self._input or ParticleInput(
                    self, Reading(self.GetFrameArray(), self.GetKindArray(), "", lambda _: None, None)
                )
                # Detection waits for the run, where it can be watched and aborted.
                self._input = source if source.images == 0 else self._input
                self._times = _engine.frame_times(source.described, self.GetTimeStep())
        for port in range(len(self._output_types)):
            tell_times(outputs.GetInformationObject(port), self._times)
        return 1

    def RequestUpdateExtent(self, request: Any, inputs: Any, outputs: Any) -> int:
        """A run fetches the time steps itself. Asking for the one that an input holds spares its producer a run."""
        self._asking_port = max(0, request.Get(vtkExecutive.FROM_OUTPUT_PORT()))
        for port in map(inputs[0].GetInformationObject, range(inputs[0].GetNumberOfInformationObjects())):
            ask_for_whole(port, port)
            port.Remove(Pipeline.UPDATE_TIME_STEP())
            data = vtkDataObject.GetData(port)
            if self._is_series and self._input is None:
                port.Set(Pipeline.UPDATE_TIME_STEP(), self._times[0])
            elif data is not None and data.GetInformation().Has(vtkDataObject.DATA_TIME_STEP()):
                port.Set(Pipeline.UPDATE_TIME_STEP(), data.GetInformation().Get(vtkDataObject.DATA_TIME_STEP()))
        return 1

    def _read(self) -> ParticleInput:
        done = 0.0

        def proceed(share: float) -> None:
            nonlocal done
            done = share
            self._proceed_or_stop(share, "reading")

        def detect(image: _library.Field) -> Result:
            engine = self._engine()
            engine.progress = lambda *_: self._proceed(done, "detecting")
            return engine.detect(image, self._settings("Collective"))

        return ParticleInput(
            self, Reading(self.GetFrameArray(), self.GetKindArray(), self.GetImageArray(), proceed, detect)
        )

    def _step_at(self, time: float | None) -> int:
        """The last step that has begun, with a margin for a time that was rounded."""
        times = self._times
        if time is None or len(times) < 2:
            return 0
        step = bisect.bisect_right(times, time, 1) - 1
        return step + (step + 1 < len(times) and times[step + 1] - time < 1e-4 * (times[step + 1] - times[step]))

    def _run(self, asked: Any, ports: list[Any]) -> str:
        source = self._input = self._input or self._read()
        if self._outputs is None:
            if source.has_grids:
                self._hear(
                    True,
                    "the input is a curvilinear grid, so each of its points is tracked as a particle; to detect "
                    "particles in images, connect the images themselves, and apply Transform to the tracks",
                )
            self._outputs = _Outputs(source, self._engine().track(source.described, self._settings("Collective")))
        made, step = self._outputs, self._step_at(time_of(ports[self._asking_port]))
        particles = made.particles_at(source.rows_of_step(step) if self._is_series else made.rows_of_frame(step))
        for port, data in zip(ports, (made.trajectories, particles, made.table)):
            vtkDataObject.GetData(port).ShallowCopy(data)
        return (
            f"Detected {len(source.points)} particles in {source.images} images. " if source.images else ""
        ) + made.status
