// Which spots lie near one another, and which of those are links of a streak.
#pragma once

#include "detection/pixels.h"
#include "device/disjoint_sets.h"

namespace thalweg {

// Spots this many widths apart hardly affect each other's fit.
constexpr double NEIGHBOUR_REACH = 4;
// Two spots are links of a chain if they lie within this many times the sum of their widths towards each other. Further
// apart they leave a dip of half their height.
constexpr double STREAK_LINK = 1.8;

// In pixels.
THALWEG_FN double centre_along(const Spot& spot, int axis) { return double(spot.seed[axis]) + spot.offset[axis]; }

THALWEG_FN Place<3> place_in_cells(const SpotCells& cells, const Spot& spot) {
  Place<3> place;
  THALWEG_EACH(axis, 3) place.at[axis] = centre_along(spot, axis) / (2 * NEIGHBOUR_REACH * cells.usual[axis]);
  return place;
}

// That of the cell which holds a place after a `shift`, less one along the axes that are bits of `corner`.
THALWEG_FN u32 bucket_of(const SpotCells& cells, const Place<3>& place, double shift, u32 corner) {
  constexpr u64 GOLDEN_STEP = 0x9E3779B97F4A7C15;
  u64 block = 0, within = 0;
  THALWEG_EACH(axis, 3) {
    const i64 cell = i64(floor(place.at[axis] + shift)) - (corner >> axis & 1);
    block = (block + u64(cell >> 1)) * GOLDEN_STEP, block ^= block >> 32, within = 2 * within + (cell & 1);
  }
  return u32(block << 3 | within) & (cells.buckets - 1);
}

THALWEG_FN void run(const KeyCells& a, u64 index) {
  const u32 member = a.members[index] = u32(a.spots.len - 1 - index);
  a.keys[index] = bucket_of(a.cells, place_in_cells(a.cells, a.spots[member]), 0, 0);
}

THALWEG_FN void run(const FillCells& a, u64 index) {
  a.starts[index] = u32(partition_point(0, a.keys.len, [&](u64 n) { return a.keys[n] < index; }));
  if (index < a.members.len) put(a.places, index, place_in_cells(a.cells, a.spots[a.members[index]]));
}

// Visits the members within reach, in a fixed order: the number of each, and its distance in usual widths.
template <class Visit>
THALWEG_FN void for_near(const CellListView& list, const Spot& spot, Visit visit) {
  const Place<3> place = place_in_cells(list.cells, spot);
  for (u32 corner = 0; corner < (list.cells.dimension == 3 ? 8u : 4u); ++corner) {
    const u32 bucket = bucket_of(list.cells, place, .5, corner);
    for (u32 n = list.starts[bucket]; n < list.starts[bucket + 1]; ++n) {
      const Place<3> other = get<Place<3>>(list.places, n);
      double square = 0;
      THALWEG_EACH(axis, 3) square += (other.at[axis] - place.at[axis]) * (other.at[axis] - place.at[axis]);
      // The reach is half a cell.
      if (square < .25) visit(list.members[n], float(2 * NEIGHBOUR_REACH * sqrt(square)));
    }
  }
}

THALWEG_FN void run(const FindNear& a, u64 index) {
  const Spot& spot = a.spots[index];
  bool is_near = a.lobe_share > 0 && spot.height > 0;
  if (!is_near) {
    for_near(a.list, spot, [&](u32 member, float distance) {
      is_near |=
          distance < a.reach && (a.lobe_share == 0 || a.lobe_share * a.list.spots[member].height >= -spot.height);
    });
  }
  a.are_near[index] = is_near;
}

// A spot's width along a step, times the step's length.
THALWEG_FN double width_along(const Spot& spot, const double (&step)[3]) {
  double square = 0;
  THALWEG_EACH(column, 3) {
    double part = 0;
    THALWEG_EACH(row, 3) part += spot.shape[row][column] * step[row];
    square += part * part;
  }
  return sqrt(square);
}

THALWEG_FN void run(const LinkStreaks& a, u64 index) {
  const Spot& spot = a.list.spots[index];
  for_near(a.list, spot, [&](u32 member, float) {
    if (member >= index) return;
    const Spot& other = a.list.spots[member];
    double step[3], square = 0;
    THALWEG_EACH(axis, 3) step[axis] = centre_along(other, axis) - centre_along(spot, axis);
    THALWEG_EACH(axis, 3) square += step[axis] * step[axis];
    if (square <= STREAK_LINK * (width_along(spot, step) + width_along(other, step)))
      join_sets(a.parents, u32(index), member);
  });
}

THALWEG_FN void run(const FindStreaks& a, u64 index) { a.firsts[index] = first_in_set(a.parents, u32(index)); }

}  // namespace thalweg
