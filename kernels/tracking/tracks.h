// From the link that leads to each detection to tracks, and the velocities and accelerations along them.
#pragma once

#include "tracking/numbers.h"

namespace thalweg {

// Linked rows lie anywhere in memory, so a CPU asks for each this many rows early.
constexpr u64 ROWS_AHEAD = 16;

THALWEG_FN u32 row_before(const LinkedRows& chains, u32 row) { return chains.arrivals[row].from; }

THALWEG_FN void run(const LinkForward& a, u64 row) {
  if (a.arrivals[row].from != NOBODY) a.next[a.arrivals[row].from] = u32(row);
}

// The second row of the track that may start a little later, or else row 0.
THALWEG_FN u32 row_to_come(const LinkedRows& chains, u64 place) {
  const u32 row = place + ROWS_AHEAD < chains.by_frame.len ? chains.next[chains.by_frame[place + ROWS_AHEAD]] : NOBODY;
  return row == NOBODY ? 0 : row;
}

THALWEG_FN void run(const MeasureTracks& a, u64 place) {
  const LinkedRows& chains = a.chains;
  if (LOOKS_AHEAD) prefetch(chains.next.data + row_to_come(chains, place));
  const u32 first = chains.by_frame[place];
  bool starts = row_before(chains, first) == NOBODY;
  THALWEG_EACH(axis, 3) starts = starts && fabs(chains.positions[3 * u64(first) + axis]) < HUGE_VAL;
  u64 length = 0;
  for (u32 row = first; starts && row != NOBODY; row = chains.next[row]) ++length;
  a.starts[place] = starts && length >= a.least_length ? u64(1) << 32 | length : 0;
}

THALWEG_FN void run(const ListTracks& a, u64 place) {
  const LinkedRows& chains = a.chains;
  if (LOOKS_AHEAD)
    prefetch(chains.next.data + row_to_come(chains, place)), prefetch(a.ids.data + row_to_come(chains, place));
  const bool is_total = place == chains.by_frame.len;
  if (!is_total && a.starts[place + 1] == a.starts[place]) return;
  const u32 track = u32(a.starts[place] >> 32);
  u32 member = u32(a.starts[place]);
  a.offsets[track] = i32(member);
  for (u32 row = is_total ? NOBODY : chains.by_frame[place]; row != NOBODY; row = chains.next[row])
    a.connectivity[member++] = i32(row), a.ids[row] = track;
}

// The devices differ in the bits of a NaN that they work out.
THALWEG_FN double unknown() { return same_bits<double>(u64(0x7FF8) << 48); }
THALWEG_FN double or_unknown(double value) { return value == value ? value : unknown(); }

// A link's mean velocity, by the row where it ends.
THALWEG_FN double chord(const DescribeMotion& a, u32 end, int axis) {
  const Arrival arrival = a.chains.arrivals[end];
  const In<double>& positions = a.chains.positions;
  return (positions[3 * u64(end) + axis] - positions[3 * u64(arrival.from) + axis]) * (a.scale / arrival.interval);
}

THALWEG_FN void prefetch_around(const LinkedRows& chains, u64 row) {
  const u32 others[2] = {row_before(chains, u32(row)), chains.next[row]};
  for (const u32 other : others) {
    if (other == NOBODY) continue;
    prefetch(&chains.positions[3 * u64(other)]), prefetch(&chains.arrivals[other]), prefetch(&chains.next[other]);
  }
}

// The velocity and acceleration of the parabola through a row and the two nearest detections of its track.
THALWEG_FN void run(const DescribeMotion& a, u64 row) {
  const LinkedRows& chains = a.chains;
  if (LOOKS_AHEAD && row + ROWS_AHEAD < a.ids.len) prefetch_around(chains, row + ROWS_AHEAD);
  const u32 last = row_before(chains, u32(row)), next = chains.next[row];
  // The ends of the two links. The first leads to the row or, at the start of a track, away from it.
  const u32 first = a.ids[row] < 0 ? NOBODY : last != NOBODY ? u32(row) : next;
  u32 second = NOBODY;
  if (first != NOBODY)
    second = next != NOBODY ? chains.next[first] : row_before(chains, last) != NOBODY ? last : NOBODY;

  THALWEG_EACH(axis, 3) {
    double velocity = first == NOBODY ? unknown() : chord(a, first, axis), acceleration = unknown();
    if (second != NOBODY) {
      const double interval = chains.arrivals[first].interval, both = interval + chains.arrivals[second].interval;
      acceleration = (chord(a, second, axis) - velocity) * ((next != NOBODY ? 2. : -2.) / both);
      velocity -= acceleration * ((last != NOBODY ? -interval : interval) / 2);
    }
    a.velocities[3 * row + axis] = or_unknown(velocity), a.accelerations[3 * row + axis] = or_unknown(acceleration);
  }
  a.confidences[row] = first == NOBODY ? 0 : chains.arrivals[first].confidence;
  a.numbers[row] = -1, a.times[row] = unknown();
}

THALWEG_FN void run(const StampRows& a, u64 place) {
  const FrameStamp frame = a.frames[partition_point(0, a.frames.len, [&](u64 n) { return a.frames[n].end <= place; })];
  a.numbers[a.by_frame[place]] = frame.number, a.times[a.by_frame[place]] = frame.time;
}

}  // namespace thalweg
