// Labelling vertices with minima and top cells with maxima, by pointer jumping.
//
// Both follow the same rule: cross the cell's partner and go straight on. A label of -1 or more is final, and a lower
// one points at another cell's label.
#pragma once

#include "morse/arrows.h"

namespace thalweg {

constexpr i32 OUTSIDE = -1;

THALWEG_FN i32 pointer_to(u64 anchor) { return -2 - i32(anchor); }
THALWEG_FN bool is_pointer(i32 label) { return label < OUTSIDE; }
THALWEG_FN u64 target_of(i32 pointer) { return -2 - pointer; }

THALWEG_FN void run(const PointAlongGradient& a, u64 anchor) {
  const Cell cell = anchor * 8 + a.axes;
  const u8 byte = a.gradient[cell];
  i32 label = OUTSIDE;
  if (is_paired(byte)) {
    const Cell next = step(a.grid, step(a.grid, cell, arrow_of(byte)), arrow_of(byte));
    if (byte_or_absent(a.gradient, next) != ABSENT) label = pointer_to(anchor_of(next));
  }
  a.labels[anchor] = label;
}

THALWEG_FN void run(const SeedExtrema& a, u64 rank) { a.labels[anchor_of(a.extrema[rank])] = i32(rank); }

// Threads race here, but whatever one reads lies further along its own path, so the final labels are always the same.
THALWEG_FN void run(const JumpPointers& a, u64 index) {
  const u64 own = a.backwards ? a.labels.len - 1 - index : index;
  const i32 first = peek(a.labels[own]);
  i32 label = first;
  for (u32 hops = 0; is_pointer(label); ++hops) {
    if (hops == a.most_hops) return poke(a.unfinished[0], 1u);
    label = peek(a.labels[target_of(label)]);
    poke(a.labels[own], label);
  }
  // Where few threads run at once, the cells on the way have yet to start.
  for (i32 on_the_way = first; a.compress && is_pointer(on_the_way);) {
    i32& visited = a.labels[target_of(on_the_way)];
    on_the_way = peek(visited);
    if (is_pointer(on_the_way)) poke(visited, label);
  }
}

THALWEG_FN void run(const FindExtremaOfSaddles& a, u64 index) {
  const Cell saddle = a.saddles[index / 2];
  const Cell cell = step(a.grid, saddle, nth_direction(axes_of(saddle) ^ a.axes, index % 2));
  a.extrema[index] = byte_or_absent(a.gradient, cell) == ABSENT ? OUTSIDE : a.labels[anchor_of(cell)];
}

// The anchor of the highest top cell at a vertex, comparing cells by their vertices sorted highest first. Each turn
// finds the highest neighbour that only some of the remaining cells have, and keeps those cells.
template <class Key>
THALWEG_FN u64 highest_top_cell(const Star& star, const FieldView& field) {
  Key keys[27];
  THALWEG_UNROLL
  for (u32 position = 0; position < 27; ++position) keys[position] = key_at<Key>(field, star.neighbour(position));
  u32 remaining = star.present;
  while (true) {
    u32 deciding = 0;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      if ((remaining & plane(axis, -1)) && (remaining & plane(axis, 1))) deciding |= remaining & ~plane(axis, 0);
    }
    if (!deciding) return star.neighbour(lowest_bit(remaining));
    Key highest_key = 0;
    THALWEG_UNROLL
    for (u32 position = 0; position < 27; ++position)
      highest_key = greater(highest_key, Key(keys[position] & (0 - Key(deciding >> position & 1))));
    u32 tied = 0;
    THALWEG_UNROLL
    for (u32 position = 0; position < 27; ++position) tied |= u32(keys[position] == highest_key) << position;
    const u32 highest = highest_bit(tied & deciding);
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) {
      remaining &=
          ~((plane(axis, -1) >> highest & 1) * plane(axis, 1) | (plane(axis, 1) >> highest & 1) * plane(axis, -1));
    }
  }
}

THALWEG_FN void run(const LabelByHighestTopCell& a, u64 vertex) {
  const Star star(a.grid, vertex);
  // Inside a manifold all the cells round a vertex agree, and values need no look.
  const u64 first = star.neighbour(0);
  i32 label = a.top_labels[first];
  bool all_agree = true;
  THALWEG_UNROLL
  for (u32 corner = 1; corner < 8; ++corner) {
    u64 anchor = first;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis) anchor += (corner >> axis & 1) && star.forth[axis] ? star.back[axis] : 0;
    all_agree &= a.top_labels[anchor] == label;
  }
  if (!all_agree) {
    label =
        a.top_labels[with_width(a.field.format, [&](auto k) { return highest_top_cell<decltype(k)>(star, a.field); })];
  }
  a.labels[vertex] = label;
}

}  // namespace thalweg
