// The paths between saddles: which edges lie on one (Algorithm 1 of the gMSC supplement), and how to follow them.
//
// A path runs down from a 2-saddle to one of its edges, on to that edge's partner face, to another of its edges, and
// so on to a 1-saddle. A paired edge is REACHED if a path leads through it from a 2-saddle, and LIVE if one also goes
// on to a 1-saddle. A live edge whose face has two or more ways on is a junction.
#pragma once

#include "device/index_set.h"
#include "device/worklist.h"
#include "morse/arrows.h"

namespace thalweg {

// A missing child in the minor, or the end of a list of links.
constexpr u32 NO_NODE = ~0u;

// Fetches the rows of a cell's facets, and if it `rises`, those of its cofacets too. Fetching more pushes out as much.
template <class Domain, class Span>
THALWEG_FN void prefetch_around(const Domain& domain, const Span& gradient, Cell cell, bool rises) {
  if constexpr (!Domain::IS_MESH) {
    const u64 y = 8 * u64(stride(domain.grid, 1)), z = 8 * u64(stride(domain.grid, 2)), last = gradient.len - 1;
    const u64 rows[5] = {cell, cell + y, cell + z, cell - y, cell - z};
    THALWEG_UNROLL for (u32 n = 0; n < 5; ++n) if (n < 3 || rises) prefetch(gradient.data + lesser(rows[n], last));
  }
}

// One of the ways on from an item of a flood: the edge that it leads to, and that edge's byte as it was seen.
struct Way {
  Cell edge;
  u8 byte;
  // Whether the flood has yet to mark that edge.
  bool is_open;
};

// An item is a face going down, and an edge going up. An edge of a mesh has any number of faces. It takes them three at
// a time, and goes back into the queue with the number of the next one in its upper half.
template <class Domain>
struct Flooding {
  const Domain& domain;
  const Flood& a;

  THALWEG_FN Cell cell_of(Cell item) const { return Domain::IS_MESH ? u32(item) : item; }
  THALWEG_FN u32 first_way_of(Cell item) const { return Domain::IS_MESH ? u32(item >> 32) : 0; }

  THALWEG_FN Way way(Cell item, u32 n) const {
    const Cell cell = cell_of(item);
    const Cell edge = a.upward ? edge_above(domain, a.gradient, cell, first_way_of(item) + n) : domain.edge_of(cell, n);
    const u8 byte = glance(a.gradient[edge]);
    const bool is_open = a.upward ? ((byte & (a.within | a.mark | FOREIGN)) == a.within) & (edge != cell)
                                  : !(byte & (a.mark | FOREIGN)) & pairs_with_face(domain, edge, byte);
    return {edge, byte, is_open};
  }

  // Marks the edge of an open way, and hands `push` the next item unless another thread has been quicker.
  template <class Push>
  THALWEG_FN void take(const Way& way, Push push) const {
    if (claim(a.gradient[way.edge], a.mark))
      push(a.upward ? way.edge : partner_by(domain, a.gradient, way.edge, way.byte));
  }

