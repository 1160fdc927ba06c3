// The arcs between saddles that survive or are cancelled with one another; see src/persistence/chains/mod.rs.
#pragma once

#include "persistence/matrix.h"

namespace thalweg {

// Hands `emit` the node of each such 1-saddle that a 2-saddle has an arc to.
template <class Emit>
THALWEG_FN void usable_arcs(const SaddleArcs& arcs, u64 rank, Emit emit) {
  const auto is_usable = [&](u64 node) { return arcs.fates[node] == SURVIVES || arcs.fates[node] == WITH_SADDLE; };
  if (!is_usable(arcs.first_upper + rank)) return;
  for (u64 n = arcs.rows.starts[rank], end = n + arcs.rows.lengths[rank]; n < end; ++n) {
    if (const u64 node = saddle_of(arcs.rows.entries[n]); is_usable(node)) emit(node);
  }
}

THALWEG_FN void run(const CountUsableArcs& a, u64 rank) {
  u64 count = 0;
  usable_arcs(a.arcs, rank, [&](u64) { count += 2; });
  a.offsets[rank] = count;
}

THALWEG_FN void run(const ListUsableArcs& a, u64 rank) {
  u64 n = a.offsets[rank];
  usable_arcs(a.arcs, rank, [&](u64 lower) {
    a.keys[n++] = lower << 32 | (a.arcs.first_upper + rank);
    a.keys[n++] = (a.arcs.first_upper + rank) << 32 | lower;
  });
}

}  // namespace thalweg
