// The paths between saddles: reachability (Algorithm 1 of the gMSC supplement) and the junction minor (Algorithm 2).
//
// A path runs down from a 2-saddle to one of its edges, on to that edge's partner face, to another of its edges, and
// so on to a 1-saddle. A paired edge is REACHED if a path leads through it from a 2-saddle, and LIVE if one also goes
// on to a 1-saddle. A live edge whose face has two or more ways on is a junction.
#pragma once

#include "device/index_set.h"
#include "device/worklist.h"
#include "morse/arrows.h"

namespace thalweg {

constexpr Cell NO_CELL = ~u64(0);
// A missing child in the minor, or the end of a list of links.
constexpr u32 NO_NODE = ~0u;

// `first` if the condition holds, without a branch: which way a path turns cannot be predicted.
THALWEG_FN Cell either(bool condition, Cell first, Cell second) {
  return second ^ ((first ^ second) & (0 - u64(condition)));
}

// The codes of the arrows along an edge's own axis are 2 and 3, 4 and 5, or 6 and 7.
THALWEG_FN bool pairs_with_face(Cell edge, u8 byte) {
  return is_paired(byte) & ((byte & 6u) != 2 * (1 + axes_of(edge) / 2));
}

// Up from an edge, through a cofacet to that face's partner edge. The edge itself if there is none.
THALWEG_FN Cell edge_above(const Flood& a, Cell edge, u32 n) {
  const Cell face = face_at(a.grid, edge, n);
  const u8 byte = byte_or_absent(a.gradient, face);
  const Direction arrow = Direction(either(is_paired(byte), arrow_of(byte), 0));
  return either(is_paired(byte) & leads_to_facet(face, arrow), step(a.grid, face, arrow), edge);
}

// Fetches what lies within two steps of a cell, in a table with an element for each `slots` slots.
template <class Span>
THALWEG_FN void prefetch_around(const GridView& grid, const Span& table, u64 slots, Cell cell) {
  for (i64 z = -2; z <= 2; ++z) {
    for (i64 y = -1; y <= 1; ++y) {
      const u64 index = (cell + 8 * (z * stride(grid, 2) + y * stride(grid, 1))) / slots;
      if (index < table.len) prefetch(&table[index]);
    }
  }
}

// Searches breadth first from a batch of cells, and leaves what it has no room or time for to the next round.
THALWEG_FN void run(const Flood& a, u64 batch) {
  constexpr u32 ROOM = BATCH * FLOOD_ROOM;
  Cell queue[ROOM];
  u32 head = 0, tail = take_items(a.frontier, batch, queue);
  const u8 mark = a.upward ? LIVE : REACHED;
  for (; head < tail && tail - head + 3 <= ROOM && head < a.most_steps; ++head) {
    if (LOOKS_AHEAD && head + 4 < tail) prefetch_around(a.grid, a.gradient, 1, queue[(head + 4) % ROOM]);
    const Cell cell = queue[head % ROOM];
    Cell edges[4];
    u32 unmarked = 0;
    THALWEG_UNROLL
    for (u32 n = 0; n < 4; ++n) {
      edges[n] = a.upward ? edge_above(a, cell, n) : edge_of(a.grid, cell, n);
      const u8 byte = peek(a.gradient[edges[n]]);
      const bool is_open = a.upward ? ((byte & (REACHED | LIVE)) == REACHED) & (edges[n] != cell)
                                    : !(byte & REACHED) & pairs_with_face(edges[n], byte);
      unmarked |= u32(is_open) << n;
    }
    for (; unmarked; unmarked &= unmarked - 1) {
      const Cell edge = edges[lowest_bit(unmarked)];
      if (claim(a.gradient[edge], mark))
        queue[tail++ % ROOM] = a.upward ? edge : step(a.grid, edge, arrow_of(peek(a.gradient[edge])));
    }
  }
  hand_on(a.frontier, tail - head, [&](u32 n) { return queue[(head + n) % ROOM]; });
}

// Which of a face's four edges lead on to a 1-saddle, as a mask. The path came in by `entry`, if by any.
THALWEG_FN u32 ways_on(const GridView& grid, const In<u8>& gradient, Cell face, Cell entry) {
  u32 ways = 0;
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    const Cell edge = edge_of(grid, face, n);
    const u8 byte = gradient[edge];
    ways |= u32((edge != entry) & (is_critical(byte) | bool(byte & LIVE))) << n;
  }
  return ways;
}

THALWEG_FN Cell partner_of(const GridView& grid, const In<u8>& gradient, Cell cell) {
  return step(grid, cell, arrow_of(gradient[cell]));
}

THALWEG_FN bool is_several(u32 ways) { return ways & (ways - 1); }

THALWEG_FN void run(const MarkJunctions& a, u64 word) {
  u64 junctions = 0;
  u64 live = slots_where(a.gradient, word, [](u64 bytes) { return bytes / LIVE & EACH_BYTE; });
  for (; live; live &= live - 1) {
    const Cell edge = word * 64 + lowest_bit(live);
    if (is_several(ways_on(a.grid, a.gradient, partner_of(a.grid, a.gradient, edge), edge))) junctions |= live & -live;
  }
  a.words[word] = junctions;
}

// Follows way `n` from a face as far as the next junction or 1-saddle, and returns that edge. `visit` sees every cell
// after `face`, up to that edge, and may end the walk early by returning false.
template <class Visit>
THALWEG_FN Cell follow(const GridView& grid, const In<u8>& gradient, Cell face, u32 n, Visit visit) {
  while (true) {
    const Cell edge = edge_of(grid, face, n);
    if (!visit(edge) || is_critical(gradient[edge])) return edge;
    face = partner_of(grid, gradient, edge);
    const u32 ways = ways_on(grid, gradient, face, edge);
    if (is_several(ways)) return edge;
    visit(face);
    n = lowest_bit(ways);
  }
}

THALWEG_FN void run(const LinkMinor& a, u64 node) {
  const u32 first_junction = u32(a.saddles.len), first_sink = u32(a.saddles.len + a.junctions.len);
  if (const u64 later = node + 2; LOOKS_AHEAD && later < first_sink) {
    prefetch_around(a.grid, a.gradient, 1,
                    later < first_junction ? a.saddles[later] : a.junctions[later - first_junction]);
  }
  const Cell entry = node < first_junction ? NO_CELL : a.junctions[node - first_junction];
  const Cell face = node < first_junction ? a.saddles[node] : partner_of(a.grid, a.gradient, entry);
  const u32 ways = ways_on(a.grid, a.gradient, face, entry);
  for (u32 n = 0; n < 4; ++n) a.children[4 * node + n] = NO_NODE;
  for (u32 left = ways; left; left &= left - 1) {
    const Cell edge = follow(a.grid, a.gradient, face, lowest_bit(left), [](Cell) { return true; });
    a.children[4 * node + lowest_bit(left)] = is_critical(a.gradient[edge])
                                                  ? first_sink + a.point_of[rank_in(a.critical_set, edge)] - a.minima
                                                  : first_junction + u32(rank_in(a.junction_set, edge));
  }
}

// Apart from the walk, where a CPU would have to finish every pending read before each atomic.
THALWEG_FN void run(const ListParents& a, u64 node) {
  u32 waiting = 0;
  for (u64 link = 4 * node; link < 4 * node + 4; ++link) {
    if (a.children[link] >= a.waiting.len) continue;
    a.next_link[link] = atomic_swap(a.first_link[a.children[link]], u32(link));
    ++waiting;
  }
  a.waiting[node] = waiting;
}

}  // namespace thalweg
