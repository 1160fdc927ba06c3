// Volumes, centroids, bounds and integrals of regions; see src/watershed/measures.rs.
#pragma once

#include "watershed/dual.h"
#include "watershed/sums.h"

namespace thalweg {

// Hands `add` each vertex of a stretch that is in a region, and its weight. Calls `finish` after each run of one label.
template <class Add, class Finish>
THALWEG_FN void for_runs(const DualView& dual, const In<i32>& labels, u64 stretch, Add add, Finish finish) {
  const u64 end = lesser((stretch + 1) * SUMMED_STRETCH, labels.len);
  i32 all = OUTSIDE;
  for (u64 vertex = stretch * SUMMED_STRETCH; vertex < end; ++vertex) all &= labels[vertex];
  if (all == OUTSIDE) return;
  for_stretch(dual.space.domain.grid, stretch, SUMMED_STRETCH, [&](u64 vertex, const Coordinates& place) {
    const i32 label = labels[vertex];
    if (label == OUTSIDE) return;
    add(label, vertex, place, is_bent(dual.space) ? volume_at(dual, vertex, place) : 1.0);
    if (vertex + 1 == end || labels[vertex + 1] != label) finish(u64(label));
  });
}

THALWEG_FN bool is_on_border(const DomainView& domain, u64 vertex, const Coordinates& place) {
  if (domain.mesh.dimension > 0) return domain.mesh.on_boundary[vertex];
  bool found = false;
  THALWEG_AXES(axis) found |= is_on_plane(domain.grid, axis, place.at[axis]);
  return found;
}

// Places count from the region's extremum, by the short way across a seam.
THALWEG_FN void run(const MeasureShapes& a, u64 stretch) {
  const SpaceView& space = a.dual.space;
  struct {
    u64 count = 0;
    double volume = 0;
    Vector<double> moment, low, high;
    Coordinates origin = {};
    bool touches_border = false;
  } part, empty;
  const auto add = [&](i32 label, u64 vertex, const Coordinates& place, double weight) {
    if (part.count == 0) part.origin = coordinates_of(space.domain.grid, a.bottoms[label]);
    const Vector<double> way = way_between(space, a.bottoms[label], part.origin, vertex, place);
    part.count += 1, part.volume += weight, part.moment = part.moment + way * weight;
    THALWEG_AXES(n) part.low[n] = lesser(part.low[n], way[n]), part.high[n] = greater(part.high[n], way[n]);
    part.touches_border |= is_on_border(space.domain, vertex, place);
  };
  for_runs(a.dual, a.labels, stretch, add, [&](u64 label) {
    add_term(a.sums, 4 * label, part.volume);
    THALWEG_AXES(n) add_term(a.sums, 4 * label + 1 + n, part.moment[n]);
    if (!a.sums.is_second_pass) {
      atomic_add(a.counts[label], part.count);
      if (part.touches_border) poke(a.touches_border[label], u8(1));
      THALWEG_AXES(n) {
        lower_to(a.reaches[6 * label + 2 * n], ~same_bits<u64>(0 - part.low[n]));
        lower_to(a.reaches[6 * label + 2 * n + 1], ~same_bits<u64>(part.high[n]));
      }
    }
    part = empty;
  });
}

THALWEG_FN void run(const Integrate& a, u64 stretch) {
  double sum = 0;
  const auto add = [&](i32, u64 vertex, const Coordinates&, double weight) {
    sum += weight * value_at(a.field, vertex * a.components + a.component);
  };
  for_runs(a.dual, a.labels, stretch, add,
           [&](u64 label) { add_term(a.sums, label * a.components + a.component, sum), sum = 0; });
}

THALWEG_FN void run(const MeasureWays& a, u64 index) {
  const GridView& grid = a.space.domain.grid;
  const u64 from = a.from[index], to = a.to[index];
  store_point(a.ways, index, way_between(a.space, from, coordinates_of(grid, from), to, coordinates_of(grid, to)));
}

}  // namespace thalweg
