"""Particle Table Reader."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, ClassVar

from vtkmodules.vtkCommonDataModel import vtkDataObject

from .._engine import Engine, Result
from .._geometry import Geometry
from .._library import ThalwegError, call
from .._tracking import Path
from ._algorithm import Algorithm, tell_times, time_of
from ._columns import Column
from ._outputs import each_a_vertex, new_points

COLUMNS = ("XColumn", "YColumn", "ZColumn", "FrameColumn", "TimeColumn")


class ParticleTableReader(Algorithm, compiled="vtkParticleTableReader"):
    """Reads each row of a table as a point, and each column as an array. Several files are a time series."""

    _output_types: ClassVar[Sequence[str]] = ["vtkPolyData"]
    _input_ports: ClassVar[int] = 0

    def _set_up(self) -> None:
        self._files: list[Path] = []
        self._read_at = 0
        self._table: Result | str = ""
        self._unreported: list[tuple[bool, str]] = []

    def AddFileName(self, name: Path | None) -> None:
        self._files += [name] if name else []
        self.Modified()

    def RemoveAllFileNames(self) -> None:
        self._files = []
        self.Modified()

    def SetFileName(self, names: Path | Sequence[Path] | None) -> None:
        """One file, or a series."""
        self.RemoveAllFileNames()
        for name in [names] if names is None or isinstance(names, (str, os.PathLike)) else names:
            self.AddFileName(name)

    def GetFileName(self) -> Path | None:
        return self._files[0] if self._files else None

    def CanReadFile(self, name: Path | None) -> int:
        return int(name is not None and call("is_particle_table", os.fsencode(name)))

    def _read(self) -> Result | str:
        """The table, or the reason that there is none."""
        if self._read_at != self.GetMTime():
            messages: list[tuple[bool, str]] = []
            self._read_at, self._table, self._unreported = self.GetMTime(), "out of host memory", messages
            try:
                engine = Engine()
                engine.listener = lambda *message: messages.append(message)
                self._table = engine.read_particles(
                    self._files, [self._values[it] for it in COLUMNS], self.GetDecimalMark()
                )
            except ThalwegError as error:
                self._table = str(error)
        return self._table

    def RequestInformation(self, request: Any, inputs: Any, outputs: Any) -> int:
        """The GUI calls this before Apply, when columns cannot have been chosen yet. So a failure waits for the run."""
        table = self._read() if len(self._files) > 1 else ""
        steps = 0 if isinstance(table, str) else len(table.of_port(1)[0].values)
        tell_times(outputs.GetInformationObject(0), [float(step) for step in range(steps)] if steps > 1 else [])
        return 1

    def _run(self, asked: Any, ports: list[Any]) -> str:
        result = self._read()
        if isinstance(result, str):
            raise ThalwegError(result)
        while self._unreported:
            self._hear(*self._unreported.pop(0))
        table, sizes, cloud = Geometry(result.of_port(0)), result.of_port(1)[0].values, vtkDataObject.GetData(asked)
        # The last step that has begun, with a margin for a time that was rounded.
        step = int(min(max(0.0, time_of(asked) or 0.0) + 1e-4, len(sizes) - 1))
        rows = slice(sizes[:step].sum(), sizes[: step + 1].sum())
        cloud.SetPoints(new_points(table.points[rows]))
        cloud.SetVerts(each_a_vertex(sizes[step]))
        for name, values in table.items():
            cloud.GetPointData().AddArray(Column(name, values[rows]).to_vtk())
        if len(sizes) > 1:
            cloud.GetInformation().Set(vtkDataObject.DATA_TIME_STEP(), float(step))
        return result.status
