// The parts of regions that tracing has cut off, by union-find on the runs of one label along x.
#pragma once

#include "device/disjoint_sets.h"
#include "device/index_set.h"
#include "watershed/relief.h"

namespace thalweg {

THALWEG_FN u32 run_of(const SetView& starts, u64 vertex) {
  return u32(rank_in(starts, vertex) + contains(starts, vertex)) - 1;
}

THALWEG_FN void run(const MarkRuns& a, u64 word) {
  a.words[word] = vertices_where(a.grid, word, [&](u64 vertex, const Coordinates& place) {
    return a.labels[vertex] != OUTSIDE && (place.at[0] == 0 || a.labels[vertex - 1] != a.labels[vertex]);
  });
}

// Two runs that lie side by side do so where one of them starts.
THALWEG_FN void run(const JoinRuns& a, u64 run) {
  const DomainView& domain = a.relief.space.domain;
  const u64 vertex = a.firsts[run];
  for_edges(domain, vertex, coordinates_of(domain.grid, vertex), [&](u64 other, u32) {
    if (a.labels[other] == a.labels[vertex]) join_sets(a.parents, u32(run), run_of(a.starts, other));
  });
}

THALWEG_FN void run(const AnchorRuns& a, u64 run) {
  const u64 first = a.firsts[run], end = run + 1 < a.firsts.len ? a.firsts[run + 1] : a.labels.len;
  bool is_anchored = a.bottoms[a.labels[first]] - first < end - first;
  for (u64 vertex = first; a.relief.markers.bytes.len > 0 && vertex < end && a.labels[vertex] != OUTSIDE; ++vertex)
    is_anchored |= is_marked(a.relief, vertex);
  if (is_anchored) poke(a.is_anchored[first_in_set(a.parents, u32(run))], u8(1));
}

THALWEG_FN void run(const MarkIslands& a, u64 word) {
  a.words[word] =
      word_where(word, a.parents.len, [&](u64 run) { return a.parents[run] == run && !a.is_anchored[run]; });
}

THALWEG_FN void run(const LabelIslands& a, u64 run) {
  const u32 root = first_in_set(a.parents, u32(run));
  if (!contains(a.islands, root)) return;
  const u64 end = run + 1 < a.firsts.len ? a.firsts[run + 1] : a.labels.len;
  for (u64 vertex = a.firsts[run]; vertex < end && a.labels[vertex] != OUTSIDE; ++vertex)
    a.labels[vertex] = i32(a.first + rank_in(a.islands, root));
}

}  // namespace thalweg
