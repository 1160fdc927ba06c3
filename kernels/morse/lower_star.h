// The lower-star gradient: homotopy expansion (Robins, Wood and Sheppard 2011), for a batch of vertices in step.
//
// Masks take the place of the paper's two queues. Cells compare by their edges from the centre, highest first, so
// every choice depends on values alone, unless values tie.
#pragma once

#include "domain/block.h"
#include "morse/arrows.h"

namespace thalweg {

struct LowerStars {
  u32 cells[BATCH];
  // For each of the six edges from the centre, highest first: the cells that contain it.
  u32 cofaces[6][BATCH];

  template <class Keys>
  THALWEG_FN void find(const Keys& block, u32 present, u32 lane) {
    cells[lane] = lower_star(present, [&](u32 position) { return block.at(position, lane); });
    using Key = decltype(block.at(0, 0));
    Key keys[6];
    u32 sorted[6];
    // By falling index, which a stable sort keeps among equal values: +z +y +x -x -y -z.
    THALWEG_UNROLL
    for (u32 n = 0; n < 6; ++n) {
      const u32 axis = n < 3 ? 2 - n : n - 3;
      const i32 offset = n < 3 ? 1 : -1;
      keys[n] = block.at(CENTRE + offset * bit_stride(axis), lane);
      sorted[n] = plane(axis, offset);
    }
    // Odd-even transposition sort, which needs no branches.
    THALWEG_UNROLL
    for (u32 round = 0; round < 6; ++round) {
      THALWEG_UNROLL
      for (u32 n = round % 2; n < 5; n += 2) {
        const Key first = keys[n], second = keys[n + 1];
        const u32 exchange = (sorted[n] ^ sorted[n + 1]) & (0 - u32(first < second));
        keys[n] = greater(first, second);
        keys[n + 1] = lesser(first, second);
        sorted[n] ^= exchange;
        sorted[n + 1] ^= exchange;
      }
    }
    THALWEG_UNROLL
    for (u32 n = 0; n < 6; ++n) cofaces[n][lane] = sorted[n];
  }

  // Makes the edge in this direction the lowest, so that the centre pairs with it.
  THALWEG_FN void steer(u32 direction, u32 lane) {
    const u32 back = direction < 2 ? plane(0, -1) : direction < 4 ? plane(1, -1) : plane(2, -1);
    const u32 forth = direction < 2 ? plane(0, 1) : direction < 4 ? plane(1, 1) : plane(2, 1);
    const u32 chosen = direction == UNSTEERED ? cofaces[5][lane] : direction & 1 ? forth : back;
    u32 passed = 0;
    THALWEG_UNROLL
    for (u32 n = 0; n < 5; ++n) {
      passed |= 0 - u32(cofaces[n][lane] == chosen);
      cofaces[n][lane] ^= (cofaces[n][lane] ^ cofaces[n + 1][lane]) & passed;
    }
    cofaces[5][lane] = chosen;
  }

  // For each edge in turn, prefers the cells without it.
  THALWEG_FN u32 lowest(u32 candidates, u32 lane) const {
    THALWEG_UNROLL
    for (u32 n = 0; n < 6; ++n) {
      const u32 without = candidates & ~cofaces[n][lane];
      candidates = without | (candidates & (0 - u32(without == 0)));
    }
    return candidates & (0 - candidates);
  }
};

// For each axis, the cells that pair with their facet across it.
THALWEG_FN void expand(const LowerStars& stars, u32 (&heads)[3][BATCH]) {
  u32 unpaired[BATCH];
  THALWEG_LANES(lane) unpaired[lane] = stars.cells[lane], heads[0][lane] = heads[1][lane] = heads[2][lane] = 0;
  for (u32 any_left = 1; any_left;) {
    any_left = 0;
    THALWEG_LANES(lane) {
      // The cells whose facet across each axis is unpaired.
      const u32 left = unpaired[lane], x = cofacets_along(left, 0), y = cofacets_along(left, 1),
                z = cofacets_along(left, 2);
      const u32 with_one = left & (x ^ y ^ z) & ~(x & y & z);
      // If no cell has one, the lowest that has none is critical.
      const u32 cell = stars.lowest(with_one | (left & ~(x | y | z) & (0 - u32(with_one == 0))), lane);
      heads[0][lane] |= cell & x, heads[1][lane] |= cell & y, heads[2][lane] |= cell & z;
      unpaired[lane] =
          left & ~(cell | facets_along(cell & x, 0) | facets_along(cell & y, 1) | facets_along(cell & z, 2));
      any_left |= unpaired[lane];
    }
  }
}

// The three bits of each cell's byte.
struct ArrowBits {
  u32 bits[3][BATCH];

