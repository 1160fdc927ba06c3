"""Jobs of the C interface, on NumPy arrays."""

from __future__ import annotations

import ctypes
import enum
import numbers
import os
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._interrupts import deferring
from ._library import ThalwegError, ThalwegWarning, call

Values = NDArray[Any]
Setting = Union[float, str]
# Hears the share that is done and the stage. It stops the job by returning False.
Progress = Callable[[float, str], Optional[bool]]
# Hears whether a message is a warning, and its text.
Listener = Callable[[bool, str], None]


class Role(enum.IntEnum):
    POINTS = 0
    OFFSETS = 1
    VERTICES = 2
    LINES = 3
    POLYGONS = 4
    POINT_DATA = 5
    CELL_DATA = 6
    ROW_DATA = 7
    POINT_TEXTS = 8


class Handle:
    """Owns an object of the library."""

    def __init__(self, kind: str, address: int | None) -> None:
        self._as_parameter_ = ctypes.c_void_p(address)
        self._free = _library.function(f"{kind}_free")
        self._process, self._getpid = os.getpid(), os.getpid

    def __del__(self) -> None:
        # A forked process lacks the threads and the GPU context that freeing would need.
        if self._getpid() == self._process:
            self._free(self._as_parameter_)

    def __reduce__(self) -> Any:
        raise TypeError("a complex lives on its device, and cannot be copied or pickled; its arrays can")


class Loan:
    """The values of one array. Those who hold a view of them keep the result alive."""

    def __init__(self, result: Handle, number: int, array: _library.Array) -> None:
        shape = (array.tuples, array.components) if array.components > 1 else (array.tuples,)
        kind = np.dtype(array.type.decode().lower()).str
        self.result, self.number = result, number
        self.__array_interface__ = {"version": 3, "shape": shape, "typestr": kind, "data": (array.values, False)}


class Output(NamedTuple):
    port: int
    piece: int
    role: Role
    name: str
    values: Values


class Result:
    def __init__(self, address: int | None) -> None:
        handle = Handle("result", address)
        self.complex = Handle("result", call("result_take_complex", handle))
        self.status: str = call("result_status", handle)
        self.device: str = call("result_device", handle)
        self.critical: list[int] = [call("result_critical", handle, index) for index in range(4)]
        self.outputs: list[Output] = []
        while pointer := call("result_array", handle, len(self.outputs)):
            array = pointer.contents
            role, values = Role(array.role), np.asarray(Loan(handle, len(self.outputs), array))
            if role == Role.POINT_TEXTS:
                role, values = Role.POINT_DATA, np.array(values.tobytes().decode().split("\0")[:-1], object)
            self.outputs.append(Output(array.port, array.piece, role, array.name.decode(), values))

    def of_port(self, port: int, piece: int = 0) -> list[Output]:
        return [output for output in self.outputs if (output.port, output.piece) == (port, piece)]


def text_of(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="replace")


def _texts(texts: Sequence[bytes]) -> Any:
    return (ctypes.c_char_p * len(texts))(*texts)


def _described(kind: Any, members: dict[str, Any], arrays: dict[str, tuple[ArrayLike | None, Any, int]]) -> Any:
    """A struct that keeps its arrays alive. Each comes with its type and the size that the library will read."""
    struct = kind(**members)
    struct.kept = []
    for name, (values, dtype, size) in arrays.items():
        if values is not None:
            array = np.require(values, dtype, ["C", "A"])
            if array.size != size:
                raise ThalwegError(f"there are {array.size} values for {name.replace('_', ' ')}, and {size} are needed")
            struct.kept.append(array)
            setattr(struct, name, array.ctypes.data)
    return struct


def field(name: str | bytes, values: Values, dims: Sequence[int], **more: Any) -> _library.Field:
    """`more` has further members of ThalwegField."""
    points, components = dims[0] * dims[1] * dims[2], more.get("components", 1)
    if values.size != points * components:
        raise ThalwegError(f'array "{name!s}" has {values.size} values for {points} points')
    types = more.pop("cell_types", None)
    cells = 0 if types is None else len(types)
    arrays = {
        "values": (values, values.dtype.newbyteorder("="), values.size),
        "hidden": (more.pop("hidden", None), bool, points),
        "coordinates": (more.pop("coordinates", None), "f8", 3 * points),
        "cell_types": (types, "u1", cells),
        "connectivity": (more.pop("connectivity", None), "i8", 0 if types is None else more["offsets"][-1]),
        "offsets": (more.pop("offsets", None), "i8", cells + 1),
        "ghosts": (more.pop("ghosts", None), bool, points),
        "global_ids": (more.pop("global_ids", None), "i8", points),
    }
    members = {key: value if np.isscalar(value) else tuple(value) for key, value in more.items()}
    members |= {"name": text_of(name), "type": values.dtype.name.encode(), "dims": tuple(dims), "cell_count": cells}
    described: _library.Field = _described(_library.Field, members, arrays)
    return described


