// The basin of each vertex; see src/watershed/basins.rs.
//
// Until the end, a label below OUTSIDE is one of two states of a plateau, or leads to another vertex. Such a lead
// counts from its own vertex, and round the end of the image, so that 32 bits do for any number of vertices.
#pragma once

#include "device/worklist.h"
#include "watershed/relief.h"

namespace thalweg {

// A vertex without a lower neighbour; and one that a front has reached.
constexpr i32 FLAT = -2, WAITING = -3;

THALWEG_FN bool is_lead(i32 label) { return label < WAITING; }
THALWEG_FN bool is_unsettled(i32 label) { return label == FLAT || label == WAITING; }

struct Leads {
  static constexpr i64 NOWHERE = -i64(LONGEST_LEAD) - 4;
  i64 vertices;

  THALWEG_FN i64 offset(u64 from, u64 to) const {
    const i64 ahead = i64(to - from);
    return 2 * ahead > vertices ? ahead - vertices : 2 * ahead < -vertices ? ahead + vertices : ahead;
  }
  THALWEG_FN bool can_lead(u64 from, u64 to) const { return magnitude(offset(from, to)) <= LONGEST_LEAD; }
  THALWEG_FN i32 lead(u64 from, u64 to) const { return i32(NOWHERE + offset(from, to)); }
  THALWEG_FN u64 end_of(u64 from, i32 lead) const {
    const i64 to = i64(from) + lead - NOWHERE;
    return to < 0 ? to + vertices : to >= vertices ? to - vertices : to;
  }
};

// Of the vertices with the least cost so far, the first and the last.
struct Cheapest {
  u64 first = NO_VERTEX, last = NO_VERTEX;
  double cost = 0;

  THALWEG_FN void offer(u64 vertex, double its_cost) {
    if (first == NO_VERTEX || its_cost < cost) first = last = vertex, cost = its_cost;
    if (its_cost == cost) first = lesser(first, vertex), last = greater(last, vertex);
  }

