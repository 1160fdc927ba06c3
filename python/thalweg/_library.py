"""`include/thalweg.h`, for ctypes."""

from __future__ import annotations

import ctypes
import functools
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any


class ThalwegError(RuntimeError):
    """A job has failed. The message names the cause."""


class Cancelled(ThalwegError):
    """The progress callback has stopped a job."""


class ThalwegWarning(UserWarning):
    """A job has left something out, or doubts its input."""


class Field(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("values", c_void_p),
        ("dims", c_size_t * 3),
        ("components", c_size_t),
        ("hidden", c_void_p),
        ("start", c_int32 * 3),
        ("origin", c_double * 3),
        ("spacing", c_double * 3),
        ("direction", c_double * 9),
        ("coordinates", c_void_p),
        ("cell_count", c_size_t),
        ("cell_types", c_void_p),
        ("offsets", c_void_p),
        ("connectivity", c_void_p),
        ("ghost_layers", c_size_t * 6),
        ("ghosts", c_void_p),
        ("global_ids", c_void_p),
    )


class Particles(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        ("positions", c_void_p),
        ("frames", c_void_p),
        ("times", c_void_p),
        ("kinds", c_void_p),
        ("step_count", c_size_t),
        ("step_sizes", c_void_p),
        ("step_times", c_void_p),
    )


class Array(ctypes.Structure):
    _fields_ = (
        ("port", c_size_t),
        ("piece", c_size_t),
        ("role", c_int),
        ("name", c_char_p),
        ("type", c_char_p),
        ("components", c_size_t),
        ("tuples", c_size_t),
        ("values", c_void_p),
    )


Progress = ctypes.CFUNCTYPE(c_bool, c_void_p, c_double, c_char_p)
Message = ctypes.CFUNCTYPE(None, c_void_p, c_bool, c_char_p)

CANCELLED = 2


class Status(c_int):
    """Marks a function whose failure is an exception."""


HANDLE, RESULT, TEXTS = c_void_p, POINTER(c_void_p), POINTER(c_char_p)

# What each function returns, and what it takes.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "has_gpu_code": (c_bool,),
    "check_gpu": (Status,),
    "engine_new": (HANDLE,),
    "engine_free": (None, HANDLE),
    "engine_watch": (Status, HANDLE, Progress, Message, c_void_p),
    "morse_smale_settings": (HANDLE,),
    "simplify_settings": (HANDLE,),
    "track_settings": (HANDLE,),
    "settings_free": (None, HANDLE),
    "settings_set": (Status, HANDLE, c_char_p, c_double),
    "settings_choose": (Status, HANDLE, c_char_p, c_char_p),
    "morse_smale": (Status, HANDLE, POINTER(Field), c_size_t, HANDLE, RESULT),
    "simplify": (Status, HANDLE, POINTER(Field), c_size_t, HANDLE, HANDLE, RESULT),
    "detect": (Status, HANDLE, POINTER(Field), HANDLE, RESULT),
    "track": (Status, HANDLE, POINTER(Particles), HANDLE, RESULT),
    "frame_times": (Status, POINTER(Particles), c_double, RESULT),
    "read_particles": (Status, HANDLE, TEXTS, c_size_t, TEXTS, c_int32, RESULT),
    "is_particle_table": (c_bool, c_char_p),
    "find_columns": (Status, TEXTS, c_size_t, c_char_p, c_bool, POINTER(c_int32)),
    "result_free": (None, HANDLE),
    "result_take_complex": (HANDLE, HANDLE),
    "result_lend": (c_void_p, HANDLE, c_size_t),
    "release": (None, c_void_p),
    "result_status": (c_char_p, HANDLE),
    "result_device": (c_char_p, HANDLE),
    "result_critical": (c_size_t, HANDLE, c_size_t),
    "result_array": (POINTER(Array), HANDLE, c_size_t),
}


@functools.cache
def function(name: str) -> Any:
    """The library is loaded only now, so that a client of ParaView needs none."""
    try:
        found = ctypes.CDLL(str(Path(__file__).with_name("libthalweg.so")))[f"thalweg_{name}"]
    except OSError as error:
        raise ThalwegError(f"the library cannot be loaded on this machine, so build it here: {error}") from None
    found.restype, *found.argtypes = FUNCTIONS[name]
    return found


def call(name: str, *arguments: Any) -> Any:
    outcome = function(name)(*arguments)
    if isinstance(outcome, Status) and outcome.value != 0:
        raise (Cancelled if outcome.value == CANCELLED else ThalwegError)(call("last_error"))
    return outcome.decode() if isinstance(outcome, bytes) else outcome


def version() -> str:
    """That of the library."""
    return str(call("version"))


def has_gpu_code() -> bool:
    """Whether the library was built with nvcc. If not, it runs on the CPU alone."""
    return bool(call("has_gpu_code"))


def gpu_problem() -> str | None:
    """Why no GPU can be used, or None if one can."""
    try:
        call("check_gpu")
    except ThalwegError as error:
        return str(error)
    return None