def particles(
    positions: Values, steps: Sequence[tuple[int, float]] = (), **columns: ArrayLike | None
) -> _library.Particles:
    """`steps` has the size and the time of each."""
    count = len(positions)
    arrays: dict[str, tuple[ArrayLike | None, Any, int]] = {name: (it, "f8", count) for name, it in columns.items()}
    arrays["positions"] = (positions, "f8", 3 * count)
    arrays["step_sizes"] = ([size for size, _ in steps], np.uintp, len(steps))
    arrays["step_times"] = ([time for _, time in steps], "f8", len(steps))
    described: _library.Particles = _described(_library.Particles, {"count": count, "step_count": len(steps)}, arrays)
    return described


def find_columns(names: Sequence[str | bytes], frame_name: str | bytes, needs_axes: bool) -> list[int]:
    """The places of x, y, z, frames and times, or -1."""
    places = (ctypes.c_int32 * 5)()
    call("find_columns", _texts([text_of(name) for name in names]), len(names), text_of(frame_name), needs_axes, places)
    return list(places)


def frame_times(detections: _library.Particles, time_step: float) -> list[float]:
    address = ctypes.c_void_p()
    call("frame_times", detections, time_step, address)
    return list(Result(address.value).outputs[0].values.tolist())


def _settings(job: str, values: Mapping[str, Setting]) -> Handle:
    settings = Handle("settings", call(f"{job}_settings"))
    for name, value in values.items():
        if isinstance(value, str):
            call("settings_choose", settings, text_of(name), text_of(value))
        elif isinstance(value, (numbers.Real, np.bool_)):
            call("settings_set", settings, text_of(name), float(value))
        else:
            raise ThalwegError(f"{name} is {value!r}, but must be a number or the name of a choice")
    return settings


def _warn(is_warning: bool, text: str) -> None:
    if is_warning:
        warnings.warn(text, ThalwegWarning, stacklevel=5)


class Engine:
    """Runs one job at a time."""

    _of_threads = threading.local()

    def __init__(self) -> None:
        self._handle = Handle("engine", call("engine_new"))
        self.progress: Progress | None = None
        self.listener: Listener = _warn

    @classmethod
    def of_thread(cls, progress: Progress | None) -> Engine:
        if not hasattr(cls._of_threads, "engine"):
            cls._of_threads.engine = cls()
            if os.path.exists("/proc/driver/nvidia") and not _library.has_gpu_code():
                _warn(True, "this machine has an NVIDIA driver, but Thalweg was built without nvcc and uses the CPU")
        engine: Engine = cls._of_threads.engine
        engine.progress = progress
        return engine

    def _run(self, job: str, *arguments: Any) -> Result:
        messages: list[tuple[bool, str]] = []
        raised: list[BaseException] = []

        def poll(_: int, fraction: float, stage: bytes) -> bool:
            try:
                answer = self.progress(fraction, stage.decode()) if self.progress else None
                return not raised and (answer is None or bool(answer))
            except BaseException as error:
                raised.append(error)
                return False

        def hear(_: int, is_warning: bool, text: bytes) -> None:
            messages.append((is_warning, text.decode()))

        callbacks, address = (_library.Progress(poll), _library.Message(hear)), ctypes.c_void_p()
        call("engine_watch", self._handle, *callbacks, None)
        try:
            with deferring(raised):
                call(job, self._handle, *arguments, address)
                return Result(address.value)
        finally:
            for message in messages:
                self.listener(*message)

    def morse_smale(self, pieces: Sequence[_library.Field], settings: Mapping[str, Setting]) -> Result:
        fields = (_library.Field * len(pieces))(*pieces)
        return self._run("morse_smale", fields, len(pieces), _settings("morse_smale", settings))

    def simplify(
        self, pieces: Sequence[_library.Field], earlier: Handle | None, settings: Mapping[str, Setting]
    ) -> Result:
        fields = (_library.Field * len(pieces))(*pieces)
        return self._run("simplify", fields, len(pieces), earlier, _settings("simplify", settings))

    def detect(self, image: _library.Field, settings: Mapping[str, Setting]) -> Result:
        return self._run("detect", image, _settings("track", settings))

    def track(self, detections: _library.Particles, settings: Mapping[str, Setting]) -> Result:
        return self._run("track", detections, _settings("track", settings))

    def read_particles(self, paths: Sequence[Any], columns: Sequence[str], decimal_mark: int) -> Result:
        names = _texts([text_of(name) for name in columns])
        return self._run("read_particles", _texts([os.fsencode(it) for it in paths]), len(paths), names, decimal_mark)