  // Ties make a chequerboard across the line between the two, so a crest that runs through vertices is shared evenly.
  THALWEG_FN u64 choice_at(const DomainView& domain, const Coordinates& place) const {
    if (first == last) return first;
    const Coordinates from = coordinates_of(domain.grid, first), to = coordinates_of(domain.grid, last);
    i64 longest = 0;
    u32 along = 0;
    THALWEG_AXES(axis) {
      if (const i64 apart = magnitude(i64(to.at[axis]) - from.at[axis]); apart > longest && domain.mesh.dimension == 0)
        longest = apart, along = place.at[axis];
    }
    return (place.at[0] + place.at[1] + place.at[2] - along) % 2 ? last : first;
  }
};

THALWEG_FN u64 downhill_from(const Descend& a, u64 vertex, const Coordinates& place) {
  const SpaceView& space = a.relief.space;
  if (const u32 direction = a.depths[vertex]; direction != UNSTEERED) {
    const u32 axis = direction / 2, coordinate = pick_of_three(place.at, axis);
    const u64 back = vertex_along(space.domain, vertex, coordinate, axis, -1);
    const u64 forth = vertex_along(space.domain, vertex, coordinate, axis, 1);
    const bool is_tie =
        back != NO_VERTEX && forth != NO_VERTEX && level_of(a.relief, back) == level_of(a.relief, forth);
    return is_tie ? Cheapest{back, forth}.choice_at(space.domain, place) : direction % 2 ? forth : back;
  }
  const u64 level = level_of(a.relief, vertex);
  const Format format = a.relief.field.format;
  Cheapest steepest;
  for_neighbours(space.domain, vertex, place, [&](u64 other, u32) {
    if (level_of(a.relief, other) >= level) return;
    const u64 drop = gap_between(bits_at(a.relief.field, vertex), bits_at(a.relief.field, other), format);
    const double slope = gap_as_double(drop, format) / distance_between(space, vertex, place, other);
    steepest.offer(other, -slope);
  });
  return steepest.choice_at(space.domain, place);
}

THALWEG_FN void run(const Descend& a, u64 batch) {
  const DomainView& domain = a.relief.space.domain;
  for_stretch(domain.grid, batch, BATCH, [&](u64 vertex, const Coordinates& place) {
    const double value = value_at(a.relief.field, vertex);
    if (is_hole(domain.holes, vertex) || (a.relief.reversal ? value <= a.background : value >= a.background)) {
      a.labels[vertex] = OUTSIDE;
    } else if (is_marked(a.relief, vertex)) {
      const u64 marker = height_of(a.relief.markers, vertex).key;
      a.labels[vertex] = i32(partition_point(0, a.markers.len, [&](u64 n) { return a.markers[n] < marker; }));
    } else {
      const u64 next = downhill_from(a, vertex, place);
      a.labels[vertex] = next == NO_VERTEX ? FLAT : Leads{i64(a.labels.len)}.lead(vertex, next);
    }
    a.depths[vertex] = 0;
  });
}

THALWEG_FN void run(const MarkMarkers& a, u64 word) {
  const FieldView& markers = a.relief.markers;
  a.words[word] = vertices_where(a.relief.space.domain.grid, word, [&](u64 vertex, const Coordinates&) {
    return is_marked(a.relief, vertex) && (vertex == 0 || bits_at(markers, vertex) != bits_at(markers, vertex - 1));
  });
}

THALWEG_FN void run(const KeyMarkers& a, u64 index) { a.vertices[index] = height_of(a.markers, a.vertices[index]).key; }

THALWEG_FN void run(const MarkShores& a, u64 word) {
  const SpaceView& space = a.relief.space;
  u64 flats = 0;
  a.words[word] = vertices_where(space.domain.grid, word, [&](u64 vertex, const Coordinates& place) {
    if (a.labels[vertex] != FLAT) return false;
    const u64 level = level_of(a.relief, vertex);
    bool has_way_out = false;
    for_neighbours(space.domain, vertex, place, [&](u64 other, u32) {
      has_way_out |= a.labels[other] != FLAT && level_of(a.relief, other) == level;
      if (!is_bent(space)) return;
      const u64 length = same_bits<u64>(distance_between(space, vertex, place, other));
      lower_to(a.lengths[0], length), lower_to(a.lengths[1], ~length);
    });
    ++flats;
    return has_way_out;
  });
  if (flats > 0) atomic_add(a.flats[0], flats);
}

THALWEG_FN void run(const ChooseWaysOut& a, u64 batch) {
  const SpaceView& space = a.relief.space;
  const Leads leads{i64(a.labels.len)};
  u64 vertices[BATCH];
  for (u32 n = 0, count = take_items(a.round, batch, vertices); n < count; ++n) {
    const u64 vertex = vertices[n], level = level_of(a.relief, vertex);
    const Coordinates place = coordinates_of(space.domain.grid, vertex);
    poke(a.labels[vertex], WAITING);
    Cheapest nearest;
    for_neighbours(space.domain, vertex, place, [&](u64 other, u32) {
      const i32 label = peek(a.labels[other]);
      if (is_unsettled(label) || level_of(a.relief, other) != level) return;
      u64 way_out = a.depths[other] == 0 ? other : leads.end_of(other, label);
      if (!leads.can_lead(vertex, way_out)) way_out = other;
      nearest.offer(way_out, distance_between(space, vertex, place, way_out));
    });
    const bool waits = nearest.cost > double(a.rounds_before + a.round.round + 1) * a.speed;
    a.choices[batch * BATCH + n] = waits ? WAITING : leads.lead(vertex, nearest.choice_at(space.domain, place));
  }
}

THALWEG_FN void run(const TakeWaysOut& a, u64 batch) {
  constexpr u32 ROOM = 4 * BATCH + 3;
  u64 vertices[BATCH], onward[ROOM] = {};
  u32 size = 0;
  const auto flush = [&] { hand_on(a.round, size, [&](u32 n) { return onward[n]; }), size = 0; };
  const auto add = [&](u64 vertex) {
    onward[size++] = vertex;
    if (size == ROOM) flush();
  };
  for (u32 n = 0, count = take_items(a.round, batch, vertices); n < count; ++n) {
    const u64 vertex = vertices[n];
    const i32 choice = a.choices[batch * BATCH + n];
    if (choice == WAITING) {
      add(vertex);
      continue;
    }
    poke(a.labels[vertex], choice);
    a.depths[vertex] = u8(lesser<u64>(a.rounds_before + a.round.round + 1, 255));
    // Two neighbours that both lack a lower one have the same level.
    for_edges(a.domain, vertex, coordinates_of(a.domain.grid, vertex), [&](u64 other, u32) {
      if (peek(a.labels[other]) == FLAT && replace_if(a.labels[other], FLAT, WAITING)) add(other);
    });
  }
  flush();
}

// A plateau without a way out may have several pits. They have no persistence between them.
THALWEG_FN void run(const MarkPits& a, u64 word) {
  const DomainView& domain = a.relief.space.domain;
  a.words[word] = vertices_where(domain.grid, word, [&](u64 vertex, const Coordinates& place) {
    if (a.labels[vertex] != FLAT) return false;
    const u64 level = level_of(a.relief, vertex);
    u64 first = vertex;
    for_neighbours(domain, vertex, place, [&](u64 other, u32) {
      if (other < first && level_of(a.relief, other) == level) first = other;
    });
    a.labels[vertex] = Leads{i64(a.labels.len)}.lead(vertex, first);
    return first == vertex;
  });
}

THALWEG_FN void run(const NumberPits& a, u64 rank) { a.labels[a.pits[rank]] = i32(a.first + rank); }

// Threads race here, but whatever one reads lies further along its own path.
THALWEG_FN void run(const FollowLeads& a, u64 batch) {
  const Leads leads{i64(a.labels.len)};
  for (u64 n = batch * BATCH; n < lesser((batch + 1) * BATCH, a.labels.len); ++n) {
    const u64 own = a.backwards ? a.labels.len - 1 - n : n;
    const i32 first = peek(a.labels[own]);
    if (!is_lead(first)) continue;
    i32 label = first;
    u64 end = own;
    for (u32 hops = 0; is_lead(label) && hops < a.most_hops; ++hops)
      end = leads.end_of(end, label), label = peek(a.labels[end]);
    if (is_lead(label)) {
      if (leads.can_lead(own, end)) poke(a.labels[own], leads.lead(own, end));
      poke(a.unfinished[0], 1u);
      continue;
    }
    poke(a.labels[own], label);
    // Where few threads run at once, the vertices on the way have yet to start.
    u64 passed = own;
    for (i32 lead = first; LOOKS_AHEAD && is_lead(lead);) {
      passed = leads.end_of(passed, lead), lead = peek(a.labels[passed]);
      if (is_lead(lead)) poke(a.labels[passed], label);
    }
  }
}

}  // namespace thalweg
