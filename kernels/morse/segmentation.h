// Sizes of manifolds, and dense ids for the pairs of a minimum and a maximum.
#pragma once

#include "device/group.h"
#include "device/index_set.h"

namespace thalweg {

// Neighbours mostly share a few labels, so each is counted here for as long as it keeps its slot.
THALWEG_FN void count_alone(const CountLabels& a, u64 chunk) {
  constexpr u32 SLOTS = 8 * BATCH * BATCH;
  i32 labels[SLOTS] = {}, counts[SLOTS] = {};
  const auto flush = [&](u32 slot) {
    if (counts[slot] > 0 && labels[slot] >= 0) atomic_add(a.sizes[a.first + labels[slot]], counts[slot]);
  };
  const auto note = [&](i32 label, i32 count) {
    const u32 slot = u32(label) % SLOTS;
    if (labels[slot] != label) flush(slot), labels[slot] = label, counts[slot] = 0;
    counts[slot] += count;
  };
  u64 vertex = chunk * a.chunk;
  const u64 end = lesser(vertex + a.chunk, a.labels.len);
  for (; vertex + BATCH <= end; vertex += BATCH) {
    i32 differences = 0;
    THALWEG_ROLLED for (u32 n = 0; n < BATCH; ++n) differences |= a.labels[vertex + n] ^ a.labels[vertex];
    if (!differences) note(a.labels[vertex], BATCH);
    for (u32 n = 0; differences && n < BATCH; ++n) note(a.labels[vertex + n], 1);
  }
  for (; vertex < end; ++vertex) note(a.labels[vertex], 1);
  for (u32 slot = 0; slot < SLOTS; ++slot) flush(slot);
}

struct LabelCounts {
  static constexpr u32 SLOTS = 1024;
  u32 labels[SLOTS], counts[SLOTS];
};

// The same for a group, where the first label that wants a slot keeps it.
THALWEG_FN void count_together(const CountLabels& a, const Group<LARGE_GROUP>& group, LabelCounts& seen) {
  const u64 first = group.number * a.chunk, end = lesser(first + a.chunk, a.labels.len);
  const auto note = [&](i32 label, i32 count) {
    if (label < 0) return;
    const u32 slot = u32(label) % seen.SLOTS, owner = compare_and_swap(seen.labels[slot], VACANT, u32(label));
    if (owner == VACANT || owner == u32(label)) return void(atomic_add(seen.counts[slot], u32(count)));
    atomic_add(a.sizes[a.first + label], count);
  };
  group.for_each(seen.SLOTS, [&](u32 slot) { seen.labels[slot] = VACANT, seen.counts[slot] = 0; });
  group.for_each(LARGE_GROUP, [&](u32 lane) {
    i32 label = -1, count = 0;
    for (u64 vertex = first + lane; vertex < end; vertex += LARGE_GROUP, ++count) {
      if (const i32 next = a.labels[vertex]; next != label) note(label, count), label = next, count = 0;
    }
    note(label, count);
  });
  group.for_each(seen.SLOTS, [&](u32 slot) {
    if (seen.counts[slot] > 0) atomic_add(a.sizes[a.first + seen.labels[slot]], i32(seen.counts[slot]));
  });
}

THALWEG_FN void run(const CountLabels& a, u64 index) {
  THALWEG_SHARED(LabelCounts, seen, LARGE_GROUP);
  BATCH == 1 ? count_together(a, Group<LARGE_GROUP>(index), seen) : count_alone(a, index);
}

// That of a hole comes after all others.
THALWEG_FN u64 pair_at(const LabelPairs& pairs, u64 vertex) {
  return lesser(u32(pairs.descending[vertex]), pairs.minima) * (pairs.maxima + 1) + u64(pairs.ascending[vertex] + 1);
}

// Keeps the first vertex of every pair, and drops most of the others.
THALWEG_FN void run(const MarkNewPairs& a, u64 word) {
  a.words[word] = word_where(word, a.pairs.descending.len, [&](u64 vertex) {
    const u64 pair = pair_at(a.pairs, vertex);
    const auto repeats = [&](u64 distance) {
      return vertex >= distance && pair_at(a.pairs, vertex - distance) == pair;
    };
    return !repeats(1) && !repeats(a.row) && !repeats(a.slice);
  });
}

THALWEG_FN void run(const GatherPairs& a, u64 index) { a.vertices[index] = pair_at(a.pairs, a.vertices[index]); }

THALWEG_FN void run(const RankPairs& a, u64 chunk) {
  u64 rank = 0;
  for (u64 vertex = chunk * a.chunk; vertex < lesser((chunk + 1) * a.chunk, a.ids.len); ++vertex) {
    const u64 pair = pair_at(a.pairs, vertex);
    if (a.distinct[rank] != pair)
      rank = partition_point(0, a.distinct.len, [&](u64 n) { return a.distinct[n] < pair; });
    a.ids[vertex] = a.pairs.descending[vertex] < 0 ? -1 : i32(rank);
  }
}

}  // namespace thalweg
