// The stretches of gradient paths that lie in one brick.
#pragma once

#include "bricks/window.h"
#include "morse/saddles.h"

namespace thalweg {

THALWEG_FN void run(const AdmitEdges& a, u64 index) {
  const Cell edge = a.edges[index];
  poke(a.gradient[edge], u8(peek(a.gradient[edge]) | a.mark));
  if (!a.upward) a.edges[index] = partner_of(Cubical<true>{a.domain.grid}, a.gradient, edge);
}

THALWEG_FN Cell edge_at_entry(const In<u64>& entries, u64 number) {
  return 8 * entries[number / 3] + (1 << number % 3);
}

THALWEG_FN void run(const MarkFreshEdges& a, u64 word) {
  a.words[word] = word_where(word, 3 * a.entries.len, [&](u64 number) {
    const Cell edge = edge_at_entry(a.entries, number);
    return (a.gradient[edge] & ~(a.before[number / 3] >> 8 * axes_of(edge)) & a.mark) != 0;
  });
}

THALWEG_FN void run(const ListFreshEdges& a, u64 index) {
  const Cell slot = edge_at_entry(a.entries, a.numbers[index]);
  const Coordinates place = place_in_image(a.window, anchor_of(slot));
  a.edges[index] = {slot, {place.at[0], place.at[1], place.at[2]}};
}

THALWEG_FN void run(const MarkRelays& a, u64 word) {
  a.words[word] = word_where(word, a.edges.len, [&](u64 n) { return !contains(a.junctions, a.edges[n]); });
}

THALWEG_FN void run(const LinkBrick& a, u64 node) {
  const Cubical<true> domain{a.domain.grid};
  const Cell cell = a.cells[node], entry = domain.dimension(cell) == 1 ? cell : NO_CELL;
  const Cell face = entry == NO_CELL ? cell : partner_of(domain, a.gradient, entry);
  const u32 ways = ways_on(domain, a.gradient, face, entry);
  a.nodes[NODE_WORDS * node] = slot_in_image(a.window, cell);
  for (u32 n = 0; n < 4; ++n) {
    Cell end = NO_CELL;
    if (ways >> n & 1)
      end = follow(domain, a.gradient, face, n, [&](Cell next) { return !(a.gradient[next] & FOREIGN); });
    if (end != NO_CELL) end = slot_in_image(a.window, end) | (is_critical(a.gradient[end]) ? AT_SADDLE : 0);
    a.nodes[NODE_WORDS * node + 1 + n] = end;
  }
}

// Paths merge, so a walk ends where another has been.
THALWEG_FN void run(const KeepPaths& a, u64 index) {
  const Cubical<true> domain{a.domain.grid};
  const bool is_side = index < 2 * a.saddles.len;
  if (is_side) insert(a.kept, anchor_of(a.saddles[index / 2]));
  Cell cell = is_side ? domain.side(a.saddles[index / 2], a.top, index % 2)
                      : domain.cell_of_rank(a.entries[index - 2 * a.saddles.len], a.top);
  for (u8 byte; (byte = byte_or_absent(a.gradient, cell)) != ABSENT && !(byte & FOREIGN);) {
    const u64 vertex = anchor_of(cell), bit = u64(1) << vertex % 64;
    if (atomic_or(a.walked[vertex / 64], bit) & bit) return;
    insert(a.kept, vertex);
    if (is_critical(byte)) return;
    cell = beyond(domain, a.gradient, cell, partner_of(domain, a.gradient, cell), a.top);
  }
}

THALWEG_FN void keep_around(const KeepCells& a, Cell cell) {
  const Cubical<true> domain{a.domain.grid};
  const auto keep = [&](Cell other) {
    if (byte_or_absent(a.gradient, other) == ABSENT) return false;
    return insert(a.kept, anchor_of(other)), true;
  };
  keep(cell);
  if (a.drawing == Drawing::AscendingWalls) {
    for (u32 n = 0; n < 4; ++n) {
      if (const Cell face = domain.face_at(cell, n); keep(face))
        keep(domain.side(face, true, 0)), keep(domain.side(face, true, 1));
    }
    return;
  }
  const Cell face = domain.dimension(cell) == 1 ? partner_of(domain, a.gradient, cell) : cell;
  keep(face);
  if (a.drawing == Drawing::DescendingWalls) domain.for_rim(face, keep);
}

THALWEG_FN void run(const KeepCells& a, u64 index) {
  if (index < a.saddles.len) return keep_around(a, a.saddles[index]);
  const u64 word = index - a.saddles.len;
  for (u64 marked = slots_marked(a.gradient, word, a.mark); marked; marked &= marked - 1)
    keep_around(a, 64 * word + lowest_bit(marked));
}

}  // namespace thalweg
