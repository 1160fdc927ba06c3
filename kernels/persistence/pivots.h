// Finding pivots without the rows of the matrix; see src/persistence/pivots/mod.rs.
#pragma once

#include "persistence/matrix.h"

namespace thalweg {

// The upper half of a height is 1 plus the highest entry that a node reaches, or 0 if it reaches none. The lower half
// is the most links on a path there. So a node is higher than its children.
THALWEG_FN u32 top_of(u64 height) { return u32(height >> 32); }

THALWEG_FN void run(const SeedHeights& a, u64 saddle) {
  a.heights[a.first_sink + saddle] = u64(u32(a.entry_of[saddle] + 1)) << 32;
}

THALWEG_FN void run(const RaiseHeights& a, u64 batch) {
  u64 nodes[BATCH];
  const u32 count = take_items(a.wave, batch, nodes);
  for (u32 n = 0; n < count; ++n) {
    u64 height = 0;
    for (u64 link = 4 * nodes[n]; link < 4 * nodes[n] + 4; ++link) {
      if (a.children[link] != NO_NODE) height = greater(height, a.heights[a.children[link]]);
    }
    a.heights[nodes[n]] = height + (height > 0);
  }
  wake_parents(a.wave, a.parents, nodes, count);
}

struct IsLower {
  const In<u64>& heights;

  THALWEG_FN bool operator()(u32 first, u32 second) const {
    const u64 a = heights[first], b = heights[second];
    return a < b || (a == b && first < second);
  }
};

// A column as a sum of nodes mod 2. Two copies of a node cancel when they come to the top.
struct Frontier : Heap<IsLower> {
  const Descent& descent;

  THALWEG_FN Frontier(const Descent& minor, const Out<u32>& nodes, u64 start, u64 length)
      : Heap(nodes, start, IsLower{minor.heights}), descent(minor) {
    size = length;
  }

  THALWEG_FN void add_children(u32 node) {
    for (u64 link = 4 * u64(node); link < 4 * u64(node) + 4; ++link) {
      const u32 child = descent.children[link];
      if (child != NO_NODE && descent.heights[child] > 0) push(child);
    }
  }

  // A copy of the top is one of the two below it.
  THALWEG_FN bool has_top_twice() const {
    return (size > 1 && (*this)[1] == (*this)[0]) || (size > 2 && (*this)[2] == (*this)[0]);
  }

