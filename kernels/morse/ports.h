// The arrays that describe critical points and separatrices to users.
#pragma once

#include "domain/placement.h"
#include "morse/arcs.h"

namespace thalweg {

THALWEG_FN i64 public_id(const DomainView& view, Cell cell) {
  return cell & LONE ? -1 : with_domain(view, [&](auto domain) { return i64(domain.id(cell)); });
}

THALWEG_FN bool is_on_boundary(const DomainView& view, Cell cell) {
  return with_domain(view, [&](auto domain) { return domain.is_on_boundary(plain(cell)); });
}

THALWEG_FN void run(const PointArrays& a, u64 point) {
  const Cell cell = a.points.cells[point];
  const u32 index = index_of(a.points, u32(point));
  a.dimensions[point] = i8(index);
  a.cell_ids[point] = public_id(a.domain, cell);
  a.vertex_ids[point] = i64(a.points.vertices[point]);
  a.on_boundary[point] = is_on_boundary(a.domain, cell);
  a.manifold_ids[point] = index == 0 || index == a.points.dimension ? i32(point - first_of_index(a.points, index)) : -1;
  store_bits(a.values, point, a.points.format, a.points.values[point]);
}

THALWEG_FN void run(const LineArrays& a, u64 line) {
  const PointsView& points = a.lines.points;
  const u64 arc = a.lines.ids[line];
  const u32 lower = a.lines.ends[2 * arc], upper = a.lines.ends[2 * arc + 1], type = index_of(points, lower);
  a.types[line] = i8(type);
  a.sources[line] = public_id(a.domain, points.cells[type == 0 ? upper : lower]);
  a.destinations[line] = public_id(a.domain, points.cells[type == 0 ? lower : upper]);
  a.multiplicities[line] = a.arc_multiplicities[arc];
  // Cancelling past a strangulation can leave an arc whose upper end has the lower value.
  const bool falls = key_of(points.values[upper], points.format) < key_of(points.values[lower], points.format);
  store_bits(a.minima, line, points.format, points.values[falls ? upper : lower]);
  store_bits(a.maxima, line, points.format, points.values[falls ? lower : upper]);
  a.differences[line] =
      gap_as_double(gap_between(points.values[upper], points.values[lower], points.format), points.format);
  a.on_boundary[line] =
      i8(is_on_boundary(a.domain, points.cells[lower]) + is_on_boundary(a.domain, points.cells[upper]));
}

}  // namespace thalweg
