// The two-pass gradient (Shivashankar and Natarajan 2012), which gMSC uses.
//
// Cells of one dimension compare by their highest facets. Where that facet is shared, they compare by the opposite
// facets: the one on more boundary planes is lower, and otherwise the one with the lower highest vertex. Both passes
// pair cells that have the same highest vertex, so one thread does both for one lower star.
#pragma once

#include "morse/arrows.h"

namespace thalweg {

// Pairs the cell at `position` with its facet across `axis`.
THALWEG_FN void pair_with_facet(const FullStar& star, const Out<u8>& gradient, u32 position, u32 axis) {
  const u32 behind =
      (plane(0, -1) >> position & 1) | (plane(1, -1) >> position & 1) << 1 | (plane(2, -1) >> position & 1) << 2;
  const u32 is_behind = behind >> axis & 1;
  const Direction inward = 2 * axis + is_behind;
  gradient[star.cell(position)] = byte_of(inward);
  gradient[star.cell(is_behind ? position + bit_stride(axis) : position - bit_stride(axis))] =
      byte_of(opposite(inward));
}

class TwoPassStar {
public:
  THALWEG_FN TwoPassStar(const TwoPassGradient& arguments, const FullStar& around) : a(arguments), star(around) {
    const Height own = height_of(a.field, star.vertex);
    u32 lower = 0;
    star.for_heights(a.field, [&](u32 position, Height height) { lower |= u32(!(own < height)) << position; });
    cells = unpaired = cells_within(lower & star.present);
    for (u32 axis = 0; axis < 3; ++axis) {
      for (i32 offset = -1; offset <= 1; ++offset) {
        if (is_on_plane(a.domain.grid, axis, star.centre.at[axis] + offset)) on_plane[axis] |= plane(axis, offset);
      }
    }
    for (u32 dimension = 1; dimension <= 3; ++dimension) {
      for (u32 rest = cells & of_dimension(dimension); rest; rest &= rest - 1) find_highest_facet(lowest_bit(rest));
    }
  }

  THALWEG_FN void pair_all() {
    for (u32 pass = 1; pass <= 2; ++pass) {
      for (u32 dimension = pass - 1; dimension < 3; ++dimension) {
        for (u32 rest = unpaired & of_dimension(dimension); rest; rest &= rest - 1) pair(lowest_bit(rest), pass);
      }
    }
    for (; unpaired; unpaired &= unpaired - 1) a.gradient[star.cell(lowest_bit(unpaired))] = CRITICAL;
  }

private:
  const TwoPassGradient& a;
  const FullStar& star;
  u32 cells, unpaired;
  // For each axis, the neighbours that lie on one of its boundary planes.
  u32 on_plane[3] = {};
  u8 highest_facet[27] = {};

  static THALWEG_FN u32 of_dimension(u32 dimension) {
    const u32 x = ~plane(0, 0), y = ~plane(1, 0), z = ~plane(2, 0), odd = x ^ y ^ z, many = (x & y) | (y & z) | (x & z);
    return (dimension & 1 ? odd : ~odd) & (dimension & 2 ? many : ~many);
  }

  static THALWEG_FN u32 axis_between(u32 facet, u32 cell) {
    const u32 distance = greater(facet, cell) - lesser(facet, cell);
    return (distance > 1) + (distance > 3);
  }

  // How many boundary planes hold the copy of cell `shape` that has a corner at the neighbour `corner`.
  THALWEG_FN u32 planes_holding(u32 shape, u32 corner) const {
    u32 count = 0;
    for (u32 axis = 0; axis < 3; ++axis) count += plane(axis, 0) >> shape & on_plane[axis] >> corner & 1;
    return count;
  }

  THALWEG_FN Height top_of_far_side(u32 facet, u32 cell) const {
    const Direction outward = 2 * axis_between(facet, cell) + (cell > facet);
    const Cubical<true> domain{a.domain.grid};
    return highest_vertex(domain, a.field, domain.step(star.cell(cell), outward));
  }

  // Compares two different cells of one dimension.
  THALWEG_FN bool is_lower(u32 first, u32 second) const {
    while (highest_facet[first] != highest_facet[second]) {
      first = highest_facet[first];
      second = highest_facet[second];
    }
    const u32 shared = highest_facet[first];
    const u32 first_planes = planes_holding(shared, first), second_planes = planes_holding(shared, second);
    if (first_planes != second_planes) return first_planes > second_planes;
    // On a periodic axis of two points, both far sides can be the same.
    const Height first_top = top_of_far_side(shared, first), second_top = top_of_far_side(shared, second);
    return first_top.vertex == second_top.vertex ? first < second : first_top < second_top;
  }

  THALWEG_FN void find_highest_facet(u32 cell) {
    u32 highest = cell;
    for (u32 axis = 0; axis < 3; ++axis) {
      const u32 facet = cell - offset_of(cell, axis) * bit_stride(axis);
      if (facet != cell && (highest == cell || is_lower(highest, facet))) highest = facet;
    }
    highest_facet[cell] = u8(highest);
  }

  THALWEG_FN void pair(u32 cell, u32 pass) {
    const u32 bit = 1 << cell;
    const bool on_boundary = planes_holding(cell, CENTRE) > 0;
    u32 lowest = cell;
    u32 rest = cells & (cofacets_along(bit, 0) | cofacets_along(bit, 1) | cofacets_along(bit, 2));
    for (; rest; rest &= rest - 1) {
      const u32 cofacet = lowest_bit(rest), top = highest_facet[cofacet];
      const bool fits = pass == 1 ? top == cell : top != cell && highest_facet[top] == highest_facet[cell];
      if (!fits || (planes_holding(cofacet, CENTRE) > 0) != on_boundary) continue;
      if (lowest == cell || is_lower(cofacet, lowest)) lowest = cofacet;
    }
    if (lowest == cell || !(unpaired >> lowest & 1)) return;
    pair_with_facet(star, a.gradient, lowest, axis_between(cell, lowest));
    unpaired ^= bit | 1 << lowest;
  }
};

THALWEG_FN void run(const TwoPassGradient& a, u64 vertex) {
  const FullStar star(a.domain, vertex);
  clear_unused_slots(vertex, star.on_grid, a.gradient);
  star.is_hole() ? clear_hole(star, a.gradient) : TwoPassStar(a, star).pair_all();
}

}  // namespace thalweg
