// Taking the loops out of lines with several legs; see src/morse/separatrices/loops.rs.
#pragma once

#include "device/index_set.h"

namespace thalweg {

constexpr i32 NO_VISIT = -1;

THALWEG_FN void run(const SizeVisitTables& a, u64 line) {
  const bool has_legs = a.first_legs[line + 1] - a.first_legs[line] > 1;
  a.tables[line] = has_legs ? 2 * u64(a.offsets[line + 1] - a.offsets[line]) : 0;
}

// The places in a line's hash table at which to look for a point, one after another.
struct Probe {
  u64 first, end, at;

  THALWEG_FN Probe(const Visits& visits, u64 line, i32 point)
      : first(visits.tables[line]),
        end(visits.tables[line + 1]),
        at(first + (u64(u32(point) * 0x9E3779B9u) * (end - first) >> 32)) {}

  THALWEG_FN void advance() { at = at + 1 == end ? first : at + 1; }
};

THALWEG_FN void run(const NoteVisits& a, u64 leg) {
  const Visits& visits = a.visits;
  const u64 line = partition_point(0, a.first_legs.len, [&](u64 n) { return a.first_legs[n] <= leg; }) - 1;
  if (visits.tables[line] == visits.tables[line + 1]) return;
  for (i32 step = i32(a.leg_offsets[leg]); step < i32(a.leg_offsets[leg + 1]); ++step) {
    const i32 point = visits.connectivity[step];
    for (Probe probe(visits, line, point); !replace_if(a.last_visits[probe.at], NO_VISIT, step); probe.advance()) {
      if (visits.connectivity[peek(a.last_visits[probe.at])] != point) continue;
      insert(a.comes_back, lesser(step, atomic_max(a.last_visits[probe.at], step)));
      break;
    }
  }
}

// Hands `emit` the points of a line, and goes on from the last visit to each.
template <class Emit>
THALWEG_FN void without_loops(const Loops& loops, u64 line, Emit emit) {
  for (i32 step = loops.offsets[line]; step < loops.offsets[line + 1]; ++step) {
    const i32 point = loops.visits.connectivity[step];
    emit(point);
    if (!(loops.comes_back[step / 64] >> step % 64 & 1)) continue;
    Probe probe(loops.visits, line, point);
    while (loops.visits.connectivity[loops.last_visits[probe.at]] != point) probe.advance();
    step = loops.last_visits[probe.at];
  }
}

THALWEG_FN void run(const MeasureWithoutLoops& a, u64 line) {
  u64 count = 0;
  without_loops(a.loops, line, [&](i32) { ++count; });
  a.first_steps[line] = count;
}

THALWEG_FN void run(const ListWithoutLoops& a, u64 line) {
  u64 at = a.first_steps[line];
  a.offsets[line] = i32(at);
  if (line + 1 < a.offsets.len) without_loops(a.loops, line, [&](i32 point) { a.connectivity[at++] = point; });
}

THALWEG_FN void run(const MarkUsedPoints& a, u64 step) { insert(a.words, a.connectivity[step]); }

THALWEG_FN void run(const RenumberPoints& a, u64 step) {
  a.connectivity[step] = i32(rank_in(a.used, a.connectivity[step]));
}

}  // namespace thalweg
