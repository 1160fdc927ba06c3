// Labelling vertices with minima and top cells with maxima, by pointer jumping.
//
// Both follow the same rule: cross the cell's partner and go straight on. A label of -1 or more is final, and a lower
// one points at another cell's label.
#pragma once

#include "domain/block.h"
#include "morse/arrows.h"

namespace thalweg {

constexpr i32 OUTSIDE = -1;

THALWEG_FN i32 pointer_to(u64 anchor) { return i32(0u - 2 - u32(anchor)); }
THALWEG_FN bool is_pointer(i32 label) { return label < OUTSIDE; }
THALWEG_FN u64 target_of(i32 pointer) { return -2 - pointer; }

THALWEG_FN void run(const PointAlongGradient& a, u64 anchor) {
  const u8 byte = a.gradient[anchor * 8 + a.axes];
  // No branch, because none could be predicted. A cell without a partner looks at any neighbour, in vain.
  const Direction arrow = lesser(arrow_of(byte), 5u);
  const u64 next = anchor + (arrow & 1 ? 1 : -1) * i64(stride(a.grid, arrow / 2));
  const bool is_there = (next < a.labels.len) & (a.gradient[lesser(next, a.labels.len - 1) * 8 + a.axes] != ABSENT);
  a.labels[anchor] = pointer_to(next) | (i32(is_paired(byte) & is_there) - 1);
}

THALWEG_FN void run(const SeedExtrema& a, u64 rank) { a.labels[anchor_of(a.extrema[rank])] = i32(rank); }

// Threads race here, but whatever one reads lies further along its own path, so the final labels are always the same.
THALWEG_FN void jump(const JumpPointers& a, u64 own) {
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

THALWEG_FN void run(const JumpPointers& a, u64 index) {
  const u64 first = (a.slices == 1 ? index : index % a.slices * a.runs_in_slice + index / a.slices) * a.run_length;
  for (u64 n = first; n < first + a.run_length; ++n) jump(a, a.backwards ? a.labels.len - 1 - n : n);
}

THALWEG_FN void run(const FindExtremaOfSaddles& a, u64 index) {
  const Cell saddle = a.saddles[index / 2];
  const Cell cell = step(a.grid, saddle, nth_direction(axes_of(saddle) ^ a.axes, index % 2));
  a.extrema[index] = byte_or_absent(a.gradient, cell) == ABSENT ? OUTSIDE : a.labels[anchor_of(cell)];
}

// The highest top cell at a vertex, comparing cells by their vertices sorted highest first: the positions that it
// covers. Each turn finds the highest neighbour that only some of the remaining cells have, and keeps those cells.
template <class Key>
THALWEG_FN u32 narrow_top_cells(const Block<Key>& block, u32 remaining, u32 lane) {
  u32 deciding = 0;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    const u32 is_open = u32((remaining & plane(axis, -1)) != 0) & u32((remaining & plane(axis, 1)) != 0);
    deciding |= remaining & ~plane(axis, 0) & (0 - is_open);
  }
  Key highest = Key(u64(1) << (8 * sizeof(Key) - 1));
  u32 kept = ~0u;
  THALWEG_UNROLL
  for (u32 position = 0; position < 27; ++position) {
    if (position == CENTRE) continue;
    u32 behind = 0;
    THALWEG_UNROLL
    for (u32 axis = 0; axis < 3; ++axis)
      behind |= offset_of(position, axis) ? plane(axis, -offset_of(position, axis)) : 0;
    const Key key = block.at(position, lane);
    const bool leads = (i32(deciding << (31 - position)) < 0) & (key >= highest);
    highest = leads ? key : highest;
    kept = leads ? ~behind : kept;
  }
  return remaining & kept;
}

THALWEG_FN void run(const LabelByHighestTopCell& a, u64 index) {
  const Batch batch(a.grid, index);
  const Star& star = batch.star;
  // Those of the top cells round the batch, by y and z. A side that has none repeats the other.
  i32 labels[4][BATCH + 2];
  THALWEG_UNROLL
  for (u32 row = 0; row < 4; ++row) {
    const u64 vertex =
        star.vertex - (row & 1 && star.forth[1] ? 0 : star.back[1]) - (row & 2 && star.forth[2] ? 0 : star.back[2]);
    batch.read_row(labels[row], vertex, greater(a.grid.size[0], 2u) - 2,
                   [&](u64 anchor) { return a.top_labels[anchor]; });
  }
  // Inside a manifold they all agree, and values need no look.
  i32 differences = 0;
  THALWEG_LANES(lane) {
    THALWEG_UNROLL
    for (u32 corner = 1; corner < 8; ++corner) differences |= labels[corner / 2][lane + corner % 2] ^ labels[0][lane];
  }
  u32 covered[BATCH];
  THALWEG_LANES(lane) covered[lane] = batch.present(a.grid, lane);
  if (differences) {
    with_block(a.grid, a.field, batch, [&](const auto& block) {
      THALWEG_ROLLED
      for (u32 turn = 0; turn < 3; ++turn)
        THALWEG_LANES(lane) covered[lane] = narrow_top_cells(block, covered[lane], lane);
    });
  }
  i32 chosen[BATCH];
  THALWEG_LANES(lane) {
    const auto pick = [&](u32 axis, i32 back, i32 forth) { return covered[lane] & plane(axis, -1) ? back : forth; };
    const auto in_row = [&](u32 row) { return pick(0, labels[row][lane], labels[row][lane + 1]); };
    chosen[lane] = pick(2, pick(1, in_row(0), in_row(1)), pick(1, in_row(2), in_row(3)));
  }
  THALWEG_LANES(lane) if (lane < batch.size) a.labels[star.vertex + lane] = chosen[lane];
}

}  // namespace thalweg
