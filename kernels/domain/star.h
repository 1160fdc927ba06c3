// The 3 x 3 x 3 block round a vertex, as a 27-bit mask with x fastest. One layer of it:
//
//   15 16 17      Bit p stands both for the neighbour there, and for the cell that the centre spans with it.
//   12 13 14      Bit 13 is the vertex itself, 14 the edge towards +x, 17 the square towards +x +y.
//    9 10 11
#pragma once

#include "domain/grid.h"

namespace thalweg {

constexpr u32 CENTRE = 13;

THALWEG_FN constexpr u32 bit_stride(u32 axis) { return 1 + 2 * axis * axis; }
THALWEG_FN constexpr i32 offset_of(u32 position, u32 axis) { return i32(position / bit_stride(axis) % 3) - 1; }

// The nine positions whose offset along `axis` is `offset`.
THALWEG_FN constexpr u32 plane(u32 axis, i32 offset) {
  return (axis == 0 ? 0111111111u : axis == 1 ? 0007007007u : 0000000777u) << ((offset + 1) * bit_stride(axis));
}

// The cells whose facet across `axis`, on the centre's side, is in `cells`.
THALWEG_FN u32 cofacets_along(u32 cells, u32 axis) {
  const u32 middle = cells & plane(axis, 0);
  return middle << bit_stride(axis) | middle >> bit_stride(axis);
}

// The facets across `axis`, on the centre's side, of `cells`.
THALWEG_FN u32 facets_along(u32 cells, u32 axis) {
  return (cells << bit_stride(axis) | cells >> bit_stride(axis)) & plane(axis, 0);
}

// The cells whose highest vertex is the centre, given the key at each position.
template <class KeyAt>
THALWEG_FN u32 lower_star(u32 present, KeyAt key) {
  const auto own = key(CENTRE);
  u32 cells = 0;
  THALWEG_UNROLL
  for (u32 position = 0; position < 27; ++position) {
    cells |= (0 - u32(position <= CENTRE ? key(position) <= own : key(position) < own)) & 1u << position;
  }
  cells &= present;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) cells &= plane(axis, 0) | cofacets_along(cells, axis);
  return cells;
}

// From the centre's slot to that of the cell at a position.
THALWEG_FN i64 slot_offset(const GridView& grid, u32 position) {
  i64 offset = 0;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    offset += i64((~plane(axis, 0) >> position & 1) << axis) -
              (plane(axis, -1) >> position & 1) * i64(stride(grid, axis)) * 8;
  }
  return offset;
}

struct Star {
  u64 vertex;
  Coordinates centre;
  // The index distance to the neighbours along each axis, or 0 where there is none.
  u32 back[3], forth[3];
  // The positions that lie on the grid.
  u32 present;

  THALWEG_FN Star(const GridView& grid, u64 index)
      : vertex(index), centre(coordinates_of(grid, index)), present((1 << 27) - 1) {
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      back[axis] = centre.at[axis] > 0 ? stride(grid, axis) : 0;
      forth[axis] = centre.at[axis] + 1 < grid.size[axis] ? stride(grid, axis) : 0;
      if (!back[axis]) present &= ~plane(axis, -1);
      if (!forth[axis]) present &= ~plane(axis, 1);
    }
  }

  // The vertex at a position; off the grid, the nearest one on it.
  THALWEG_FN u64 neighbour(u32 position) const {
    u32 index = u32(vertex);
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      const i32 offset = offset_of(position, axis);
      index += offset < 0 ? 0 - back[axis] : offset > 0 ? forth[axis] : 0;
    }
    return index;
  }

  THALWEG_FN Cell cell(const GridView& grid, u32 position) const { return 8 * vertex + slot_offset(grid, position); }
};

}  // namespace thalweg
