// The arrays that describe critical points and separatrices to users.
#pragma once

#include "morse/arcs.h"

namespace thalweg {

THALWEG_FN void run(const PointArrays& a, u64 point) {
  const Cell cell = a.points.cells[point];
  const u32 index = dimension_of(cell);
  a.dimensions[point] = i8(index);
  a.cell_ids[point] = i64(id_of(a.grid, cell));
  a.vertex_ids[point] = a.points.vertices[point];
  a.on_boundary[point] = is_on_boundary(a.grid, cell);
  a.manifold_ids[point] = index == 0 || index == a.points.dimension ? i32(point - first_of_index(a.points, index)) : -1;
  store_bits(a.values, point, a.points.format, a.points.values[point]);
}

THALWEG_FN void run(const LineArrays& a, u64 line) {
  const PointsView& points = a.lines.points;
  const u64 arc = a.lines.ids[line];
  const u32 lower = a.lines.ends[2 * arc], upper = a.lines.ends[2 * arc + 1], type = index_of(points, lower);
  a.types[line] = i8(type);
  a.sources[line] = i64(id_of(a.grid, points.cells[type == 0 ? upper : lower]));
  a.destinations[line] = i64(id_of(a.grid, points.cells[type == 0 ? lower : upper]));
  a.multiplicities[line] = a.arc_multiplicities[arc];
  // Cancelling past a strangulation can leave an arc whose upper end has the lower value.
  const bool falls = key_of(points.values[upper], points.format) < key_of(points.values[lower], points.format);
  store_bits(a.minima, line, points.format, points.values[falls ? upper : lower]);
  store_bits(a.maxima, line, points.format, points.values[falls ? lower : upper]);
  a.differences[line] =
      gap_as_double(gap_between(points.values[upper], points.values[lower], points.format), points.format);
  a.on_boundary[line] = i8(is_on_boundary(a.grid, points.cells[lower]) + is_on_boundary(a.grid, points.cells[upper]));
}

}  // namespace thalweg
