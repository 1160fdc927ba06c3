// The forest of cancelled saddles over the extrema. Each tree has one survivor, which may be the outside.
//
// A half-edge is a side of a saddle, taken towards the extremum on that side. Walking round a tree, always by the next
// half-edge out, comes to the survivor in the end, and pointer jumping does that in few rounds however deep the tree
// is. Of a saddle's two half-edges, the one that leads away from the survivor has further to go.
#pragma once

#include "morse/separatrices.h"
#include "persistence/links.h"
#include "persistence/order.h"

namespace thalweg {

THALWEG_FN void run(const MarkSurvivors& a, u64 word) {
  a.words[word] = word_where(word, a.fates.len, [&](u64 point) { return a.fates[point] == SURVIVES; });
}

THALWEG_FN void run(const RankStarts& a, u64 index) {
  const u32 start = index < 4 ? first_of_index(a.points, u32(index)) : a.points.starts[4];
  a.starts[index] = start < a.points.starts[4] ? u32(rank_in(a.set, start)) : a.count;
}

THALWEG_FN void run(const GatherSurvivors& a, u64 index) {
  const u64 point = a.survivors[index];
  a.cells[index] = a.pairs.points.cells[point];
  a.vertices[index] = a.pairs.points.vertices[point];
  a.values[index] = a.pairs.points.values[point];
  a.persistence[index] = a.pairs.persistence[point];
}

THALWEG_FN void run(const ListHalfEdges& a, u64 half) {
  const i32 from = a.graph.extrema_of[half ^ 1];
  if (a.fates[a.graph.first_saddle + half / 2] == a.fate && from != OUTSIDE) {
    a.next_out[half] = atomic_swap(a.first_out[from], u32(half));
  }
}

// A walk ends at 1 + the label of a survivor. The links of the half-edges come after those ends.
THALWEG_FN u32 ends_of(const In<u32>& first_out) { return u32(first_out.len) + 1; }

THALWEG_FN void run(const LinkTour& a, u64 half) {
  if (a.fates[a.graph.first_saddle + half / 2] != a.fate) return;
  const i32 to = a.graph.extrema_of[half];
  u32 next = u32(to + 1);
  if (to != OUTSIDE && a.fates[a.graph.first_extremum + to] != SURVIVES) {
    next = ends_of(a.first_out) + (a.next_out[half ^ 1] == NO_POINT ? a.first_out[to] : a.next_out[half ^ 1]);
  }
  a.links[ends_of(a.first_out) + half] = link_to(next, 1);
}

THALWEG_FN void run(const FindRoots& a, u64 rank) {
  i32 root = i32(rank);
  a.way_in[rank] = NO_POINT;
  if (a.fates[a.graph.first_extremum + rank] != SURVIVES && a.first_out[rank] == NO_POINT) {
    // A maximum may be in only one of the graph of the complex and that of the peaks.
    root = OUTSIDE;
  } else if (a.fates[a.graph.first_extremum + rank] != SURVIVES) {
    const auto link = [&](u32 half) { return a.links[ends_of(a.first_out) + half]; };
    u32 out = a.first_out[rank];
    while (weight_of(link(out)) > weight_of(link(out ^ 1))) out = a.next_out[out];
    a.way_in[rank] = out ^ 1;
    root = i32(next_of(link(out))) - 1;
  }
  const u32 first = a.graph.first_extremum;
  a.labels[rank] = root == OUTSIDE ? OUTSIDE : i32(rank_in(a.survivors, first + root) - rank_in(a.survivors, first));
}

THALWEG_FN i32 relabelled(const In<i32>& new_label_of, i32 label) {
  return label == OUTSIDE ? OUTSIDE : new_label_of[label];
}

THALWEG_FN void run(const Relabel& a, u64 index) { a.new_labels[index] = relabelled(a.new_label_of, a.labels[index]); }

THALWEG_FN void run(const RelabelSaddles& a, u64 half) {
  const u64 rank = a.saddles[half / 2] - a.graph.first_saddle;
  a.extrema_of[half] = relabelled(a.new_label_of, a.graph.extrema_of[2 * rank + half % 2]);
}

// The path into a cancelled extremum lies in its own basin, so no two threads meet. Walks to extrema read only the
// arrows of cells of the extremum's dimension.
THALWEG_FN void run(const ReversePaths& a, u64 rank) {
  const u32 half = a.way_in[rank];
  if (half == NO_POINT) return;
  bool turns = false;
  with_drawn_domain(a.domain, [&](auto domain) {
    Cell previous = domain.cell_at(a.saddles[half / 2]);
    walk_to_extremum(domain, a.gradient, previous, a.top, half % 2, [&](Cell cell) {
      if ((turns = !turns)) point_to(domain, a.rerouted, cell, previous);
      previous = cell;
      return true;
    });
  });
}

}  // namespace thalweg
