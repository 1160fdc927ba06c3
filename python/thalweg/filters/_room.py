"""An allocation that fails inside VTK ends the process, because its wrappers let no C++ exception into Python."""

from __future__ import annotations

import numpy as np


def need_room(size: int) -> None:
    """Raises MemoryError unless so many bytes can be had now. It touches none of them."""
    np.empty(size, "u1")
