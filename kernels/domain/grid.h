// The cells of a grid, by slot: 8 * lowest vertex + axes. See src/domain/grid.rs.
#pragma once

#include "domain/field.h"

namespace thalweg {

using Cell = u64;
constexpr Cell NO_CELL = ~u64(0);

// Half a step along an axis, from a cell to a facet or a cofacet: 2 * axis, plus 1 if the coordinate grows.
using Direction = u32;

THALWEG_FN Direction opposite(Direction direction) { return direction ^ 1; }
THALWEG_FN u32 axes_of(Cell cell) { return cell & 7; }
THALWEG_FN u64 anchor_of(Cell cell) { return cell >> 3; }
THALWEG_FN bool leads_to_facet(Cell cell, Direction direction) { return cell >> (direction / 2) & 1; }

THALWEG_FN u32 stride(const GridView& grid, u32 axis) { return pick_of_three(grid.strides, axis); }
THALWEG_FN bool is_periodic(const GridView& grid, u32 axis) { return grid.periodic >> axis & 1; }

// Direction `n` of the two or four along one or two axes.
THALWEG_FN Direction nth_direction(u32 axes, u32 n) { return 2 * lowest_bit(n < 2 ? axes : axes & (axes - 1)) + n % 2; }

struct Coordinates {
  u32 at[3];
};

// Only a grid that was joined from bricks needs the wide division, which is slow.
THALWEG_FN Coordinates coordinates_of(const GridView& grid, u64 vertex) {
  const u32 slices = vertex >> 32 ? u32(vertex / grid.strides[2]) : 0, rest = u32(vertex) - slices * grid.strides[2];
  const u32 row = rest / grid.size[0];
  return {{rest % grid.size[0], row % grid.size[1], slices + row / grid.size[1]}};
}

THALWEG_FN void move_to_next_vertex(const GridView& grid, Coordinates& place) {
  if (++place.at[0] < grid.size[0]) return;
  place.at[0] = 0;
  if (++place.at[1] == grid.size[1]) place.at[1] = 0, ++place.at[2];
}

// Between the slots of a sparse grid and those of the whole one; see src/domain/sparse.rs.
THALWEG_FN Cell outward(const SparseView& sparse, Cell cell) {
  return 8 * sparse.vertices[anchor_of(cell)] + axes_of(cell);
}

THALWEG_FN Cell inward(const SparseView& sparse, Cell slot) {
  const u64 vertex = anchor_of(slot), run = vertex >> sparse.shift, nowhere = sparse.vertices.len - 1;
  const u64 found = run + 1 >= sparse.runs.len ? nowhere
                                               : partition_point(sparse.runs[run], sparse.runs[run + 1],
                                                                 [&](u64 n) { return sparse.vertices[n] < vertex; });
  return 8 * (sparse.vertices[found] == vertex ? found : nowhere) + axes_of(slot);
}

THALWEG_FN void run(const TranslateSlots& a, u64 index) {
  a.slots[index] = a.inward ? inward(a.sparse, a.slots[index]) : outward(a.sparse, a.slots[index]);
}

// Coordinates in half steps: odd along the axes of the cell.
THALWEG_FN Coordinates doubled_coordinates(const GridView& grid, Cell cell) {
  Coordinates c = coordinates_of(grid, anchor_of(cell));
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) c.at[axis] = 2 * c.at[axis] + (cell >> axis & 1);
  return c;
}

THALWEG_FN u64 cells_along(const GridView& grid, u32 axis) {
  return 2 * u64(grid.size[axis]) - 1 + is_periodic(grid, axis);
}

// Whether a coordinate in whole steps lies on a boundary plane. A flat or periodic axis has none.
THALWEG_FN bool is_on_plane(const GridView& grid, u32 axis, u32 coordinate) {
  const u32 size = grid.size[axis];
  return size > 1 && !is_periodic(grid, axis) && (coordinate == 0 || coordinate == size - 1);
}

// The axes whose seams lie between two cells that touch.
THALWEG_FN u32 seams_between(const GridView& grid, Cell first, Cell second) {
  if (!grid.periodic) return 0;
  const Coordinates a = doubled_coordinates(grid, first), b = doubled_coordinates(grid, second);
  u32 axes = 0;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) axes |= u32(a.at[axis] - b.at[axis] + 1 > 2) << axis;
  return axes;
}

// A grid as a domain; see domain.h. Seams cost a division at each step, so a grid without any has a build of its own.
// A sparse one serves only walks: it has no ids, ranks or vertices.
template <bool WRAPS, bool IS_SPARSE = false>
struct Cubical {
  static constexpr bool IS_MESH = false;
  static constexpr u32 EDGES = 4;
  const GridView& grid;
  const SparseView* sparse = nullptr;

