"""What a job gives, as NumPy arrays."""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._header import Column
from ._library import Handle, call

Values = NDArray[Any]


class Loan:
    """The values of one array. Those who hold a view of them keep the result alive."""

    def __init__(self, result: Handle, number: int, column: Column) -> None:
        shape = (column.tuples, column.components) if column.components > 1 else (column.tuples,)
        kind = np.dtype(column.type.decode().lower()).str
        self.result, self.number = result, number
        self.__array_interface__ = {"version": 3, "shape": shape, "typestr": kind, "data": (column.values, False)}


class Output(NamedTuple):
    # Valid while the result is.
    column: Column
    place: str
    name: str
    values: Values


class Result:
    def __init__(self, address: int | None) -> None:
        self._handle = handle = Handle("result", address)
        self.complex = Handle("result", call("result_take_complex", handle))
        self.status: str = call("result_status", handle)
        self.device: str = call("result_device", handle)
        self.critical: list[int] = [call("result_critical", handle, index) for index in range(4)]
        self.outputs: list[Output] = []
        while pointer := call("result_column", handle, len(self.outputs)):
            column = pointer.contents
            if column.type == b"String":
                texts = ctypes.string_at(column.values, column.size).decode(errors="surrogateescape")
                values = np.array(texts.split("\0")[:-1], object)
            else:
                values = np.asarray(Loan(handle, len(self.outputs), column))
            self.outputs.append(Output(column, column.place.decode(), column.name.decode(errors="replace"), values))

    def of_port(self, port: int) -> list[Output]:
        return [output for output in self.outputs if output.column.port == port]
