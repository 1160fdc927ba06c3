// The 3 x 3 x 3 block round a vertex, as a 27-bit mask with x fastest. One layer of it:
//
//   15 16 17      Bit p stands both for the neighbour there, and for the cell that the centre spans with it.
//   12 13 14      Bit 13 is the vertex itself, 14 the edge towards +x, 17 the square towards +x +y.
//    9 10 11
#pragma once

#include "domain/domain.h"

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

// The cells that have all their vertices among `positions`.
THALWEG_FN u32 cells_within(u32 positions) {
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) positions &= plane(axis, 0) | cofacets_along(positions, axis);
  return positions;
}

// The cells whose highest vertex is the centre, given the key at each position. Ties go by position.
template <class KeyAt>
THALWEG_FN u32 lower_star(u32 present, KeyAt key) {
  const auto own = key(CENTRE);
  u32 lower = 0;
  THALWEG_UNROLL
  for (u32 position = 0; position < 27; ++position) {
    lower |= (0 - u32(position <= CENTRE ? key(position) <= own : key(position) < own)) & 1u << position;
  }
  return cells_within(lower & present);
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
      : vertex(index), centre(coordinates_of(grid, u32(index))), present((1 << 27) - 1) {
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
};

// A star that reaches across seams, and leaves out holes.
struct FullStar : Star {
  // `present`, with the holes.
  u32 on_grid;
  // Whether there is neither a seam nor a hole, so that a plain star is as good.
  bool is_regular = true;

  THALWEG_FN FullStar(const DomainView& domain, u64 index) : Star(domain.grid, index) {
    on_grid = (1 << 27) - 1;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      if (is_periodic(domain.grid, axis) && !(back[axis] && forth[axis])) {
        const u32 round_the_back = (1 - domain.grid.size[axis]) * stride(domain.grid, axis);
        back[axis] = back[axis] ? back[axis] : round_the_back;
        forth[axis] = forth[axis] ? forth[axis] : round_the_back;
        is_regular = false;
      }
      on_grid &= ~(back[axis] ? 0 : plane(axis, -1)) & ~(forth[axis] ? 0 : plane(axis, 1));
    }
    present = on_grid;
    if (domain.holes.len == 0) return;
    THALWEG_UNROLL
    for (u32 position = 0; position < 27; ++position) present &= ~(u32(domain.holes[neighbour(position)]) << position);
    is_regular &= present == on_grid;
  }

  THALWEG_FN bool is_hole() const { return !(present >> CENTRE & 1); }

  THALWEG_FN Cell cell(u32 position) const {
    u32 anchor = u32(vertex), axes = 0;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      anchor -= plane(axis, -1) >> position & 1 ? back[axis] : 0;
      axes |= (~plane(axis, 0) >> position & 1) << axis;
    }
    return 8 * u64(anchor) + axes;
  }

  // Hands `visit` each position and the height there.
  template <class Visit>
  THALWEG_FN void for_heights(const FieldView& field, Visit visit) const {
    with_width(field.format, [&](auto key) {
      THALWEG_UNROLL
      for (u32 position = 0; position < 27; ++position)
        visit(position, Height{key_at<decltype(key)>(field, neighbour(position)), neighbour(position)});
    });
  }
};

// The order of the vertices round one, as keys without ties. Across a seam, positions are not in the order of indices.
struct Ranks {
  i32 ranks[27] = {};

  THALWEG_FN Ranks(const FullStar& star, const FieldView& field) {
    Height heights[27];
    star.for_heights(field, [&](u32 position, Height height) { heights[position] = height; });
    THALWEG_ROLLED
    for (u32 later = 1; later < 27; ++later) {
      for (u32 earlier = 0; earlier < later; ++earlier) {
        const bool falls = heights[later] < heights[earlier];
        ranks[earlier] += falls;
        ranks[later] += !falls;
      }
    }
  }

  THALWEG_FN i32 at(u32 position, u32) const { return ranks[position]; }
};

}  // namespace thalweg
