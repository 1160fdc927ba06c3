// Weighted pointer jumping. A link is one word, so that threads can shorten each other's chains without locks.
#pragma once

#include "arguments.h"

namespace thalweg {

constexpr u64 NO_LINK = ~u64(0);

THALWEG_FN u64 link_to(u32 next, u32 weight) { return u64(weight) << 32 | next; }
THALWEG_FN u32 next_of(u64 link) { return u32(link); }
THALWEG_FN u32 weight_of(u64 link) { return u32(link >> 32); }

// Chains stop at the indices below `ends`, and at any other that has no link.
THALWEG_FN void run(const JumpLinks& a, u64 index) {
  constexpr u32 MOST_HOPS = 8;
  u64 link = peek(a.links[index]);
  if (link == NO_LINK) return;
  for (u32 hops = 0; next_of(link) >= a.ends; ++hops) {
    if (hops == MOST_HOPS) return poke(a.unfinished[0], 1u);
    const u64 onward = peek(a.links[next_of(link)]);
    if (onward == NO_LINK) return;
    link = link_to(next_of(onward),
                   a.adds ? weight_of(link) + weight_of(onward) : greater(weight_of(link), weight_of(onward)));
    poke(a.links[index], link);
  }
}

}  // namespace thalweg
