// Filling the basins of cancelled extrema; see src/persistence/flatten.rs.
#pragma once

#include "persistence/merge_tree.h"

namespace thalweg {

THALWEG_FN void run(const ListSeeds& a, u64 seed) {
  a.vertices[a.first + seed] = a.seeds[seed];
  a.values[a.first + seed] = bits_at(a.field, a.seeds[seed]);
}

// A seed joins its basin to the outside, at its own height.
THALWEG_FN void run(const MergeAtSeeds& a, u64 seed) {
  merge(a.tree, 0, node_of(a.order, a.first_extremum, a.labels[seed]), time_of(a.order, a.first + u32(seed)));
}

THALWEG_FN void run(const ListLevels& a, u64 rank) {
  const u32 extremum = a.first_extremum + u32(rank);
  const u64 link = a.tree[time_of(a.order, extremum)];
  a.levels[rank] = a.values[link == NO_LINK ? extremum : point_at(a.order, weight_of(link))];
}

THALWEG_FN void run(const Flatten& a, u64 vertex) {
  const Format format = a.field.format;
  u64 bits = bits_at(a.field, vertex);
  if (const i32 label = a.labels[vertex]; label != OUTSIDE) {
    const u64 level = a.levels[label];
    if (a.lowers ? key_of(level, format) < key_of(bits, format) : key_of(level, format) > key_of(bits, format))
      bits = level;
  }
  store_bits(a.flattened, vertex, format, bits);
}

}  // namespace thalweg
