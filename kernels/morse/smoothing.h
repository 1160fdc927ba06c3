// Laplacian smoothing of polylines that share points. A point that only ends lines has no neighbours here, and stays.
#pragma once

#include "device/index_set.h"
#include "domain/placement.h"

namespace thalweg {

// A step joins a cell and a facet. It is kept with the cell: in an even place if the facet pulls the cell, and in the
// next one if the cell pulls the facet.
THALWEG_FN void run(const LinkPoints& a, u64 line) {
  with_domain(a.domain, [&](auto domain) {
    for (i32 n = a.offsets[line] + 1; n + 1 < a.offsets[line + 1]; ++n) {
      for (i32 side = -1; side <= 1; side += 2) {
        const i32 point = a.connectivity[n], other = a.connectivity[n + side];
        const bool is_facet = domain.dimension(a.cells[point]) < domain.dimension(a.cells[other]);
        const i32 upper = is_facet ? other : point, lower = is_facet ? point : other;
        const u32 place = 2 * domain.facet_number(a.cells[upper], a.cells[lower]) + is_facet;
        poke(a.pulls[PULLS * u64(upper) + place], lower);
      }
    }
  });
}

THALWEG_FN void run(const MarkPulls& a, u64 word) {
  a.words[word] = word_where(word, a.pulls.len, [&](u64 place) { return a.pulls[place] >= 0; });
}

THALWEG_FN void run(const KeyPulls& a, u64 index) {
  const u64 place = a.places[index], upper = place / PULLS, lower = a.pulls[place];
  a.places[index] = place % 2 ? lower << 32 | upper : upper << 32 | lower;
}

// Half way to the mean of the neighbours. All the way would leave a zigzag as it is.
THALWEG_FN void run(const SmoothPoints& a, u64 point) {
  const u32 begin = a.pulls.starts[point], end = a.pulls.starts[point + 1];
  double pull[3] = {};
  for (u32 n = begin; n < end; ++n) {
    const u64 other = a.pulls.neighbours[n];
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) pull[axis] += a.points[3 * other + axis] - a.points[3 * point + axis];
    if (!a.grid.periodic) continue;
    const u32 seam = seams_between(a.grid, a.cells[point], a.cells[other]);
    add_periods(a.periods, seam, a.cells[point] & seam ? 1 : -1, pull);
  }
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    const double own = a.points[3 * point + axis];
    a.smoothed[3 * point + axis] = begin < end ? own + pull[axis] / (2.0 * (end - begin)) : own;
  }
}

}  // namespace thalweg
