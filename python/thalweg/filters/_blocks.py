"""The blocks of a topology filter's input. Each is a domain of its own, and its partitions are its pieces."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _library
from .._engine import Output, Result, Role
from .._library import ThalwegError
from ._fields import Choice, field_of
from ._grids import dims_of, is_grid
from ._outputs import fill, name_device, one_after_another

SEGMENTATION = 3


def _children(iterator: Any) -> Iterator[Any]:
    iterator.InitTraversal()
    while not iterator.IsDoneWithTraversal():
        yield iterator.GetCurrentDataObject()
        iterator.GoToNextItem()


def leaves_of(data: Any) -> list[Any]:
    return list(_children(data.NewIterator())) if data.IsA("vtkCompositeDataSet") else [data]


def _domains(node: Any, indices: Iterator[int]) -> list[list[tuple[int, Any]]]:
    """For each domain, its pieces that have points, with their flat indices."""
    index = next(indices)
    if node is None or not node.IsA("vtkDataObjectTree"):
        leaves = [] if node is None else leaves_of(node)
        pieces = [(index, leaf) for leaf in leaves if leaf.IsA("vtkDataSet") and leaf.GetNumberOfPoints() > 0]
        if len(pieces) > 1:
            raise ThalwegError(f"the input is AMR in {len(pieces)} partitions; join them with Resample To Image")
        return [pieces] if pieces else []
    iterator = node.NewTreeIterator()
    iterator.VisitOnlyLeavesOff()
    iterator.TraverseSubTreeOff()
    iterator.SkipEmptyNodesOff()
    domains = [domain for child in _children(iterator) for domain in _domains(child, indices)]
    return [list(itertools.chain(*domains))] if domains and node.IsA("vtkPartitionedDataSet") else domains


def _is_cloud(data: Any) -> bool:
    if data.IsA("vtkPolyData"):
        return bool(data.GetNumberOfVerts() == data.GetNumberOfCells())
    return bool(data.IsA("vtkUnstructuredGrid") and data.GetMaxCellSize() < 2)


def _thick_axes(data: Any) -> list[bool]:
    return [size > 1 for size in dims_of(data)] if is_grid(data) else [True] * 3


class _Block(NamedTuple):
    domain: int
    flat_index: int
    pieces: list[_library.Field]
    # For each: its place among the domain's, and whether its values are on cells.
    places: list[tuple[int, bool]]


class FieldInput:
    def __init__(self, data: Any, choice: Choice, advice: str) -> None:
        if not data.IsA("vtkDataSet") and not data.IsA("vtkCompositeDataSet"):
            raise ThalwegError(f"the input is a {data.GetClassName()}, not a grid or a mesh; {advice}")
        # A filter further down may use this after the pipeline has released the input.
        self._data = data.NewInstance()
        self._data.ShallowCopy(data)
        domains = _domains(self._data, itertools.count())
        if not domains:
            raise ThalwegError("the input has no points")
        self._has_other_blocks = len(domains) > 1
        self._blocks: list[_Block] = []
        # No other array has the same time.
        self.array_times: list[int] = []
        for number, domain in enumerate(domains):
            found = [(piece, *choice.find(piece)) for _, piece in domain]
            if all(array is None for _, array, _ in found):
                continue
            with self._naming(domain[0][0]):
                if all(_is_cloud(piece) for _, piece in domain):
                    raise ThalwegError(f"the input is loose points, not a grid or a mesh; {advice}")
                block, thick = _Block(number, domain[0][0], [], []), np.any([_thick_axes(it) for _, it in domain], 0)
                for place, (piece, array, is_on_cells) in enumerate(found):
                    # Such a piece is a face of another, and has none of the whole's cells.
                    if is_on_cells and (thick != _thick_axes(piece)).any():
                        continue
                    if array is None:
                        raise ThalwegError(f"in one of its pieces, {choice.missing_in(piece)}")
                    self.array_times.append(array.GetMTime())
                    block.pieces.append(field_of(piece, array, is_on_cells, choice.component))
                    block.places.append((place, is_on_cells))
            self._blocks.append(block)
        if not self._blocks:
            raise ThalwegError(choice.missing_in(domains[0][0][1]))

    @contextlib.contextmanager
    def _naming(self, flat_index: int) -> Iterator[None]:
        try:
            yield
        except ThalwegError as error:
            raise ThalwegError(f"block {flat_index}: {error}") if self._has_other_blocks else error from None

    def run(self, job: Callable[[int, Sequence[_library.Field]], Result], outputs: Sequence[Any]) -> str:
        """Runs `job` on each block, fills the outputs, and returns the status."""
        # A composite's shallow copy has blocks of its own, which share only their arrays.
        outputs[SEGMENTATION].ShallowCopy(self._data)
        labelled = _domains(outputs[SEGMENTATION], itertools.count())
        parts: list[list[tuple[int, Sequence[Output]]]] = [[] for _ in outputs]
        for number, block in enumerate(self._blocks):
            with self._naming(block.flat_index):
                result = job(number, block.pieces)
            for piece, (place, is_on_cells) in enumerate(block.places):
                _, data = labelled[block.domain][place]
                role = Role.CELL_DATA if is_on_cells else Role.POINT_DATA
                fill(data, [output._replace(role=role) for output in result.of_port(SEGMENTATION, piece)])
                name_device(data, result.device)
            for port, blocks in enumerate(parts):
                blocks += [] if port == SEGMENTATION else [(block.flat_index, result.of_port(port))]
        for output, blocks in zip(outputs, parts):
            fill(output, blocks[0][1] if len(blocks) == 1 else one_after_another(blocks))
            name_device(output, result.device)
        return (
            f"Ran on {len(self._blocks)} blocks. The last: {result.status}" if len(self._blocks) > 1 else result.status
        )