  THALWEG_FN Cell cell_at(Cell slot) const { return IS_SPARSE ? inward(*sparse, slot) : slot; }
  THALWEG_FN Cell slot_of(Cell cell) const { return IS_SPARSE ? outward(*sparse, cell) : cell; }

  // A facet always exists. A step off the grid lands on an unused slot at its far side, or past the last slot.
  THALWEG_FN Cell step(Cell cell, Direction direction) const {
    const u32 axis = direction / 2;
    i64 vertices = i64(direction & 1) + i64(leads_to_facet(cell, direction)) - 1;
    if (IS_SPARSE && vertices == 0) return cell ^ (1 << axis);
    const Cell slot = slot_of(cell);
    if (WRAPS && is_periodic(grid, axis)) {
      const u32 size = pick_of_three(grid.size, axis);
      const u32 steps = IS_SPARSE ? u32(anchor_of(slot) / stride(grid, axis) % size)
                                  : u32(anchor_of(slot)) / stride(grid, axis) % size;
      if (steps + u32(vertices) >= size) vertices *= 1 - i64(size);
    }
    return cell_at((slot ^ (1 << axis)) + vertices * stride(grid, axis) * 8);
  }

  // The direction from a cell to one of its facets or cofacets.
  THALWEG_FN Direction direction_between(Cell from, Cell to) const {
    const Direction back = 2 * lowest_bit(axes_of(from ^ to));
    return back + (step(from, back) != to);
  }

  THALWEG_FN u32 dimension(Cell cell) const { return (cell & 1) + (cell >> 1 & 1) + (cell >> 2 & 1); }
  THALWEG_FN u32 axes(bool top) const { return top ? grid.top_axes : 0; }
  THALWEG_FN Cell cell_of_rank(u64 rank, bool top) const { return 8 * rank + axes(top); }
  THALWEG_FN u64 rank_of(Cell cell, bool) const { return anchor_of(cell); }
  THALWEG_FN u32 facet_number(Cell cell, Cell facet) const { return direction_between(cell, facet); }

  THALWEG_FN Cell side(Cell cell, bool top, u32 n) const {
    return step(cell, nth_direction(axes_of(cell) ^ axes(top), n));
  }

  // Without seams, these two take less arithmetic than a step.
  THALWEG_FN Cell edge_of(Cell face, u32 n) const {
    const Direction direction = nth_direction(axes_of(face), n);
    if (WRAPS) return step(face, direction);
    return (face ^ (1 << direction / 2)) + (n % 2 ? u64(stride(grid, direction / 2)) * 8 : 0);
  }

  THALWEG_FN Cell face_at(Cell edge, u32 n) const {
    const Direction direction = nth_direction(7 ^ axes_of(edge), n);
    if (WRAPS) return step(edge, direction);
    return (edge ^ (1 << direction / 2)) - (n % 2 ? 0 : u64(stride(grid, direction / 2)) * 8);
  }

  THALWEG_FN u32 faces_at(Cell) const { return 4; }
  THALWEG_FN Cell turn(Cell edge, Cell face, Cell top) const { return step(edge, direction_between(face, top)); }

  THALWEG_FN u64 id(Cell cell) const {
    const Coordinates c = doubled_coordinates(grid, cell);
    return c.at[0] + cells_along(grid, 0) * (c.at[1] + cells_along(grid, 1) * c.at[2]);
  }

  THALWEG_FN Cell cell_with_id(u64 id) const {
    Cell cell = 0;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      const u64 doubled = id % cells_along(grid, axis);
      cell += doubled / 2 * stride(grid, axis) * 8 + (doubled % 2 << axis);
      id /= cells_along(grid, axis);
    }
    return cell;
  }

  THALWEG_FN bool is_on_boundary(Cell cell) const {
    const Coordinates c = coordinates_of(grid, anchor_of(cell));
    bool found = false;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) found |= !(cell >> axis & 1) && is_on_plane(grid, axis, c.at[axis]);
    return found;
  }

  template <class Visit>
  THALWEG_FN void for_vertices(Cell cell, Visit visit) const {
    u32 forth[3];
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      forth[axis] = WRAPS ? u32(anchor_of(step(cell, 2 * axis + 1)) - anchor_of(cell)) : stride(grid, axis);
    }
    const u32 anchor = u32(anchor_of(cell));
    visit(anchor);
    for (u32 corner = axes_of(cell); corner; corner = (corner - 1) & axes_of(cell)) {
      visit(anchor + (corner & 1) * forth[0] + (corner >> 1 & 1) * forth[1] + (corner >> 2) * forth[2]);
    }
  }

  template <class Visit>
  THALWEG_FN void for_rim(Cell face, Visit visit) const {
    for (u32 n = 0; n < 4; ++n) visit(side(edge_of(face, n / 2), false, (n ^ n / 2) & 1));
  }
};

}  // namespace thalweg
