// Path counting (Algorithm 3 of the gMSC supplement) by back-substitution: a node's row is the sum of its children's.
#pragma once

#include "morse/saddles.h"

namespace thalweg {

constexpr u32 SATURATED = ~0u;

THALWEG_FN u32 saddle_of(Entry entry) { return entry.saddle_and_parity >> 1; }
THALWEG_FN bool is_odd(Entry entry) { return entry.saddle_and_parity & 1; }

THALWEG_FN bool row_has(const RowsView& rows, u32 node, u32 saddle) {
  const u64 begin = rows.starts[node], end = begin + rows.lengths[node];
  const u64 found = partition_point(begin, end, [&](u64 n) { return saddle_of(rows.entries[n]) < saddle; });
  return found < end && saddle_of(rows.entries[found]) == saddle;
}

// Hands `emit` each entry of the sum of the rows of a node's children, in order.
template <class Emit>
THALWEG_FN void merge_children(const MergeRows& a, u32 node, Emit emit) {
  const Entry exhausted = {~0u, 0};
  u64 at[4];
  u32 left[4];
  Entry head[4];
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    const u32 child = a.children[4 * u64(node) + n];
    at[n] = child == NO_NODE ? 0 : a.starts[child];
    left[n] = child == NO_NODE ? 0 : a.lengths[child];
    head[n] = left[n] ? a.entries[at[n]] : exhausted;
  }
  while (left[0] | left[1] | left[2] | left[3]) {
    const u32 saddle =
        lesser(lesser(saddle_of(head[0]), saddle_of(head[1])), lesser(saddle_of(head[2]), saddle_of(head[3])));
    u64 paths = 0;
    u32 parity = 0;
    THALWEG_UNROLL
    for (u32 n = 0; n < 4; ++n) {
      // No branch, because none could be predicted. A row that is done reads its last entry again, and masks it.
      const u32 hit = saddle_of(head[n]) == saddle;
      paths += head[n].paths & (0 - hit);
      parity ^= head[n].saddle_and_parity & hit;
      left[n] -= hit;
      at[n] += hit & (left[n] > 0);
      head[n] = a.entries[at[n]];
      head[n].saddle_and_parity |= 0 - u32(left[n] == 0);
    }
    emit(Entry{saddle << 1 | parity, u32(lesser<u64>(paths, SATURATED))});
  }
}

template <class Visit>
THALWEG_FN void for_children(const MergeRows& a, const u64* nodes, u32 count, Visit visit) {
  for (u32 n = 0; n < 4 * count; ++n) {
    if (const u32 child = a.children[4 * nodes[n / 4] + n % 4]; child != NO_NODE) visit(child);
  }
}

// A row is three dependent reads away from its node, so a whole batch takes each of them together.
THALWEG_FN void prefetch_rows(const MergeRows& a, const u64* nodes, u32 count) {
  for (u32 n = 0; n < count; ++n) prefetch(&a.children[4 * nodes[n]]), prefetch(&a.first_link[nodes[n]]);
  for_children(a, nodes, count, [&](u32 child) { prefetch(&a.starts[child]), prefetch(&a.lengths[child]); });
  for_children(a, nodes, count, [&](u32 child) { prefetch(&a.entries[a.starts[child]]); });
  for (u32 n = 0; n < count; ++n) {
    if (const u32 link = a.first_link[nodes[n]]; link != NO_NODE)
      prefetch(&a.next_link[link]), prefetch(&a.waiting[link / 4]);
  }
}

// One path leads from a 1-saddle to itself.
THALWEG_FN void run(const SeedRows& a, u64 saddle) {
  a.starts[a.first_sink + saddle] = saddle;
  a.lengths[a.first_sink + saddle] = 1;
  a.entries[saddle] = Entry{u32(saddle) << 1 | 1, 1};
}

THALWEG_FN void run(const MarkFirstWave& a, u64 word) {
  a.words[word] = word_where(word, a.waiting.len, [&](u64 node) { return a.waiting[node] == 0; });
}

THALWEG_FN void run(const MergeRows& a, u64 batch) {
  u64 nodes[BATCH], room = 0;
  const u32 count = take_items(a.wave, batch, nodes);
  if (count == 0) return;
  if (LOOKS_AHEAD) prefetch_rows(a, nodes, count);
  for_children(a, nodes, count, [&](u32 child) { room += a.lengths[child]; });
  const u64 first = a.seeded + atomic_add(a.used[0], room);
  u64 end = first;
  if (first + room > a.entries.len) return;

  u32 ready[2 * BATCH] = {}, size = 0;
  const auto flush = [&] { hand_on(a.wave, size, [&](u32 n) { return ready[n]; }), size = 0; };
  for (u32 n = 0; n < count; ++n) {
    const u64 node = nodes[n], start = end;
    merge_children(a, u32(node), [&](Entry entry) { a.entries[end++] = entry; });
    a.starts[node] = start;
    a.lengths[node] = u32(end - start);
    for (u32 link = a.first_link[node]; link != NO_NODE; link = a.next_link[link]) {
      ready[size] = link / 4;
      size += atomic_add(a.waiting[link / 4], ~0u) == 1;
      if (size == 2 * BATCH) flush();
    }
  }
  flush();
  atomic_add(a.used[1], end - first);
}

THALWEG_FN void run(const MeasureRows& a, u64 row) { a.starts[row] = a.rows.lengths[row]; }

THALWEG_FN void run(const PackRows& a, u64 row) {
  for (u64 n = 0; n < a.rows.lengths[row]; ++n) a.entries[a.starts[row] + n] = a.rows.entries[a.rows.starts[row] + n];
}

}  // namespace thalweg
