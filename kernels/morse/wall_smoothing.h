// Laplacian smoothing of walls, in which no point strays from its cell; see src/morse/walls/smoothing.rs.
#pragma once

#include "domain/placement.h"

namespace thalweg {

THALWEG_FN void run(const KeySides& a, u64 polygon) {
  const u32 first = a.polygons[polygon], end = a.polygons[polygon + 1];
  for (u32 corner = first; corner < end; ++corner) {
    const u64 from = a.corners[corner], to = a.corners[corner + 1 < end ? corner + 1 : first];
    a.keys[2 * u64(corner)] = from << 32 | to;
    a.keys[2 * u64(corner) + 1] = to << 32 | from;
  }
}

// Half way to the mean of the neighbours. A side that one polygon alone has is on the rim, and a point there heeds no
// others.
THALWEG_FN void run(const SmoothWalls& a, u64 point) {
  // In cells. The rim has less, or a small wall would shrink to nothing.
  constexpr double LEEWAY = 0.5, LEEWAY_OF_RIM = 0.25;
  const u32 begin = a.sides.starts[point], end = a.sides.starts[point + 1];
  const Vector<double> own = point_in(a.points, point), centre = point_in(a.centres, point);
  Vector<double> pull, pull_of_rim;
  double on_rim = 0, cell = a.is_mesh ? 0 : 1;
  for (u32 n = begin; n < end; ++n) {
    const u32 other = a.sides.neighbours[n];
    const Vector<double> way = point_in(a.points, other) - own;
    pull = pull + way;
    if ((n == begin || a.sides.neighbours[n - 1] != other) && (n + 1 == end || a.sides.neighbours[n + 1] != other))
      pull_of_rim = pull_of_rim + way, on_rim += 1;
    if (a.is_mesh) cell = greater(cell, (point_in(a.centres, other) - centre).largest());
  }
  const Vector<double> moved = own + (on_rim > 0 ? pull_of_rim * (0.5 / on_rim) : pull * (0.5 / (end - begin)));
  THALWEG_AXES(axis) {
    // A wall keeps to the boundary, and to the cut at a seam.
    const bool wraps = is_periodic(a.grid, axis),
               is_at_end = centre[axis] <= 0 || centre[axis] >= a.grid.size[axis] - (wraps ? 0.5 : 1);
    const bool is_held = !a.is_mesh && is_at_end && (!wraps || on_rim > 0);
    const double leeway = is_held ? 0 : cell * (on_rim > 0 ? LEEWAY_OF_RIM : LEEWAY);
    a.smoothed[3 * point + axis] = greater(centre[axis] - leeway, lesser(moved[axis], centre[axis] + leeway));
  }
}

}  // namespace thalweg
