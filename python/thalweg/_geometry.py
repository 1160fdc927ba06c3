"""One port of a result."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ._engine import Output, Role, Values


class Geometry(dict[str, Values]):
    """Points, cells and the arrays on both, which are found by their names: `geometry["CellDimension"]`."""

    points: Values
    """x, y and z of each point. x runs along the last axis of an image."""
    offsets: Values
    """Where each cell starts in `connectivity`, and then where the last one ends."""
    connectivity: Values
    """The indices of the cells' points."""
    point_data: dict[str, Values]
    cell_data: dict[str, Values]

    def __init__(self, outputs: Iterable[Output]) -> None:
        self.points, self.offsets, self.connectivity = np.zeros((0, 3)), np.zeros(1, "i4"), np.zeros(0, "i4")
        self.point_data, self.cell_data = {}, {}
        for _, _, role, name, values in outputs:
            if role == Role.POINTS:
                self.points = values
            elif role == Role.OFFSETS:
                self.offsets = values
            elif role in (Role.VERTICES, Role.LINES, Role.POLYGONS):
                self.connectivity = values
            else:
                (self.cell_data if role == Role.CELL_DATA else self.point_data)[name] = values
        super().__init__(self.point_data, **self.cell_data)

    def cells(self) -> list[Values]:
        """For each cell, the indices of its points."""
        return [self.connectivity[start:end] for start, end in zip(self.offsets[:-1], self.offsets[1:])]

    def __repr__(self) -> str:
        return f"<{len(self.points)} points and {len(self.offsets) - 1} cells, with {', '.join(self) or 'no arrays'}>"
