// One round of a worklist; see src/device/worklist.rs.
#pragma once

#include "arguments.h"

namespace thalweg {

// How many threads have an item.
THALWEG_FN u64 items_in(const RoundView& round) {
  const u64 count = round.round == 0 ? round.items.len : round.counts[round.round];
  return count > round.most_items ? 0 : count;
}

THALWEG_FN void hand_on(const RoundView& round, const u64* items, u32 count) {
  if (count == 0) return;
  const u64 first = atomic_add(round.counts[round.round + 1], u64(count));
  for (u32 n = 0; n < count; ++n) round.next[first + n] = items[n];
}

}  // namespace thalweg
