// Joining the junction minors of the bricks; see src/bricks/minor.rs.
#pragma once

#include "bricks/window.h"

namespace thalweg {

THALWEG_FN u64 key_of_node(const GridView& grid, Cell slot, bool is_saddle) {
  return is_saddle ? Cubical<false>{grid}.id(slot) : slot;
}

THALWEG_FN void run(const KeyNodes& a, u64 node) {
  a.keys[node] = key_of_node(a.grid, a.slots[a.stride * node], a.are_saddles);
}

// Whether a key is there, and where.
THALWEG_FN bool find_key(const In<u64>& keys, u64 key, u64& rank) {
  rank = partition_point(0, keys.len, [&](u64 n) { return keys[n] < key; });
  return rank < keys.len && keys[rank] == key;
}

THALWEG_FN i32 child_at(const JoinNodes& a, Cell end) {
  const MinorKeys& keys = a.keys;
  u64 rank;
  if (end == NO_CELL) return OUTSIDE;
  if (end & AT_SADDLE) {
    if (find_key(keys.sinks, key_of_node(keys.grid, end & ~AT_SADDLE, true), rank))
      return i32(keys.sources.len + keys.junctions.len + rank);
  } else {
    if (find_key(keys.junctions, end, rank)) return i32(keys.sources.len + rank);
    if (find_key(keys.relays, end, rank)) return pointer_to(rank);
  }
  poke(a.is_broken[0], 1u);
  return OUTSIDE;
}

THALWEG_FN void run(const JoinNodes& a, u64 node) {
  const auto end = [&](u32 way) { return a.nodes[NODE_WORDS * node + 1 + way]; };
  const bool is_source = a.kind == NodeKind::Source, is_relay = a.kind == NodeKind::Relay;
  const In<u64> own = is_source ? a.keys.sources : is_relay ? a.keys.relays : a.keys.junctions;
  u64 rank;
  find_key(own, key_of_node(a.keys.grid, a.nodes[NODE_WORDS * node], is_source), rank);
  if (is_relay) {
    a.children[rank] = child_at(a, lesser(lesser(end(0), end(1)), lesser(end(2), end(3))));
    return;
  }
  if (!is_source) rank += a.keys.sources.len;
  for (u32 way = 0; way < 4; ++way) a.children[4 * rank + way] = child_at(a, end(way));
}

THALWEG_FN void run(const PassRelays& a, u64 link) {
  if (is_pointer(a.children[link])) a.children[link] = a.onward[target_of(a.children[link])];
}

}  // namespace thalweg
