// Where cells lie in space; see src/domain/placement.rs.
#pragma once

#include "domain/domain.h"

namespace thalweg {

// The top bits of a slot say how its cell is drawn:
//
//   L z y x . . . slot      x, y, z: a period away along that axis, across the seam from where it is
//                           L: a vertex that stands for a maximum without a cell
constexpr u32 SEAM_SHIFT = 60;

THALWEG_FN Cell plain(Cell cell) { return cell & ((u64(1) << SEAM_SHIFT) - 1); }

// The copy of `cell` that lies beside `other`, which it touches.
THALWEG_FN Cell beside(const GridView& grid, Cell cell, Cell other) {
  return cell | u64(seams_between(grid, cell, other)) << SEAM_SHIFT;
}

// Adds the periods of some axes to a point, `times` over.
THALWEG_FN void add_periods(const Periods& periods, u32 axes, double times, double (&point)[3]) {
  THALWEG_UNROLL
  for (u32 n = 0; n < 9; ++n) {
    if (axes >> n / 3 & 1) point[n % 3] += times * periods.vectors[n];
  }
}

template <class Domain>
THALWEG_FN void mean_of_vertices(const PlaceCells& a, const Domain& domain, Cell cell, double (&point)[3]) {
  double count = 0;
  domain.for_vertices(cell, [&](u64 vertex) {
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) point[axis] += load_as<double>(a.coordinates[8 * (3 * vertex + axis)]);
    add_periods(a.periods, seams_between(a.domain.grid, cell, 8 * vertex), 1, point);
    count += 1;
  });
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) point[axis] /= count;
}

THALWEG_FN void run(const PlaceCells& a, u64 index) {
  const Cell cell = plain(a.cells[index]);
  double point[3] = {};
  if (a.coordinates.len > 0) {
    with_domain(a.domain, [&](auto domain) { mean_of_vertices(a, domain, cell, point); });
  } else {
    const Coordinates c = doubled_coordinates(a.domain.grid, cell);
    const PlacementView& p = a.placement;
    const double i = p.start[0] + 0.5 * c.at[0], j = p.start[1] + 0.5 * c.at[1], k = p.start[2] + 0.5 * c.at[2];
    THALWEG_UNROLL
    for (u32 row = 0; row < 3; ++row) {
      const double* m = p.matrix + 3 * row;
      point[row] = m[0] * i + m[1] * j + m[2] * k + p.origin[row];
    }
  }
  // A vertex at a seam is the first of its axis, and any other cell there is the last.
  if (const u32 seams = a.cells[index] >> SEAM_SHIFT & 7) add_periods(a.periods, seams, axes_of(cell) ? -1 : 1, point);
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) a.points[3 * index + axis] = point[axis];
}

}  // namespace thalweg
