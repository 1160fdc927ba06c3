// The junction minor (Algorithm 2 of the gMSC supplement): each 2-saddle and junction, with the nodes that its ways
// lead to.
#pragma once

#include "morse/saddles.h"

namespace thalweg {

THALWEG_FN void run(const MarkJunctions& a, u64 word) {
  u64 junctions = 0;
  with_domain(a.domain, [&](auto domain) {
    for (u64 live = slots_marked(a.bytes, word, LIVE); live; live &= live - 1) {
      const Cell edge = word * 64 + lowest_bit(live);
      if (!(a.bytes[edge] & FOREIGN) &&
          is_several(ways_on(domain, a.gradient, partner_of(domain, a.gradient, edge), edge)))
        junctions |= live & -live;
    }
  });
  a.words[word] = junctions;
}

// The node at the end of a way.
THALWEG_FN u32 node_at(const LinkMinor& a, Cell edge) {
  const u32 first_junction = u32(a.saddles.len), first_sink = u32(a.saddles.len + a.junctions.len);
  return is_critical(a.gradient[edge]) ? first_sink + a.point_of[rank_in(a.critical_set, edge)] - a.minima
                                       : first_junction + u32(rank_in(a.junction_set, edge));
}

// Hands `take` each link of a node that has a child, and the node's face.
template <class Domain, class Take>
THALWEG_FN void for_links(const Domain& domain, const LinkMinor& a, u64 node, Take take) {
  const Cell entry = node < a.saddles.len ? NO_CELL : a.junctions[node - a.saddles.len];
  const Cell face = node < a.saddles.len ? a.saddles[node] : partner_of(domain, a.gradient, entry);
  for (u32 n = 0; n < 4; ++n) a.children[4 * node + n] = NO_NODE;
  for (u32 ways = ways_on(domain, a.gradient, face, entry); ways; ways &= ways - 1)
    take(4 * node + lowest_bit(ways), face);
}

// As `follow` does, for many ways in step. A CPU then fetches for all of them at once, and has no branch to guess.
template <class Domain>
THALWEG_FN void link_in_step(const Domain& domain, const LinkMinor& a, u64 first, u64 end) {
  struct Walk {
    Cell edge;
    u64 link;
  } walks[4 * LINKED_AT_ONCE], ended[4 * LINKED_AT_ONCE + 1];
  u32 walking = 0, count = 0;
  for (u64 node = first; node < end; ++node)
    prefetch_around(domain, a.gradient, node < a.saddles.len ? a.saddles[node] : a.junctions[node - a.saddles.len],
                    true);
  const auto go_on = [&](Cell edge, u64 link) {
    walks[walking] = {edge, link};
    prefetch_around(domain, a.gradient, edge, true);
  };
  for (u64 node = first; node < end; ++node)
    for_links(domain, a, node, [&](u64 link, Cell face) { go_on(domain.edge_of(face, link % 4), link), ++walking; });
  while (walking > 0) {
    const u32 before = walking;
    walking = 0;
    for (u32 n = 0; n < before; ++n) {
      const Walk walk = ended[count] = walks[n];
      if (is_critical(a.gradient[walk.edge])) {
        ++count;
        continue;
      }
      const Cell face = partner_of(domain, a.gradient, walk.edge);
      const u32 ways = ways_on(domain, a.gradient, face, walk.edge);
      go_on(domain.edge_of(face, lowest_bit(ways)), walk.link);
      count += is_several(ways), walking += !is_several(ways);
    }
  }
  for (u32 n = 0; n < count; ++n) {
    prefetch(a.junction_set.words.data + ended[n].edge / 64), prefetch(a.junction_set.before.data + ended[n].edge / 64);
  }
  for (u32 n = 0; n < count; ++n) a.children[ended[n].link] = node_at(a, ended[n].edge);
}

THALWEG_FN void run(const LinkMinor& a, u64 index) {
  with_domain(a.domain, [&](auto domain) {
    if constexpr (LOOKS_AHEAD) {
      link_in_step(domain, a, index * LINKED_AT_ONCE, lesser((index + 1) * LINKED_AT_ONCE, a.children.len / 4));
    } else {
      for_links(domain, a, index, [&](u64 link, Cell face) {
        a.children[link] = node_at(a, follow(domain, a.gradient, face, link % 4, [](Cell) { return true; }));
      });
    }
  });
}

// Apart from the walk, where a CPU would have to finish every pending read before each atomic.
THALWEG_FN void run(const ListParents& a, u64 node) {
  u32 waiting = 0;
  for (u64 link = 4 * node; link < 4 * node + 4; ++link) {
    const u32 child = a.children[link];
    a.next_link[link] = child < a.first_link.len ? atomic_swap(a.first_link[child], u32(link)) : NO_NODE;
    waiting += child < a.waiting.len;
  }
  a.waiting[node] = waiting;
}

}  // namespace thalweg
