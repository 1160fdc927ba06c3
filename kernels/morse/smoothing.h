// Laplacian smoothing of polylines that share points. A point that only ends lines has no neighbours here, and stays.
#pragma once

#include "domain/grid.h"

namespace thalweg {

THALWEG_FN void run(const LinkPoints& a, u64 line) {
  for (i32 n = a.offsets[line] + 1; n + 1 < a.offsets[line + 1]; ++n) {
    const i32 point = a.connectivity[n];
    for (i32 side = -1; side <= 1; side += 2) {
      const i32 other = a.connectivity[n + side];
      poke(a.neighbours[6 * u64(point) + direction_between(a.grid, a.cells[point], a.cells[other])], other);
    }
  }
}

// Half way to the mean of the neighbours. All the way would leave a zigzag as it is.
THALWEG_FN void run(const SmoothPoints& a, u64 point) {
  for (u32 axis = 0; axis < 3; ++axis) {
    const double own = a.points[3 * point + axis];
    double pull = 0, count = 0;
    for (Direction direction = 0; direction < 6; ++direction) {
      const i32 other = a.neighbours[6 * point + direction];
      if (other < 0) continue;
      pull += a.points[3 * u64(other) + axis] - own;
      count += 2;
    }
    a.smoothed[3 * point + axis] = count > 0 ? own + pull / count : own;
  }
}

}  // namespace thalweg
