// One round of a worklist; see src/device/worklist.rs.
#pragma once

#include "arguments.h"

namespace thalweg {

// Copies a thread's share of the items, and returns how many they are.
THALWEG_FN u32 take_items(const RoundView& round, u64 batch, u64* items) {
  const u64 count = round.round == 0 ? round.items.len : round.counts[round.round];
  if (count > round.most_items || batch * BATCH >= count) return 0;
  const u32 size = u32(lesser<u64>(BATCH, count - batch * BATCH));
  for (u32 n = 0; n < size; ++n) items[n] = round.items[batch * BATCH + n];
  return size;
}

template <class Item>
THALWEG_FN void hand_on(const RoundView& round, u32 count, Item item) {
  if (count == 0) return;
  const u64 first = atomic_add(round.counts[round.round + 1], u64(count));
  for (u32 n = 0; n < count; ++n) round.next[first + n] = item(n);
}

}  // namespace thalweg
