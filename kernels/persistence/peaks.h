// The persistence of maxima as peaks; see src/persistence/peaks/mod.rs.
#pragma once

#include "domain/placement.h"
#include "morse/arcs.h"
#include "persistence/merge_tree.h"

namespace thalweg {

THALWEG_FN void run(const ListMaxima& a, u64 rank) {
  const u64 point = first_of_index(a.points, a.points.dimension) + rank;
  a.values[a.passes + rank] = a.points.values[point];
  a.vertices[a.passes + rank] = a.points.vertices[point];
}

THALWEG_FN void run(const PairPeaks& a, u64 rank) {
  const Format format = a.points.format;
  const u32 point = first_of_index(a.points, a.points.dimension) + u32(rank), saddle = a.partners[point];
  u64 spill = a.points.values[point], pass = a.points.vertices[point];
  bool is_essential = saddle == NO_POINT && !(a.points.cells[point] & LONE);
  if (a.summits[rank] == i32(rank)) {
    const u64 link = a.tree[time_of(a.order, a.passes + u32(rank))];
    is_essential |= link == NO_LINK;
    if (link != NO_LINK) {
      const u32 node = point_at(a.order, weight_of(link));
      spill = a.values[node], pass = a.vertices[node];
    }
  }
  // Where a mesh is pinched, a cell can outlast its peak.
  if (saddle != NO_POINT && key_of(a.points.values[saddle], format) < key_of(spill, format))
    spill = a.points.values[saddle], pass = a.points.vertices[saddle];
  a.spill_vertices[rank] = pass;
  a.spills[rank] = is_essential ? a.lowest : spill;
  a.persistence[point] = gap_between(a.points.values[point], a.spills[rank], format);
  if (saddle != NO_POINT) a.persistence[saddle] = a.persistence[point];
  a.partners[point] = is_essential ? NO_POINT : saddle == NO_POINT ? point : saddle;
}

// Survivors join the outside before the sweep starts, so that no pass is taken between two of them.
THALWEG_FN void run(const RootSurvivors& a, u64 rank) {
  a.own_fates[a.passes + rank] = a.fates[rank];
  if (a.fates[rank] == SURVIVES) a.tree[time_of(a.order, a.passes + u32(rank))] = link_to(0, 0);
}

THALWEG_FN void run(const CancelPasses& a, u64 rank) {
  const u8 fate = a.own_fates[a.passes + rank];
  const u64 link = a.tree[time_of(a.order, a.passes + u32(rank))];
  if (fate != SURVIVES && link != NO_LINK) a.own_fates[point_at(a.order, weight_of(link))] = fate;
}

}  // namespace thalweg
