// The pairs of labels that touch, in a hash table; see src/watershed/contacts.rs.
#pragma once

#include "device/index_set.h"
#include "watershed/relief.h"

namespace thalweg {

constexpr u64 NO_PAIR = ~u64(0);
// A table in which a search takes longer is too full.
constexpr u32 MOST_PROBES = 96;

THALWEG_FN u64 pair_of(i32 first, i32 second) { return u64(lesser(first, second)) << 32 | u32(greater(first, second)); }

// The first slot for which `stops` holds, among those where a pair may be; or NO_PAIR. The size is a power of 2.
template <class Stops>
THALWEG_FN u64 probe(u64 size, u64 pair, Stops stops) {
  u64 hash = pair * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93 >> 24;
  for (u32 step = 1; step <= MOST_PROBES; hash += step++) {
    if (stops(hash & (size - 1))) return hash & (size - 1);
  }
  return NO_PAIR;
}

template <class Span>
THALWEG_FN u64 slot_of_pair(const Span& pairs, i32 first, i32 second) {
  const u64 pair = pair_of(first, second);
  const u64 slot = probe(pairs.len, pair, [&](u64 at) { return pairs[at] == pair || pairs[at] == NO_PAIR; });
  return slot != NO_PAIR && pairs[slot] == pair ? slot : NO_PAIR;
}

THALWEG_FN u64 claim_slot(const Out<u64>& pairs, u64 pair) {
  return probe(pairs.len, pair, [&](u64 at) {
    if (peek(pairs[at]) == NO_PAIR) replace_if(pairs[at], NO_PAIR, pair);
    return peek(pairs[at]) == pair;
  });
}

// The lowest level of each pair comes first, and then the place of the pass that has it.
THALWEG_FN void run(const FindContacts& a, u64 batch) {
  const DomainView& domain = a.relief.space.domain;
  for_frontier<false>(domain, a.labels, batch, [&](u64 vertex, const Coordinates& place, i32 own) {
    for_edges(domain, vertex, place, [&](u64 other, u32) {
      if (other < vertex || a.labels[other] == own || a.labels[other] == OUTSIDE) return;
      const u64 levels[2] = {level_of(a.relief, vertex), level_of(a.relief, other)};
      const u64 level = greater(levels[0], levels[1]);
      if (!a.is_second_pass) {
        const u64 slot = peek(a.is_full[0]) ? NO_PAIR : claim_slot(a.pairs, pair_of(own, a.labels[other]));
        return slot == NO_PAIR ? poke(a.is_full[0], 1u) : lower_to(a.levels[slot], level);
      }
      const u64 slot = slot_of_pair(a.pairs, own, a.labels[other]);
      if (level != a.levels[slot]) return;
      const auto spot = [&](u64 end, u64 its_level) {
        return its_level == level ? u64(a.depths[end]) << DEPTH_SHIFT | end : 0;
      };
      lower_to(a.spots[slot], greater(spot(vertex, levels[0]), spot(other, levels[1])));
    });
  });
}

THALWEG_FN void run(const MarkPairs& a, u64 word) {
  a.words[word] = word_where(word, a.pairs.len, [&](u64 slot) { return a.pairs[slot] != NO_PAIR; });
}

THALWEG_FN void run(const NarrowSlots& a, u64 index) { a.narrow[index] = u32(a.slots[index]); }

THALWEG_FN void run(const PickSlots& a, u64 index) { a.picked[index] = a.values[a.slots[index]] >> a.shift; }

}  // namespace thalweg
