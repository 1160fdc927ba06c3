// Giving each vertex the label of its highest top cell. Cells compare by their vertices, sorted highest first.
#pragma once

#include "domain/block.h"
#include "morse/extrema.h"

namespace thalweg {

// The positions that only some of the `remaining` top cells cover.
THALWEG_FN u32 deciding_among(u32 remaining) {
  u32 deciding = 0;
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    const u32 is_open = u32((remaining & plane(axis, -1)) != 0) & u32((remaining & plane(axis, 1)) != 0);
    deciding |= remaining & ~plane(axis, 0) & (0 - is_open);
  }
  return deciding;
}

// Keeps the cells that have the highest of those. Three turns leave the positions that the highest top cell covers.
template <class Key>
THALWEG_FN u32 narrow_top_cells(const Block<Key>& block, u32 remaining, u32 deciding, u32 lane) {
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

// Sees neither seams nor holes.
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
  i32 differs[BATCH], differences = 0;
  THALWEG_LANES(lane) {
    i32 own = 0;
    THALWEG_UNROLL
    for (u32 corner = 1; corner < 8; ++corner) own |= labels[corner / 2][lane + corner % 2] ^ labels[0][lane];
    differences |= differs[lane] = -i32(own != 0);
  }
  u32 covered[BATCH];
  THALWEG_LANES(lane) covered[lane] = batch.present(a.grid, lane);
  if (differences) {
    with_block(a.grid, a.field, batch, [&](const auto& block) {
      if (block.is_level()) {
        THALWEG_LANES(lane) covered[lane] &= ~(plane(0, -1) | plane(1, -1) | plane(2, -1));
        return;
      }
      THALWEG_ROLLED
      for (u32 turn = 0; turn < 3; ++turn) {
        u32 deciding[BATCH], any = 0;
        THALWEG_LANES(lane) any |= deciding[lane] = deciding_among(covered[lane]) & differs[lane];
        if (!any) return;
        THALWEG_LANES(lane) covered[lane] = narrow_top_cells(block, covered[lane], deciding[lane], lane);
      }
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

// With a bit for the rank of each of its vertices, the highest cell has the greatest number.
THALWEG_FN void run(const MendTopLabels& a, u64 vertex) {
  const FullStar star(a.domain, vertex);
  if (star.is_regular) return;
  a.labels[vertex] = OUTSIDE;
  if (star.is_hole()) return;
  u32 tops = cells_within(star.present), highest = 0;
  for (u32 axis = 0; axis < 3; ++axis) tops &= a.domain.grid.top_axes >> axis & 1 ? ~plane(axis, 0) : ~0u;
  const Ranks ranks(star, a.field);
  for (; tops; tops &= tops - 1) {
    u32 corners = tops & (0 - tops), number = 0;
    for (u32 axis = 0; axis < 3; ++axis) corners |= facets_along(corners & ~plane(axis, 0), axis);
    for (; corners; corners &= corners - 1) number |= 1u << ranks.at(lowest_bit(corners), 0);
    if (number < highest) continue;
    highest = number;
    a.labels[vertex] = a.top_labels[anchor_of(star.cell(lowest_bit(tops)))];
  }
}

// Whether a top cell without holes lies so many dimensions above a cell.
template <u32 MOST>
THALWEG_FN bool lies_under_top_cell(const Simplicial& mesh, const In<u8>& gradient, Cell cell) {
  if (gradient[cell] == ABSENT) return false;
  if constexpr (MOST > 0) {
    for (u32 n = 0; n < mesh.cofacets(cell); ++n) {
      if (lies_under_top_cell<MOST - 1>(mesh, gradient, mesh.cofacet(cell, n))) return true;
    }
  }
  return cell >= mesh.mesh.first_top;
}

// Adds the highest vertex that can be added, one dimension at a time.
THALWEG_FN void run(const LabelByHighestSimplex& a, u64 vertex) {
  const Simplicial mesh{a.mesh};
  Cell cell = vertex;
  while (cell < a.mesh.first_top) {
    Cell best = NO_CELL;
    Height highest = {0, 0};
    mesh.for_cofacets(cell, [&](Cell cofacet) {
      const Height height = height_of(a.field, mesh.apex(cofacet, cell));
      if (!(height < highest) && lies_under_top_cell<2>(mesh, a.gradient, cofacet)) best = cofacet, highest = height;
    });
    cell = best;
  }
  a.labels[vertex] = cell == NO_CELL ? OUTSIDE : a.top_labels[mesh.rank_of(cell, true)];
}

}  // namespace thalweg