  template <class Push>
  THALWEG_FN void come_back(Cell item, Push push) const {
    if (a.upward && first_way_of(item) + Domain::EDGES < domain.faces_at(cell_of(item)))
      push(item + (u64(Domain::EDGES) << 32));
  }
};

// Searches breadth first from a batch of items, and leaves what it has no room or time for to the next round.
template <class Domain>
THALWEG_FN void flood_alone(const Flooding<Domain>& flooding, u64 batch) {
  constexpr u32 ROOM = BATCH * FLOOD_ROOM;
  const Flood& a = flooding.a;
  Cell queue[ROOM];
  u32 head = 0, tail = take_items(a.frontier, batch, queue);
  for (u32 n = 0; n < tail; ++n) prefetch_around(flooding.domain, a.gradient, queue[n], a.upward);
  const auto push = [&](Cell item) {
    queue[tail++ % ROOM] = item;
    prefetch_around(flooding.domain, a.gradient, item, a.upward);
  };
  for (; head < tail && tail - head + 3 <= ROOM && head < a.most_steps; ++head) {
    const Cell item = queue[head % ROOM];
    Way ways[Domain::EDGES];
    u32 open = 0;
    THALWEG_UNROLL
    for (u32 n = 0; n < Domain::EDGES; ++n) ways[n] = flooding.way(item, n), open |= u32(ways[n].is_open) << n;
    for (; open; open &= open - 1) flooding.take(ways[lowest_bit(open)], push);
    flooding.come_back(item, push);
  }
  hand_on(a.frontier, tail - head, [&](u32 n) { return queue[(head + n) % ROOM]; });
}

struct FloodLevels {
  Cell items[2][4 * FLOOD_WIDTH];
  u32 pushed;
  u64 handed_on_at;
};

// The same for a group, a level at a time, with a thread for each way. A level that is too wide is shared out anew.
template <class Domain>
THALWEG_FN void flood_together(const Flooding<Domain>& flooding, const Group<LARGE_GROUP>& group, FloodLevels& levels) {
  const Flood& a = flooding.a;
  const u64 count = count_of(a.frontier), share = lesser<u64>((count + a.spread - 1) / a.spread, FLOOD_SHARE);
  if (group.number * share >= count) return;
  u32 size = u32(lesser(share, count - group.number * share)), pushed = 0, level = 0;
  group.for_each(size, [&](u32 n) {
    levels.items[0][n] = a.frontier.items[group.number * share + n];
    if (n == 0) levels.pushed = 0;
  });
  for (; size > 0 && size <= FLOOD_WIDTH && level < a.most_steps; ++level) {
    const auto push = [&](Cell item) { levels.items[~level % 2][atomic_add(levels.pushed, 1u) - pushed] = item; };
    group.for_each(4 * size, [&](u32 n) {
      const Cell item = levels.items[level % 2][n / 4];
      if (n % 4 >= Domain::EDGES) return flooding.come_back(item, push);
      if (const Way way = flooding.way(item, n % 4); way.is_open) flooding.take(way, push);
    });
    size = levels.pushed - pushed, pushed += size;
  }
  if (size == 0) return;
  group.once([&] { levels.handed_on_at = atomic_add(a.frontier.counts[a.frontier.round + 1], u64(size)); });
  group.for_each(size, [&](u32 n) { a.frontier.next[levels.handed_on_at + n] = levels.items[level % 2][n]; });
}

THALWEG_FN void run(const Flood& a, u64 index) {
  THALWEG_SHARED(FloodLevels, levels, LARGE_GROUP);
  with_drawn_domain(a.domain, [&](auto domain) {
    const Flooding<decltype(domain)> flooding{domain, a};
    if constexpr (BATCH == 1) return flood_together(flooding, Group<LARGE_GROUP>(index), levels);
    if constexpr (BATCH > 1) return flood_alone(flooding, index);
  });
}

// Which of a face's edges lead on to a 1-saddle, as a mask. The path came in by `entry`, if by any.
template <class Domain>
THALWEG_FN u32 ways_on(const Domain& domain, const In<u8>& gradient, Cell face, Cell entry) {
  u32 ways = 0;
  THALWEG_UNROLL
  for (u32 n = 0; n < Domain::EDGES; ++n) {
    const Cell edge = domain.edge_of(face, n);
    const u8 byte = gradient[edge];
    ways |= u32((edge != entry) & (is_critical(byte) | bool(byte & LIVE))) << n;
  }
  return ways;
}

THALWEG_FN bool is_several(u32 ways) { return ways & (ways - 1); }

// Follows way `n` from a face as far as the next junction or 1-saddle, and returns that edge. `visit` sees every cell
// after `face`, up to that edge, and may end the walk early by returning false.
template <class Domain, class Visit>
THALWEG_FN Cell follow(const Domain& domain, const In<u8>& gradient, Cell face, u32 n, Visit visit) {
  while (true) {
    const Cell edge = domain.edge_of(face, n);
    if (!visit(edge) || is_critical(gradient[edge])) return edge;
    face = partner_of(domain, gradient, edge);
    const u32 ways = ways_on(domain, gradient, face, edge);
    if (is_several(ways)) return edge;
    visit(face);
    n = lowest_bit(ways);
  }
}

}  // namespace thalweg
