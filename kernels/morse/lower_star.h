// The lower-star gradient: homotopy expansion (Robins, Wood and Sheppard 2011), one vertex at a time.
//
// Masks take the place of the paper's two queues. Cells compare by their edges from the centre, highest first, so
// every choice depends on values alone, unless values tie.
#pragma once

#include "morse/arrows.h"

namespace thalweg {

// For each of the six edges from the centre, highest first: the cells that contain it.
struct EdgeOrder {
  u32 cofaces[6];

  // For each edge in turn, prefers the cells without it.
  THALWEG_FN u32 lowest(u32 cells) const {
    if (cells & (cells - 1)) {
      THALWEG_UNROLL
      for (u32 n = 0; n < 6; ++n) {
        const u32 without = cells & ~cofaces[n];
        cells = without ? without : cells;
      }
    }
    return lowest_bit(cells);
  }
};

template <class Key>
THALWEG_FN EdgeOrder order_edges(const Star& star, const FieldView& field) {
  EdgeOrder order;
  Key keys[6];
  // By falling index, which a stable sort keeps among equal values: +z +y +x -x -y -z.
  THALWEG_UNROLL
  for (u32 n = 0; n < 6; ++n) {
    const u32 axis = n < 3 ? 2 - n : n - 3;
    const i32 offset = n < 3 ? 1 : -1;
    keys[n] = key_at<Key>(field, star.neighbour(CENTRE + offset * bit_stride(axis)));
    order.cofaces[n] = plane(axis, offset);
  }
  // Odd-even transposition sort, which needs no branches.
  THALWEG_UNROLL
  for (u32 round = 0; round < 6; ++round) {
    THALWEG_UNROLL
    for (u32 n = round % 2; n < 5; n += 2) {
      const Key first = keys[n], second = keys[n + 1];
      const u32 exchange = (order.cofaces[n] ^ order.cofaces[n + 1]) & (0 - u32(first < second));
      keys[n] = greater(first, second);
      keys[n + 1] = lesser(first, second);
      order.cofaces[n] ^= exchange;
      order.cofaces[n + 1] ^= exchange;
    }
  }
  return order;
}

THALWEG_FN void run(const LowerStarGradient& a, u64 vertex) {
  const Star star(a.grid, vertex);
  clear_unused_slots(star, a.gradient);
  u32 unpaired = 0;
  const EdgeOrder order = with_width(a.field.format, [&](auto key) {
    unpaired = star.lower<decltype(key)>(a.field);
    return order_edges<decltype(key)>(star, a.field);
  });
  while (unpaired) {
    // The cells whose facet across each axis is unpaired.
    const u32 x = cofacets_along(unpaired, 0), y = cofacets_along(unpaired, 1), z = cofacets_along(unpaired, 2);
    const u32 with_one = unpaired & (x ^ y ^ z) & ~(x & y & z);
    const u32 position = order.lowest(with_one ? with_one : unpaired & ~(x | y | z));
    unpaired ^= 1 << position;
    if (with_one) {
      const u32 axis = (y >> position & 1) + 2 * (z >> position & 1);
      unpaired ^= 1 << pair_with_facet(a.grid, star, a.gradient, position, axis);
    } else {
      a.gradient[star.cell(position)] = CRITICAL;
    }
  }
}

}  // namespace thalweg
