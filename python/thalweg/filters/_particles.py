"""Gathers every detection that the tracker's connections hold, over all their time steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import vtkInformationVector
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSetAttributes
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

from .. import _engine, _library
from .._engine import Result, Role, Values
from .._library import ThalwegError
from . import _grids
from ._algorithm import ask_for_whole
from ._blocks import leaves_of
from ._columns import Column, Rows, arrays_in, joined, name_of, values_of

GHOSTS = vtkDataSetAttributes.GhostArrayName()


class Reading(NamedTuple):
    frame_array: str
    kind_array: str
    image_array: str
    # Hears the share that is done, and may raise.
    proceed: Callable[[float], None]
    # Without it images count as empty.
    detect: Callable[[_library.Field], Result] | None


def _steps_of(port: Any) -> list[float]:
    return list(port.Get(Pipeline.TIME_STEPS())) if port.Length(Pipeline.TIME_STEPS()) > 0 else []


def series_of(algorithm: Any) -> list[float]:
    """The time steps of the input, if that is one time series."""
    steps = _steps_of(algorithm.GetInputInformation()) if algorithm.GetNumberOfInputConnections(0) == 1 else []
    return steps if len(steps) > 1 else []


def _updated(algorithm: Any, connection: int, time: float | None) -> Any:
    source = algorithm.GetInputConnection(0, connection)
    producer, port, requests = source.GetProducer(), source.GetIndex(), vtkInformationVector()
    requests.SetNumberOfInformationObjects(producer.GetNumberOfOutputPorts())
    request = requests.GetInformationObject(port)
    if time is not None:
        request.Set(Pipeline.UPDATE_TIME_STEP(), time)
    ask_for_whole(request, algorithm.GetInputInformation(0, connection))
    if not producer.GetExecutive().Update(port, requests):
        raise ThalwegError("the input failed" + ("" if time is None else f" at time {time:g}"))
    return producer.GetOutputDataObject(port)


def _doubles(column: Column | None, is_lenient: bool = False) -> Values | None:
    """Text that is no number is refused, unless `is_lenient`. An empty cell is NaN."""
    if column is None or column.values.dtype != object:
        return None if column is None else column.values.astype(float, copy=False)
    numbers = np.full(len(column.values), np.nan)
    for row, cell in enumerate(column.values):
        text = cell if isinstance(cell, (str, bytes)) else cell.ToString()
        try:
            numbers[row] = float(str(text).replace("_", "?"))
        except ValueError:
            if not is_lenient and text not in ("", "NA"):
                raise ThalwegError(f'row {row}: "{text[:40]!s}" in column "{column.name}" is not a number') from None
    return numbers


def _roles(columns: Sequence[Column], frame_array: str, needs_axes: bool) -> list[Column | None]:
    """Those of x, y, z, frames and times."""
    plain = [column for column in columns if column.values.ndim == 1]
    places = _engine.find_columns([column.name for column in plain], frame_array, needs_axes)
    return [plain[place] if place >= 0 else None for place in places]


def _exposure(image: Any, name: str) -> _library.Field:
    arrays = [array for array in arrays_in(image.GetPointData()) if array.IsNumeric() and name_of(array) != GHOSTS]
    active = None if name else image.GetPointData().GetScalars()
    pixels = active if active is not None else next((it for it in arrays if name in ("", name_of(it))), None)
    if pixels is None:
        others = ", ".join(f'"{name_of(array)}"' for array in arrays)
        advice = f"it has {others}" if others else "if its pixels are cells, apply Cell Data to Point Data first"
        raise ThalwegError("the image has no point array " + (f'"{name}"' if name else "of numbers") + f"; {advice}")
    if pixels.GetNumberOfTuples() != image.GetNumberOfPoints():
        raise ThalwegError(
            f"the image's array has {pixels.GetNumberOfTuples()} tuples for {image.GetNumberOfPoints()} pixels"
        )
    places = _grids.placement_of(image) | {
        "start": image.GetExtent()[::2],
        "components": pixels.GetNumberOfComponents(),
    }
    hidden = _grids.flagged(image, False, _grids.HIDDEN_POINT)
    return _engine.field(name_of(pixels), values_of(pixels), _grids.dims_of(image), hidden=hidden, **places)


class ParticleInput:
    def __init__(self, algorithm: Any, reading: Reading) -> None:
        """Updates the producers, step by step. No image is kept."""
        self.images = 0
        # Whether the coordinates are among the columns; and whether any block was what Transform makes of an image.
        self.is_table, self.has_grids = True, False
        self._parts: list[tuple[Rows, Values]] = []
        self._sizes: list[int] = []
        times = series_of(algorithm)
        for step, time in enumerate(times):
            reading.proceed(step / len(times))
            self._add_step(_updated(algorithm, 0, time), reading)
        times = times or self._add_connections(algorithm, reading)

        self.columns = joined([rows for rows, _ in self._parts])
        self.points: Values = np.concatenate([np.zeros((0, 3)), *(points for _, points in self._parts)])
        self.is_table, self._parts = self.is_table and bool(self._parts), []
        if len(times) == 1 and self.images > 0:
            raise ThalwegError(
                "the input is one image, and one frame cannot be tracked; give a time series, or an input for each "
                "frame; for a series of files, turn off the reader's Read As Image Stack"
            )
        if len(times) == 1 and len(self.points) == 0:
            raise ThalwegError(
                "the input has no particles; if it is a table that another program wrote, open it with Particle "
                "Table Reader"
            )
        self.described = self._describe(list(zip(self._sizes, times)), reading)

    def rows_of_step(self, step: int) -> Values:
        return sum(self._sizes[:step]) + np.arange(self._sizes[step])

    def _add_connections(self, algorithm: Any, reading: Reading) -> list[float]:
        """Returns their times."""
        count, times = algorithm.GetNumberOfInputConnections(0), []
        for connection in range(count):
            reading.proceed(connection / count)
            steps = _steps_of(algorithm.GetInputInformation(0, connection))
            if len(steps) > 1:
                raise ThalwegError(
                    f"input {connection} has {len(steps)} time steps, but each of several inputs is one frame; connect "
                    "it alone, or apply Extract Time Steps"
                )
            self._add_step(_updated(algorithm, connection, steps[0] if steps else None), reading)
            times += steps
        return times if len(times) == count and (np.diff(times) > 0).all() else [float(n) for n in range(count)]

    def _add_step(self, data: Any, reading: Reading) -> None:
        self._sizes.append(0)
        blocks = leaves_of(data)
        images = [block for block in blocks if block.IsA("vtkImageData") and block.GetNumberOfPoints() > 0]
        for block in (block for block in blocks if not block.IsA("vtkImageData")):
            self._add_block(block)
        if len(images) > 1:
            raise ThalwegError(
                f"a frame is split into {len(images)} images, whose seams would cut particles; join them with Resample "
                "To Image, or take one with Extract Block"
            )
        self.images += len(images)
        if images and reading.detect:
            points, *arrays = reading.detect(_exposure(images[0], reading.image_array)).outputs
            columns = [Column(array.name, array.values) for array in arrays if array.role == Role.POINT_DATA]
            self._add_rows(columns, points.values, np.arange(len(points.values)), is_table=False)

    def _add_block(self, block: Any) -> None:
        is_table = bool(block.IsA("vtkTable"))
        if not is_table and not block.IsA("vtkPointSet"):
            raise ThalwegError(
                f"the input is a {block.GetClassName()}, but particles come as a point set or a table, or in an image"
            )
        self.has_grids |= bool(block.IsA("vtkStructuredGrid"))
        place = vtkDataObject.ROW if is_table else vtkDataObject.POINT
        count, columns = block.GetNumberOfElements(place), []
        if count == 0:
            return
        rows = np.arange(count)
        for column in map(Column.of, arrays_in(block.GetAttributes(place))):
            if len(column.values) != count:
                raise ThalwegError(f'array "{column.name}" has {len(column.values)} tuples for {count} particles')
            if column.name == GHOSTS and column.values.dtype == np.uint8:
                rows = np.flatnonzero(column.values & (_grids.DUPLICATE | _grids.HIDDEN_POINT) == 0)
            else:
                columns.append(column)
        if is_table:
            points = np.transpose(
                [np.zeros(count) if it is None else _doubles(it) for it in _roles(columns, "", True)[:3]]
            )
        else:
            points = _grids.points_of(block)
        self._add_rows(columns, points, rows, is_table)

    def _add_rows(self, columns: list[Column], points: Values, rows: Values, is_table: bool) -> None:
        """They are copied, because a producer may write its next time step over this one."""
        if len(points) > 0:
            self._parts.append((Rows(len(rows), [column.at(rows) for column in columns]), points[rows]))
            self._sizes[-1] += len(rows)
            self.is_table &= is_table

    def _describe(self, steps: list[tuple[int, float]], reading: Reading) -> _library.Particles:
        if len(self.points) == 0:
            return _engine.particles(self.points, steps)
        columns_rule = len(steps) == 1 or bool(reading.frame_array)
        *_, frame_column, time_column = _roles(self.columns, reading.frame_array, False)
        frames = _doubles(frame_column, not columns_rule)
        # Beside frame numbers, a time may be text, such as a date.
        times = _doubles(time_column, frames is not None or not columns_rule)
        if columns_rule and frames is None and times is None:
            raise ThalwegError(
                "the input is one frame, and one frame cannot be tracked; give a time series, an input for each frame, "
                "or an array of frame numbers as Frame Array"
            )
        name = reading.kind_array or "CellDimension"
        kinds = _doubles(next((it for it in self.columns[::-1] if it.name == name and it.values.ndim == 1), None))
        if kinds is None and reading.kind_array:
            raise ThalwegError(f'there is no array "{name}" to take kinds from')
        return _engine.particles(self.points, [] if columns_rule else steps, frames=frames, times=times, kinds=kinds)