  THALWEG_FN explicit ArrowBits(const LowerStars& stars) {
    u32 heads[3][BATCH];
    expand(stars, heads);
    THALWEG_LANES(lane) {
      u32 pairs[3], odd = 0;
      THALWEG_UNROLL
      for (u32 axis = 0; axis < 3; ++axis) {
        pairs[axis] = heads[axis][lane] | facets_along(heads[axis][lane], axis);
        odd |= (heads[axis][lane] & plane(axis, -1)) | facets_along(heads[axis][lane] & plane(axis, 1), axis);
      }
      bits[0][lane] = odd | (stars.cells[lane] & ~(pairs[0] | pairs[1] | pairs[2]));
      bits[1][lane] = pairs[0] | pairs[2];
      bits[2][lane] = pairs[1] | pairs[2];
    }
  }

  template <class SlotOf>
  THALWEG_FN void store(u32 cells, u32 lane, const Out<u8>& gradient, SlotOf slot_of) const {
    const u32 low = bits[0][lane], middle = bits[1][lane], high = bits[2][lane];
    for (; cells; cells &= cells - 1) {
      const u32 position = lowest_bit(cells);
      gradient[slot_of(position)] =
          u8((low >> position & 1) + 2 * (middle >> position & 1) + 4 * (high >> position & 1));
    }
  }
};

// On level ground, a lower star has the cells behind its centre, and all pair along the last axis that leads back.
// Returns false, and does nothing, unless that is y or z and no vertex is steered.
THALWEG_FN bool pair_on_level_ground(const LowerStarGradient& a, const Batch& batch) {
  const Star& star = batch.star;
  bool is_steered = false;
  for (u32 lane = 0; a.directions.len > 0 && lane < batch.size; ++lane)
    is_steered |= a.directions[star.vertex + lane] != UNSTEERED;
  if (is_steered || !(star.back[1] | star.back[2])) return false;
  for (u32 lane = 0; lane < batch.size; ++lane)
    clear_unused_slots(star.vertex + lane, batch.present(a.grid, lane), a.gradient);
  const u32 last = star.back[2] ? 2 : 1;
  for (u32 axes = 0; axes < 8; axes += 2) {
    if ((axes & 2 && !star.back[1]) || (axes & 4 && !star.back[2])) continue;
    const u64 first = 8 * (star.vertex - (axes & 2 ? star.back[1] : 0) - (axes & 4 ? star.back[2] : 0)) + axes;
    const u8 byte = byte_of(2 * last + (axes >> last & 1));
    if (star.back[0]) a.gradient[first - 7] = byte;
    a.gradient[first] = byte;
    for (u64 slot = first + 8; slot < first + 8 * batch.size; slot += 8) a.gradient[slot - 7] = a.gradient[slot] = byte;
  }
  return true;
}

// Sees neither seams nor holes.
THALWEG_FN void run(const LowerStarGradient& a, u64 index) {
  const Batch batch(a.grid, a.first + index);
  LowerStars stars;
  bool is_done = false;
  with_block(a.grid, a.field, batch, [&](const auto& block) {
    if constexpr (BATCH > 1) is_done = block.is_level() && pair_on_level_ground(a, batch);
    if (!is_done) THALWEG_LANES(lane) stars.find(block, batch.present(a.grid, lane), lane);
  });
  if (is_done) return;
  if (a.directions.len > 0) {
    u32 directions[BATCH];
    THALWEG_LANES(lane) directions[lane] = a.directions[batch.star.vertex + lesser(lane, batch.size - 1)];
    THALWEG_LANES(lane) stars.steer(directions[lane], lane);
  }
  const ArrowBits arrows(stars);
  // A table would cost a GPU its registers.
  i64 offsets[27];
  THALWEG_UNROLL
  for (u32 position = 0; position < 27; ++position) offsets[position] = slot_offset(a.grid, position);
  for (u32 lane = 0; lane < batch.size; ++lane) {
    const u64 vertex = batch.star.vertex + lane;
    clear_unused_slots(vertex, batch.present(a.grid, lane), a.gradient);
    arrows.store(stars.cells[lane], lane, a.gradient, [&](u32 position) {
      return 8 * vertex + (BATCH > 1 ? offsets[position] : slot_offset(a.grid, position));
    });
  }
}

THALWEG_FN void run(const MendLowerStars& a, u64 vertex) {
  const FullStar star(a.domain, vertex);
  if (star.is_regular) return;
  if (star.is_hole()) return clear_hole(star, a.gradient);
  LowerStars stars = {};
  stars.find(Ranks(star, a.field), star.present, 0);
  if (a.directions.len > 0) stars.steer(a.directions[vertex], 0);
  ArrowBits(stars).store(stars.cells[0], 0, a.gradient, [&](u32 position) { return star.cell(position); });
}

}  // namespace thalweg
