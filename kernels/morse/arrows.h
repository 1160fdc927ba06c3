// The discrete gradient: one byte for each slot.
//
//   . . . L R a a a     aaa: 0 no such cell, 1 critical, or 2 + the direction of the cell's partner
//                       R, L: marks that saddles.h puts on edges
#pragma once

#include "domain/star.h"

namespace thalweg {

constexpr u8 ABSENT = 0, CRITICAL = 1, ARROW = 7, REACHED = 8, LIVE = 16;

THALWEG_FN bool is_critical(u8 byte) { return (byte & ARROW) == CRITICAL; }
THALWEG_FN bool is_paired(u8 byte) { return (byte & ARROW) > CRITICAL; }
THALWEG_FN Direction arrow_of(u8 byte) { return (byte & ARROW) - 2; }
THALWEG_FN u8 byte_of(Direction arrow) { return u8(2 + arrow); }

// The byte of a cell that `step` may have put off the grid.
template <class Span>
THALWEG_FN u8 byte_or_absent(const Span& gradient, Cell cell) {
  return cell < gradient.len ? peek(gradient[cell]) : ABSENT;
}

// Each cell lies in one lower star, so one thread writes each byte. Unused slots fall to their own vertex.
THALWEG_FN void clear_unused_slots(u64 vertex, u32 present, const Out<u8>& gradient) {
  const u32 blocked = !(present & plane(0, 1)) + 2 * !(present & plane(1, 1)) + 4 * !(present & plane(2, 1));
  if (!blocked) return;
  for (u32 axes = 1; axes < 8; ++axes) {
    if (axes & blocked) gradient[vertex * 8 + axes] = ABSENT;
  }
}

// One word of a set of slots. `flag` maps a vertex's eight bytes to eight bytes that are 0 or 1, and the product
// gathers those into the top byte.
template <class Flag>
THALWEG_FN u64 slots_where(const In<u8>& gradient, u64 word, Flag flag) {
  u64 slots = 0;
  for (u64 n = 0; n < 8 && word * 64 + n * 8 < gradient.len; ++n) {
    slots |= (flag(load_as<u64>(gradient[word * 64 + n * 8])) * 0x0102040810204080 >> 56) << (8 * n);
  }
  return slots;
}

constexpr u64 EACH_BYTE = 0x0101010101010101;

}  // namespace thalweg
