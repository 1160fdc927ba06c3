// Chance makes small islands of links that lock. A real motion joins more evidence together than chance ever does.
#pragma once

#include "device/disjoint_sets.h"
#include "tracking/neighbours.h"

namespace thalweg {

// Two links are on one island if their steps differ by less than the root of this, in spacings, plus these multiples of
// the squares of the noise and of their distance.
constexpr float ISLAND_AGREEMENT = .1f, ISLAND_NOISES = 8, ISLAND_STRAIN = .04f;
// Joining each link to this many neighbours connects all that more would.
constexpr u32 JOINED = 6;

template <int D>
THALWEG_FN void run_in(const JoinIslands& a, u64 index) {
  const u32 particle = u32(index);
  const Link link = a.map.links[particle];
  if (link.trust == 0) return;
  const Place<D> centre = place_of<D>(a.map.cloud.tree, particle);
  const Mat<D> slope = get<Mat<D>>(a.map.slopes, particle);
  const float tolerance =
      (ISLAND_AGREEMENT + ISLAND_NOISES * squared(a.map.noise)) * squared(a.map.cloud.spacings[particle]);
  for (u32 rank = 0, joined = 0; rank < NEIGHBOURS && joined < JOINED; ++rank) {
    const u32 other = neighbour_of(a.map.cloud, particle, rank);
    if (other == NOBODY) break;
    const Link theirs = a.map.links[other];
    if (theirs.trust == 0) continue;
    const Vec<D> offset = place_of<D>(a.map.cloud.tree, other) - centre;
    if (squared(step_in<D>(theirs.step) - step_in<D>(link.step) - slope * offset) >
        tolerance + ISLAND_STRAIN * squared(offset))
      continue;
    join_sets(a.parents, particle, other);
    joined += 1;
  }
}
THALWEG_BY_DIMENSION(JoinIslands, a.map.cloud.tree.dimension)

// A sum stops growing once it is enough, which spares a large island's word the traffic.
THALWEG_FN void run(const WeighIslands& a, u64 index) {
  if (a.links[index].trust == 0) return;
  u64& mass = a.masses[first_in_set(a.parents, u32(index))];
  if (peek(mass) < to_fixed(a.enough)) atomic_add(mass, to_fixed(greater(0.f, a.evidence[index].log_odds)));
}

THALWEG_FN void run(const MarkSignificant& a, u64 index) {
  a.is_significant[index] = a.masses[first_in_set(a.parents, u32(index))] >= to_fixed(a.enough);
}

// Off the significant islands, a particle stays locked only if it has no link and lies next to one, or is surrounded.
THALWEG_FN void run(const DropIslands& a, u64 index) {
  if (a.is_significant[index]) return;
  u32 near = 0;
  for (u32 rank = 0; rank < NEIGHBOURS; ++rank) {
    const u32 other = neighbour_of(a.sources, u32(index), rank);
    near += other != NOBODY && a.is_significant[other];
  }
  if (a.states[index] & IS_LOCKED && near >= (a.links[index].trust > 0 ? NEIGHBOURS / 2 : 1)) return;
  a.winners[index] = {NOBODY, 0, 0, 0, 0, 0};
  a.links[index].trust = 0;
  THALWEG_EACH(n, int(CANDIDATES)) a.candidates[index * CANDIDATES + n] = {NOBODY, 0, 0, 0};
  a.states[index] &= LEAVES_VIEW;
}

}  // namespace thalweg
