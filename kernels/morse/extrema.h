// Labelling vertices with minima and top cells with maxima, by pointer jumping.
//
// Both follow the same rule: cross the cell's partner and go straight on. A label of -1 or more is final, and a lower
// one points at another cell's label.
#pragma once

#include "domain/block.h"
#include "domain/placement.h"
#include "morse/arrows.h"

namespace thalweg {

constexpr i32 OUTSIDE = -1;

THALWEG_FN i32 pointer_to(u64 anchor) { return i32(0u - 2 - u32(anchor)); }
THALWEG_FN bool is_pointer(i32 label) { return label < OUTSIDE; }
THALWEG_FN u64 target_of(i32 pointer) { return -2 - pointer; }

template <class Domain>
THALWEG_FN i32 pointer_onward(const Domain& domain, const PointAlongGradient& a, u64 rank) {
  const Cell cell = domain.cell_of_rank(rank, a.top);
  if (!is_paired(a.gradient[cell])) return OUTSIDE;
  const Cell next = beyond(domain, a.gradient, cell, partner_of(domain, a.gradient, cell), a.top);
  return byte_or_absent(a.gradient, next) == ABSENT ? OUTSIDE : pointer_to(domain.rank_of(next, a.top));
}

// The same with no branch, because none could be predicted. A cell without a partner looks at any neighbour, in vain.
THALWEG_FN i32 pointer_onward(const Cubical<false>& domain, const PointAlongGradient& a, u64 anchor) {
  const u8 byte = a.gradient[domain.cell_of_rank(anchor, a.top)];
  const Direction arrow = lesser(arrow_of(byte), 5u);
  const u64 next = anchor + (arrow & 1 ? 1 : -1) * i64(stride(domain.grid, arrow / 2));
  const u8 next_byte = a.gradient[domain.cell_of_rank(lesser(next, a.labels.len - 1), a.top)];
  return pointer_to(next) | (i32(is_paired(byte) & (next < a.labels.len) & (next_byte != ABSENT)) - 1);
}

// Beyond the edge of a vertex there is always another, so a CPU can take a whole batch of them in its vectors.
THALWEG_FN void point_vertices(const PointAlongGradient& a, u64 first) {
  const u32 along_y = stride(a.domain.grid, 1), along_z = stride(a.domain.grid, 2);
  u32 bytes[BATCH];
  THALWEG_LANES(lane) bytes[lane] = u32(load_as<u64>(a.gradient[8 * (first + lane)])) & ARROW;
  THALWEG_LANES(lane) {
    const u32 arrow = bytes[lane] - 2, length = arrow < 2 ? 1 : arrow < 4 ? along_y : along_z;
    a.labels[first + lane] = arrow < 6 ? pointer_to(u32(first) + lane + (arrow & 1 ? length : 0 - length)) : OUTSIDE;
  }
}

THALWEG_FN void run(const PointAlongGradient& a, u64 batch) {
  const bool is_plain = a.domain.mesh.dimension == 0 && !a.domain.grid.periodic;
  if (is_plain && !a.top && (batch + 1) * BATCH <= a.labels.len) return point_vertices(a, batch * BATCH);
  with_domain(a.domain, [&](auto domain) {
    for (u64 rank = batch * BATCH; rank < lesser((batch + 1) * BATCH, a.labels.len); ++rank)
      a.labels[rank] = pointer_onward(domain, a, rank);
  });
}

THALWEG_FN void run(const SeedExtrema& a, u64 rank) {
  with_domain(a.domain, [&](auto domain) { a.labels[domain.rank_of(a.extrema[rank], a.top)] = i32(rank); });
}

THALWEG_FN void run(const SeedExits& a, u64 exit) { a.labels[a.exits[exit]] = i32(a.first + exit); }

// Threads race here, but whatever one reads lies further along its own path, so the final labels are always the same.
THALWEG_FN void jump(const JumpPointers& a, u64 own) {
  const i32 first = peek(a.labels[own]);
  i32 label = first;
  for (u32 hops = 0; is_pointer(label); ++hops) {
    if (hops == a.most_hops) {
      if (!glance(a.unfinished[0])) poke(a.unfinished[0], 1u);
      return;
    }
    label = glance(a.labels[target_of(label)]);
    poke(a.labels[own], label);
  }
  // Where few threads run at once, the cells on the way have yet to start.
  for (i32 on_the_way = first; LOOKS_AHEAD && is_pointer(on_the_way);) {
    i32& visited = a.labels[target_of(on_the_way)];
    on_the_way = peek(visited);
    if (is_pointer(on_the_way)) poke(visited, label);
  }
}

// Most paths are done in a few hops. A CPU makes those for a whole run in step, with no branch to guess.
THALWEG_FN void jump_in_step(const JumpPointers& a, u64 index) {
  constexpr u32 HOPS_IN_STEP = 6, IN_A_LINE = 16;
  const u64 in_slice = a.labels.len / a.slices, start = index / a.slices * JUMPED_AT_ONCE;
  const u64 first = index % a.slices * in_slice + start, end = first + lesser<u64>(JUMPED_AT_ONCE, in_slice - start);
  const auto place = [&](u64 n) { return a.backwards ? a.labels.len - 1 - n : n; };
  u32 left[JUMPED_AT_ONCE], count = 0;
  const auto hop = [&](u64 own) {
    const i32 label = peek(a.labels[own]), onward = peek(a.labels[either(is_pointer(label), target_of(label), own)]);
    poke(a.labels[own], onward);
    left[count] = u32(own), count += is_pointer(onward);
  };
  for (u64 n = first; n < end; ++n) {
    if (n % IN_A_LINE == 0) prefetch(a.labels.data + place(lesser(n + 2 * in_slice, a.labels.len - 1)));
    hop(place(n));
  }
  for (u32 hops = 1; hops < HOPS_IN_STEP; ++hops) {
    const u32 before = count;
    count = 0;
    for (u32 n = 0; n < before; ++n) hop(left[n]);
  }
  for (u32 n = 0; n < count; ++n) jump(a, left[n]);
}

THALWEG_FN void run(const JumpPointers& a, u64 index) {
  LOOKS_AHEAD ? jump_in_step(a, index) : jump(a, a.backwards ? a.labels.len - 1 - index : index);
}

THALWEG_FN void run(const FindExtremaOfSaddles& a, u64 index) {
  // On a line, the maxima are the saddles of the minima. A lone one has no arcs.
  a.extrema[index] = OUTSIDE;
  if (a.saddles[index / 2] & LONE) return;
  with_domain(a.domain, [&](auto domain) {
    const Cell cell = domain.side(a.saddles[index / 2], a.top, index % 2);
    if (byte_or_absent(a.gradient, cell) != ABSENT) a.extrema[index] = a.labels[domain.rank_of(cell, a.top)];
  });
}

}  // namespace thalweg
