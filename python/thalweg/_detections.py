"""Particles in the forms that people have them, as the library takes them."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

import numpy as np

from . import _engine, _images, _library
from ._engine import Values
from ._library import ThalwegError, ThalwegWarning


class _Rows(NamedTuple):
    positions: Values
    columns: dict[str, Any]


def _rows_of(particles: Any) -> _Rows:
    """From coordinates, a table, or points with arrays, such as a Geometry or one of PyVista's meshes."""
    has_points = hasattr(particles, "point_data") and not hasattr(particles, "columns")
    table = particles.point_data if has_points else particles
    names = table.keys() if hasattr(table, "keys") else getattr(getattr(table, "dtype", None), "names", None)
    if names is None:
        return _Rows(_images.in_space(particles), {})
    columns = {str(name): table[name] for name in names if np.ndim(table[name]) == 1}
    if has_points:
        return _Rows(_images.in_space(particles.points), columns)
    places = _engine.find_columns(list(columns), "", needs_axes=True)[:3]
    axes = [_images.doubles(list(columns.values())[place], list(columns)[place]) for place in places if place >= 0]
    if len({len(axis) for axis in axes}) > 1:
        raise ThalwegError("the columns of the coordinates differ in length")
    return _Rows(_images.in_space(np.transpose(axes)), columns)


def _column(rows: _Rows, given: Any) -> Any:
    """`given` may be the name of one."""
    if isinstance(given, str) and given not in rows.columns:
        raise ThalwegError(f'there is no column "{given}" among: {", ".join(rows.columns) or "none"}')
    return rows.columns[given] if isinstance(given, str) else given


def _seconds(times: Any) -> Values:
    """Dates count from the first."""
    values = np.asarray(times)
    if values.dtype.kind == "M" and values.size > 0:
        values = values - np.nanmin(values)
    return values / np.timedelta64(1, "s") if values.dtype.kind == "m" else _images.doubles(times, "times")


def _numbered(kinds: Any) -> Values | None:
    if kinds is None:
        return None
    values = np.asarray(kinds)
    return values if values.dtype.kind in "biuf" else np.unique(values.astype(str), return_inverse=True)[1]


def _of_one_table(rows: _Rows, frames: Any, times: Any, kinds: Any) -> _library.Particles:
    names = list(rows.columns)
    usual_frames, usual_times = (names[n] if n >= 0 else None for n in _engine.find_columns(names, "", False)[3:])
    frames = _column(rows, usual_frames if frames is None else frames)
    if times is None and usual_times and frames is not None:
        try:
            times = _seconds(rows.columns[usual_times])
        except ThalwegError:
            warnings.warn(f'column "{usual_times}" holds no numbers, so frames count as times', ThalwegWarning, 4)
    elif times is not None or usual_times:
        times = _seconds(_column(rows, usual_times if times is None else times))
    if frames is None and times is None:
        raise ThalwegError("the particles have no frames; give frames or times, or a list with those of each frame")
    frames = None if frames is None else _images.doubles(frames, "frames")
    kinds = _numbered(rows.columns.get("CellDimension") if kinds is None else _column(rows, kinds))
    return _engine.particles(rows.positions, frames=frames, times=times, kinds=kinds)


def _is_one_table(particles: Any) -> bool:
    if any(hasattr(particles, name) for name in ("keys", "point_data")) or getattr(
        np.result_type(getattr(particles, "dtype", float)), "names", None
    ):
        return True
    first = particles[0] if len(particles) > 0 else []
    is_row = isinstance(first, (list, tuple, np.ndarray)) and len(first) > 0 and np.isscalar(first[0])
    return np.isscalar(first) or (is_row and not getattr(getattr(first, "dtype", None), "names", None))


def described(particles: Any, frames: Any, times: Any, kinds: Any) -> tuple[Values, _library.Particles]:
    """The positions, and all that `track` was given."""
    if not hasattr(particles, "__len__") and not hasattr(particles, "point_data"):
        particles = list(particles)
    if frames is not None or _is_one_table(particles):
        rows = _rows_of(particles)
        return rows.positions, _of_one_table(rows, frames, times, kinds)

    parts = [_rows_of(frame) for frame in particles]
    times = np.arange(len(parts)) if times is None else _seconds(times)
    if times.shape != (len(parts),):
        raise ThalwegError(f"there are {len(parts)} frames, but {times.size} times")
    filled = [part for part in parts if len(part.positions) > 0]
    if kinds is None and any("CellDimension" in part.columns for part in filled):
        kinds = "CellDimension"
    if isinstance(kinds, str):
        kinds = np.concatenate([_column(part, kinds) for part in filled] or [[]])
    positions = np.concatenate([np.zeros((0, 3)), *(part.positions for part in parts)])
    steps = [(len(part.positions), time) for part, time in zip(parts, times)]
    return positions, _engine.particles(positions, steps, kinds=_numbered(kinds))
