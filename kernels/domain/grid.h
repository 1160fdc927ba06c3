// The cells of a grid, by slot: 8 * lowest vertex + axes. See src/domain/grid.rs.
#pragma once

#include "domain/field.h"

namespace thalweg {

using Cell = u64;

// Half a step along an axis, from a cell to a facet or a cofacet: 2 * axis, plus 1 if the coordinate grows.
using Direction = u32;

THALWEG_FN Direction opposite(Direction direction) { return direction ^ 1; }
THALWEG_FN u32 axes_of(Cell cell) { return cell & 7; }
THALWEG_FN u64 anchor_of(Cell cell) { return cell >> 3; }
THALWEG_FN u32 dimension_of(Cell cell) { return (cell & 1) + (cell >> 1 & 1) + (cell >> 2 & 1); }
THALWEG_FN bool leads_to_facet(Cell cell, Direction direction) { return cell >> (direction / 2) & 1; }

THALWEG_FN u32 stride(const GridView& grid, u32 axis) { return pick_of_three(grid.strides, axis); }

// A facet always exists. A step off the grid lands on an unused slot at its far side, or past the last slot.
THALWEG_FN Cell step(const GridView& grid, Cell cell, Direction direction) {
  const u32 axis = direction / 2;
  const i64 vertices = i64(direction & 1) + i64(leads_to_facet(cell, direction)) - 1;
  return (cell ^ (1 << axis)) + vertices * stride(grid, axis) * 8;
}

// The direction from a cell to one of its facets or cofacets.
THALWEG_FN Direction direction_between(const GridView& grid, Cell from, Cell to) {
  const Direction back = 2 * lowest_bit(axes_of(from ^ to));
  return back + (step(grid, from, back) != to);
}

// Direction `n` of the two or four along one or two axes.
THALWEG_FN Direction nth_direction(u32 axes, u32 n) { return 2 * lowest_bit(n < 2 ? axes : axes & (axes - 1)) + n % 2; }

// As `step` in the nth direction along a face's own axes, and along the axes that an edge lacks, with less arithmetic.
THALWEG_FN Cell edge_of(const GridView& grid, Cell face, u32 n) {
  const u32 axis = nth_direction(axes_of(face), n) / 2;
  return (face ^ (1 << axis)) + (n % 2 ? u64(stride(grid, axis)) * 8 : 0);
}

THALWEG_FN Cell face_at(const GridView& grid, Cell edge, u32 n) {
  const u32 axis = nth_direction(7 ^ axes_of(edge), n) / 2;
  return (edge ^ (1 << axis)) - (n % 2 ? 0 : u64(stride(grid, axis)) * 8);
}

struct Coordinates {
  u32 at[3];
};

THALWEG_FN Coordinates coordinates_of(const GridView& grid, u64 vertex) {
  const u32 row = u32(vertex) / grid.size[0];
  return {{u32(vertex) % grid.size[0], row % grid.size[1], row / grid.size[1]}};
}

// Coordinates in half steps: odd along the axes of the cell.
THALWEG_FN Coordinates doubled_coordinates(const GridView& grid, Cell cell) {
  Coordinates c = coordinates_of(grid, anchor_of(cell));
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) c.at[axis] = 2 * c.at[axis] + (cell >> axis & 1);
  return c;
}

THALWEG_FN u64 id_of(const GridView& grid, Cell cell) {
  const Coordinates c = doubled_coordinates(grid, cell);
  return c.at[0] + (2 * u64(grid.size[0]) - 1) * (c.at[1] + (2 * u64(grid.size[1]) - 1) * c.at[2]);
}

THALWEG_FN Cell cell_with_id(const GridView& grid, u64 id) {
  Cell cell = 0;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    const u64 size = 2 * u64(grid.size[axis]) - 1, doubled = id % size;
    cell += doubled / 2 * stride(grid, axis) * 8 + (doubled % 2 << axis);
    id /= size;
  }
  return cell;
}

// Whether a coordinate in whole steps lies on a boundary plane. A flat axis has none.
THALWEG_FN bool is_on_plane(u32 coordinate, u32 size) {
  return size > 1 && (coordinate == 0 || coordinate == size - 1);
}

THALWEG_FN bool is_on_boundary(const GridView& grid, Cell cell) {
  const Coordinates c = coordinates_of(grid, anchor_of(cell));
  bool found = false;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) found |= !(cell >> axis & 1) && is_on_plane(c.at[axis], grid.size[axis]);
  return found;
}

// Visits the vertices of a cell other than its anchor.
template <class Visit>
THALWEG_FN void for_other_vertices(const GridView& grid, Cell cell, Visit visit) {
  for (u32 corner = axes_of(cell); corner; corner = (corner - 1) & axes_of(cell)) {
    visit(anchor_of(cell) + (corner & 1) + (corner >> 1 & 1) * stride(grid, 1) + (corner >> 2) * stride(grid, 2));
  }
}

THALWEG_FN Height highest_vertex(const GridView& grid, const FieldView& field, Cell cell) {
  Height highest = height_of(field, anchor_of(cell));
  for_other_vertices(grid, cell, [&](u64 vertex) { highest = greater(highest, height_of(field, vertex)); });
  return highest;
}

THALWEG_FN void place_on_bent_grid(const PlaceCells& a, u64 index) {
  const Cell cell = a.cells[index];
  for (u32 axis = 0; axis < 3; ++axis) {
    const auto coordinate = [&](u64 vertex) { return load_as<double>(a.coordinates[8 * (3 * vertex + axis)]); };
    double sum = coordinate(anchor_of(cell));
    for_other_vertices(a.grid, cell, [&](u64 vertex) { sum += coordinate(vertex); });
    a.points[3 * index + axis] = sum / (1 << dimension_of(cell));
  }
}

THALWEG_FN void run(const PlaceCells& a, u64 index) {
  if (a.coordinates.len > 0) return place_on_bent_grid(a, index);
  const Coordinates c = doubled_coordinates(a.grid, a.cells[index]);
  const PlacementView& p = a.placement;
  const double i = p.start[0] + 0.5 * c.at[0], j = p.start[1] + 0.5 * c.at[1], k = p.start[2] + 0.5 * c.at[2];
  THALWEG_UNROLL
  for (u32 row = 0; row < 3; ++row) {
    const double* m = p.matrix + 3 * row;
    a.points[3 * index + row] = m[0] * i + m[1] * j + m[2] * k + p.origin[row];
  }
}

}  // namespace thalweg
