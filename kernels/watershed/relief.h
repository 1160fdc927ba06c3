// A field as the watershed sees it: objects are valleys of the levels, on the graph of the domain's edges.
#pragma once

#include "domain/block.h"
#include "domain/metric.h"
#include "morse/extrema.h"

namespace thalweg {

THALWEG_FN u64 level_of(const ReliefView& relief, u64 vertex) {
  return height_of(relief.field, vertex).key ^ relief.reversal;
}

THALWEG_FN double value_at(const FieldView& field, u64 index) {
  return value_as_double(bits_at(field, index), field.format);
}

THALWEG_FN bool is_marked(const ReliefView& relief, u64 vertex) {
  return relief.markers.bytes.len > 0 && value_at(relief.markers, vertex) > 0;
}

THALWEG_FN u64 vertices_of(const GridView& grid) { return u64(grid.strides[2]) * grid.size[2]; }

// Hands `visit` so many vertices from `size * index` on, with their coordinates.
template <class Visit>
THALWEG_FN void for_stretch(const GridView& grid, u64 index, u32 size, Visit visit) {
  Coordinates place = coordinates_of(grid, index * size);
  const u64 end = lesser((index + 1) * size, vertices_of(grid));
  THALWEG_ROLLED
  for (u64 vertex = index * size; vertex < end; ++vertex, move_to_next_vertex(grid, place)) visit(vertex, place);
}

// Hands `visit` the vertices of a batch that may lie beside another label, with their coordinates and their own. A few
// more do no harm, so rows are compared whole, and a CPU takes all lanes at once. `WALLS` says whether OUTSIDE counts.
template <bool WALLS, class Visit>
THALWEG_FN void for_frontier(const DomainView& domain, const In<i32>& labels, u64 batch, Visit visit) {
  const GridView& grid = domain.grid;
  const i64 first = batch * BATCH, count = labels.len;
  const bool is_whole = first + BATCH <= count;
  i32 own[BATCH], differs[BATCH], all = OUTSIDE;
  if (is_whole) THALWEG_LANES(lane) own[lane] = labels[first + lane];
  if (!is_whole) THALWEG_LANES(lane) own[lane] = first + lane < count ? labels[first + lane] : OUTSIDE;
  THALWEG_LANES(lane) differs[lane] = domain.mesh.dimension > 0, all &= own[lane];
  if (all == OUTSIDE) return;
  const auto compare = [&](i64 start) {
    if (start >= 0 && start + BATCH <= count) {
      THALWEG_LANES(lane)
      differs[lane] |= (labels[start + lane] != own[lane]) & (WALLS | (labels[start + lane] != OUTSIDE));
    } else if (start + BATCH > 0 && start < count) {
      THALWEG_LANES(lane) differs[lane] = true;
    }
  };
  THALWEG_AXES(axis) {
    const i64 step = grid.strides[axis], round_the_back = step * (grid.size[axis] - 1);
    compare(first - step), compare(first + step);
    if (is_periodic(grid, axis)) compare(first - round_the_back), compare(first + round_the_back);
  }
  u32 lanes = 0;
  THALWEG_LANES(lane) lanes |= u32(differs[lane] & (own[lane] != OUTSIDE)) << lane;
  for (; lanes; lanes &= lanes - 1) {
    const u32 lane = BATCH == 1 ? 0 : lowest_bit(lanes);
    visit(u64(first + lane), coordinates_of(grid, first + lane), own[lane]);
  }
}

// One word of the set of vertices that pass a test.
template <class Predicate>
THALWEG_FN u64 vertices_where(const GridView& grid, u64 word, Predicate is_member) {
  u64 bits = 0;
  for_stretch(grid, word, 64,
              [&](u64 vertex, const Coordinates& place) { bits |= u64(is_member(vertex, place)) << vertex % 64; });
  return bits;
}

// Hands `visit` the other end of each edge at a vertex, holes too, and the edge: on a grid its direction, and on a mesh
// its cell.
template <class Visit>
THALWEG_FN void for_edges(const DomainView& domain, u64 vertex, const Coordinates& place, Visit visit) {
  if (domain.mesh.dimension > 0) {
    const Simplicial mesh{domain.mesh};
    return mesh.for_cofacets(vertex, [&](Cell edge) { visit(mesh.other_end(edge, vertex), u32(edge)); });
  }
  THALWEG_UNROLL
  for (u32 direction = 0; direction < 6; ++direction) {
    const u64 other = step_along(domain.grid, vertex, place.at[direction / 2], direction / 2, direction % 2 ? 1 : -1);
    if (other != NO_VERTEX) visit(other, direction);
  }
}

template <class Visit>
THALWEG_FN void for_neighbours(const DomainView& domain, u64 vertex, const Coordinates& place, Visit visit) {
  for_edges(domain, vertex, place, [&](u64 other, u32 edge) {
    if (!is_hole(domain.holes, other)) visit(other, edge);
  });
}

// The short way in space from one vertex to another.
THALWEG_FN Vector<double> way_between(const SpaceView& space, u64 from, const Coordinates& start, u64 to,
                                      const Coordinates& end) {
  const GridView& grid = space.domain.grid;
  Vector<double> way;
  if (is_bent(space)) way = place_of_vertex(space, to) - place_of_vertex(space, from);
  THALWEG_AXES(axis) {
    const i64 size = grid.size[axis], steps = i64(end.at[axis]) - start.at[axis];
    const i64 periods = !is_periodic(grid, axis) ? 0 : 2 * steps > size ? -1 : 2 * steps < -size ? 1 : 0;
    THALWEG_AXES(row) {
      way[row] += is_bent(space) ? double(periods) * space.periods.vectors[3 * axis + row]
                                 : double(steps + periods * size) * space.placement.matrix[3 * row + axis];
    }
  }
  return way;
}

THALWEG_FN double distance_between(const SpaceView& space, u64 from, const Coordinates& start, u64 to) {
  return length_of(way_between(space, from, start, to, coordinates_of(space.domain.grid, to)));
}

THALWEG_FN void run(const LevelVertices& a, u64 index) { a.levels[index] = level_of(a.relief, a.vertices[index]); }

THALWEG_FN void run(const MapLabels& a, u64 batch) {
  for (u64 vertex = batch * BATCH; vertex < lesser((batch + 1) * BATCH, a.labels.len); ++vertex) {
    if (const i32 label = a.labels[vertex]; label != OUTSIDE) a.labels[vertex] = a.new_labels[label];
  }
}

// The lowest level comes first, and then the first vertex that has it.
THALWEG_FN void run(const FindBottoms& a, u64 vertex) {
  const i32 label = a.labels[vertex];
  if (label == OUTSIDE) return;
  const u64 level = level_of(a.relief, vertex);
  if (!a.is_second_pass) return lower_to(a.levels[label], level);
  if (level == a.levels[label]) lower_to(a.vertices[label], vertex);
}

}  // namespace thalweg
