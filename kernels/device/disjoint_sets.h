// Sets that threads join at the same time. Each member has a parent, which at first is itself.
#pragma once

#include "device/portable.h"

namespace thalweg {

// Parents only ever fall, so the root of a set is its first member whatever the threads do.
THALWEG_FN u32 first_in_set(const Out<u32>& parents, u32 member) {
  for (u32 parent; (parent = peek(parents[member])) != member;) {
    const u32 next = peek(parents[parent]);
    if (next != parent) atomic_min(parents[member], next);
    member = parent;
  }
  return member;
}

THALWEG_FN void join_sets(const Out<u32>& parents, u32 a, u32 b) {
  while ((a = first_in_set(parents, a)) != (b = first_in_set(parents, b))) {
    const u32 high = greater(a, b), low = lesser(a, b);
    // If `high` has got a parent meanwhile, that is joined next.
    a = atomic_min(parents[high], low), b = low;
  }
}

}  // namespace thalweg