  // Cancels all copies, and leaves the rest descending, which is a heap too.
  THALWEG_FN void tidy() {
    const u64 end = size;
    u64 kept = end;
    while (size > 0) {
      const bool is_twice = has_top_twice();
      const u32 node = pop();
      if (is_twice) pop();
      if (!is_twice) (*this)[--kept] = node;
    }
    size = end - kept;
    for (u64 n = 0; n < size; ++n) (*this)[n] = (*this)[kept + n];
    for (u64 n = 0; n < size / 2; ++n) {
      const u32 low = (*this)[n];
      (*this)[n] = (*this)[size - 1 - n];
      (*this)[size - 1 - n] = low;
    }
  }
};

THALWEG_FN void run(const StartColumns& a, u64 index) {
  const u64 column = a.active[index];
  Frontier frontier(a.descent, a.nodes, index * FIRST_ROOM, 0);
  frontier.add_children(u32(column));
  a.columns[column] = LazyColumn{frontier.first, u32(frontier.size), FIRST_ROOM};
}

// The 1-saddle at the top of a column, by rank, if it has come down to one.
template <class Span>
THALWEG_FN u32 row_at_top(const Descent& descent, const Span& nodes, const LazyColumn& column) {
  const u32 top = nodes[column.start], first_sink = u32(descent.children.len / 4);
  const bool is_twice =
      (column.length > 1 && nodes[column.start + 1] == top) || (column.length > 2 && nodes[column.start + 2] == top);
  return top >= first_sink && !is_twice ? top - first_sink : NO_POINT;
}

// Moves a frontier that has no room for `more` nodes. Returns false if there is nowhere to go.
THALWEG_FN bool make_room(const AdvanceColumns& a, Frontier& frontier, u32& room, u64 more) {
  frontier.tidy();
  const u64 wanted = 2 * (frontier.size + more);
  if (3 * wanted <= 4 * u64(room)) return true;
  const u64 start = atomic_add(a.used[0], wanted);
  if (start + wanted > a.nodes.len) return false;
  for (u64 n = 0; n < frontier.size; ++n) a.nodes[start + n] = frontier[n];
  frontier.first = start;
  room = u32(wanted);
  return true;
}

// Replaces the top of a column by its children, or adds the earlier column that owns it, until neither can be done.
// Owners are at rest, so they may be read.
THALWEG_FN void advance_column(const AdvanceColumns& a, u64 column) {
  // After so many nodes a column waits for the next round, so that no launch is long.
  constexpr u64 MOST_STEPS = 96;
  const u32 place = a.order.places[a.order.first_column + column], first_sink = u32(a.descent.children.len / 4);
  Frontier frontier(a.descent, a.nodes, a.columns[column].start, a.columns[column].length);
  u32 room = a.columns[column].room;
  for (u64 steps = 0; frontier.size > 0;) {
    if (frontier.has_top_twice()) {
      frontier.pop(), frontier.pop();
      continue;
    }
    const u32 top = frontier[0];
    const bool is_row = top >= first_sink;
    if (is_row && a.owners[top - first_sink] > place) {
      frontier.tidy();
      break;
    }
    const LazyColumn owner =
        is_row ? a.columns[a.order.by_place[a.owners[top - first_sink]] - a.order.first_column] : LazyColumn{0, 4, 0};
    if (steps >= MOST_STEPS) break;
    if (frontier.size + owner.length - 1 > room && !make_room(a, frontier, room, owner.length)) break;
    frontier.pop();
    if (!is_row) frontier.add_children(top);
    for (u64 n = 1; is_row && n < owner.length; ++n) frontier.push(a.nodes[owner.start + n]);
    steps += owner.length;
  }
  a.columns[column] = LazyColumn{frontier.first, u32(frontier.size), room};
}

THALWEG_FN void run(const AdvanceColumns& a, u64 batch) {
  u64 columns[BATCH];
  const u32 count = take_items(a.round, batch, columns);
  for (u32 n = 0; n < count; ++n) advance_column(a, columns[n]);
}

// Of the columns that end in one row, the earliest owns it, and the others go on.
THALWEG_FN void run(const ClaimRows& a, u64 batch) {
  u64 columns[BATCH];
  const u32 count = take_items(a.round, batch, columns);
  u32 going = 0;
  for (u32 n = 0; n < count; ++n) {
    const LazyColumn column = a.columns[columns[n]];
    if (column.length == 0) continue;
    const u32 row = row_at_top(a.descent, a.nodes, column), place = a.order.places[a.order.first_column + columns[n]];
    const u32 loser = row == NO_POINT ? place : greater(place, atomic_min(a.owners[row], place));
    if (loser != NO_POINT) columns[going++] = a.order.by_place[loser] - a.order.first_column;
  }
  hand_on(a.round, going, [&](u32 n) { return columns[n]; });
}

THALWEG_FN void run(const BoundUnfinished& a, u64 index) {
  const LazyColumn column = a.columns[a.unfinished[index]];
  a.bounds[a.order.places[a.order.first_column + a.unfinished[index]]] =
      top_of(a.descent.heights[a.nodes[column.start]]);
}

// In place, since a value that has already grown in this pass is the maximum of earlier ones too.
THALWEG_FN void run(const SpreadBounds& a, u64 index) {
  const u32 earlier = peek(a.bounds[index]);
  if (earlier > peek(a.bounds[index + a.distance])) poke(a.bounds[index + a.distance], earlier);
}

// The column that owns a row for good: no earlier one that is still going can come down to it.
THALWEG_FN u32 pivot_of_row(const Claims& claims, u64 row) {
  const u32 place = claims.owners[row];
  const u32 top = top_of(claims.descent.heights[claims.descent.children.len / 4 + row]);
  const bool is_certain = place != NO_POINT && (claims.bounds.len == 0 || claims.bounds[place] < top);
  return is_certain ? claims.order.by_place[place] - claims.order.first_column : NO_COLUMN;
}

THALWEG_FN void run(const RetirePivots& a, u64 row) {
  const u32 column = pivot_of_row(a.claims, row), lower = a.first_row + u32(row);
  if (column == NO_COLUMN) return;
  const u32 upper = a.claims.order.first_column + column;
  if (a.fates.len > 0) {
    a.fates[upper] = WITH_SADDLE + 1;
  } else {
    a.partners[lower] = upper;
    a.partners[upper] = lower;
  }
}

// A tree of n nodes has 3n + 1 links to spare.
THALWEG_FN void run(const MeasureTrees& a, u64 row) {
  const u32 column = pivot_of_row(a.claims, row);
  const u32 rest = column == NO_COLUMN ? 0 : a.columns[column].length - 1;
  a.trees[row] = column == NO_COLUMN ? 0 : greater(1u, (rest + 1) / 3);
}

// What stands for a node of the old minor in the new one, whose trees come between the junctions and the 1-saddles.
THALWEG_FN u32 contracted(const Descent& descent, const In<u64>& trees, u32 node) {
  const u32 first_sink = u32(descent.children.len / 4), row = node - first_sink;
  if (node == NO_NODE || descent.heights[node] == 0) return NO_NODE;
  if (node < first_sink) return node;
  return u32(trees[row] < trees[row + 1] ? first_sink + trees[row] : node + trees[trees.len - 1]);
}

THALWEG_FN void run(const ContractLinks& a, u64 link) {
  a.children[link] = contracted(a.descent, a.trees, a.descent.children[link]);
}

// The first links of a tree lead to its other nodes, as in a heap, and the rest to its pivot's frontier.
THALWEG_FN void run(const PlantTrees& a, u64 row) {
  const u32 pivot = pivot_of_row(a.claims, row);
  if (pivot == NO_COLUMN) return;
  const Descent& descent = a.claims.descent;
  const LazyColumn column = a.columns[pivot];
  const u64 root = descent.children.len / 4 + a.trees[row], size = a.trees[row + 1] - a.trees[row];
  for (u64 link = 0; link < 4 * size; ++link) {
    const u64 at = link + 2 - size;
    a.children[4 * root + link] = link + 1 < size      ? u32(root + link + 1)
                                  : at < column.length ? contracted(descent, a.trees, a.nodes[column.start + at])
                                                       : NO_NODE;
  }
}

THALWEG_FN void run(const ReachNodes& a, u64 batch) {
  u64 nodes[BATCH];
  u32 fresh[4 * BATCH], size = 0;
  const u32 count = take_items(a.round, batch, nodes);
  for (u32 n = 0; n < count; ++n) {
    if (a.round.round == 0) atomic_or(a.is_reached[nodes[n] / 64], u64(1) << nodes[n] % 64);
    for (u64 link = 4 * nodes[n]; link < 4 * nodes[n] + 4; ++link) {
      const u32 child = a.children[link];
      if (child < a.children.len / 4 && take(a.is_reached, child)) fresh[size++] = child;
    }
  }
  hand_on(a.round, size, [&](u32 n) { return fresh[n]; });
}

THALWEG_FN void run(const CutUnreached& a, u64 node) {
  if (a.is_reached[node / 64] >> node % 64 & 1) return;
  for (u64 link = 4 * node; link < 4 * node + 4; ++link) a.children[link] = NO_NODE;
}

}  // namespace thalweg
