// Listing the arcs of a complex, saddle by saddle: down to minima, between saddles, and up to maxima.
#pragma once

#include "morse/extrema.h"
#include "morse/path_counts.h"

namespace thalweg {

THALWEG_FN u32 index_of(const PointsView& points, u32 point) {
  return (point >= points.starts[1]) + (point >= points.starts[2]) + (point >= points.starts[3]);
}

THALWEG_FN u32 first_of_index(const PointsView& points, u32 index) {
  return index == 0 ? 0 : index == 1 ? points.starts[1] : index == 2 ? points.starts[2] : points.starts[3];
}

struct Arc {
  u32 lower, upper, paths;
  bool is_odd;
  // Of a saddle's two ways to an extremum, the one that the arc takes.
  u32 side;
};

// Hands `emit` the arcs of one source. With `joined`, a saddle's two paths to one extremum are one arc.
template <class Emit>
THALWEG_FN void arcs_of(const GraphView& graph, u64 source, bool joined, Emit emit) {
  const PointsView& points = graph.points;
  const u64 descending = graph.minima_of.len / 2, ascending_from = descending + graph.connected;
  if (source >= descending && source < ascending_from) {
    const u32 row = u32(source - descending);
    for (u64 n = 0; n < graph.rows.lengths[row]; ++n) {
      const Entry entry = graph.rows.entries[graph.rows.starts[row] + n];
      emit(Arc{points.starts[1] + saddle_of(entry), points.starts[2] + row, entry.paths, is_odd(entry), 0});
    }
    return;
  }
  const bool is_down = source < descending;
  const u64 rank = is_down ? source : source - ascending_from;
  const In<i32> extrema = is_down ? graph.minima_of : graph.maxima_of;
  const u32 saddle = first_of_index(points, is_down ? 1 : points.dimension - 1) + u32(rank);
  const bool is_double = joined && extrema[2 * rank] == extrema[2 * rank + 1];
  for (u32 side = 0; side < (is_double ? 1 : 2); ++side) {
    if (extrema[2 * rank + side] == OUTSIDE) continue;
    const u32 extremum = first_of_index(points, is_down ? 0 : points.dimension) + extrema[2 * rank + side];
    emit(Arc{is_down ? extremum : saddle, is_down ? saddle : extremum, is_double ? 2u : 1u, !is_double, side});
  }
}

THALWEG_FN void run(const CountArcs& a, u64 source) {
  u64 count = 0;
  arcs_of(a.graph, source, a.joined, [&](Arc) { ++count; });
  a.offsets[source] = count;
}

THALWEG_FN void run(const ListArcs& a, u64 source) {
  u64 n = a.offsets[source];
  arcs_of(a.graph, source, a.joined, [&](Arc arc) {
    a.ends[2 * n] = i32(arc.lower);
    a.ends[2 * n + 1] = i32(arc.upper);
    a.types[n] = i8(index_of(a.graph.points, arc.lower));
    a.multiplicities[n] = arc.paths;
    a.is_odd[n] = arc.is_odd;
    a.sides[n++] = u8(arc.side);
  });
}

}  // namespace thalweg
