// The persistence of pairs, the fate of each point at a threshold, and the diagram.
#pragma once

#include "morse/arcs.h"
#include "persistence/order.h"

namespace thalweg {

// Points are ordered by index, so the lower end of a pair is its smaller point.
THALWEG_FN void run(const MeasurePersistence& a, u64 index) {
  const u32 point = u32(index), partner = a.partners[point];
  const u64 death = partner == NO_POINT ? a.highest : a.points.values[greater(point, partner)];
  a.persistence[point] = gap_between(death, a.points.values[lesser(point, partner)], a.points.format);
}

THALWEG_FN void run(const DecideFates& a, u64 index) {
  const u32 point = u32(index), partner = a.pairs.partners[point], lower = lesser(point, partner);
  const u32 type = index_of(a.pairs.points, lower);
  bool goes = partner != NO_POINT && (a.types >> type & 1) && a.pairs.persistence[point] <= a.threshold;
  if (goes && type == a.counted_type && a.pairs.persistence[point] == a.threshold) {
    const u32 place = a.pairs.places[type == 0 ? lower : greater(point, partner)];
    goes = a.places[0] <= place && place <= a.places[1];
  }
  a.fates[point] = goes ? u8(1 + type) : SURVIVES;
}

THALWEG_FN void run(const MarkDiagram& a, u64 word) {
  a.words[word] = word_where(word, a.pairs.partners.len, [&](u64 point) {
    const u32 partner = a.pairs.partners[point];
    return partner == NO_POINT || (point < partner && a.pairs.persistence[point] > 0);
  });
}

THALWEG_FN void run(const DiagramArrays& a, u64 line) {
  const PointsView& points = a.pairs.points;
  const u32 point = u32(a.births[line]), partner = a.pairs.partners[point];
  // Nothing can be drawn at infinity, so that goes to the end of the finite range.
  const auto drawn = [&](u64 bits) {
    const double low = value_as_double(a.finite[0], points.format), high = value_as_double(a.finite[1], points.format);
    return greater(low, lesser(high, value_as_double(bits, points.format)));
  };
  const double birth = drawn(points.values[point]),
               death = drawn(partner == NO_POINT ? a.highest : points.values[partner]);
  const double ends[6] = {birth, birth, 0, birth, death, 0};
  THALWEG_UNROLL
  for (u32 n = 0; n < 6; ++n) a.points[6 * line + n] = ends[n];
  a.types[line] = i8(index_of(points, point));
  store_bits(a.values, line, points.format, points.values[point]);
  a.persistence[line] = a.pairs.persistence[point];
  a.is_finite[line] = partner != NO_POINT;
}

THALWEG_FN void run(const KeyByPersistence& a, u64 line) {
  const u32 point = u32(a.births[line]);
  a.keys[line] = a.pairs.persistence[point];
  a.types[line] = a.pairs.partners[point] == NO_POINT ? 3 : index_of(a.pairs.points, point);
}

THALWEG_FN void run(const CountStrangulations& a, u64 arc) {
  if (a.multiplicities[arc] < 2) return;
  const In<u64>& values = a.points.values;
  if (gap_between(values[a.ends[2 * arc + 1]], values[a.ends[2 * arc]], a.points.format) <= a.threshold)
    atomic_add(a.count[0], u64(1));
}

}  // namespace thalweg
