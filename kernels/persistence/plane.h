// The diagram of a whole line or plane, from two merge trees.
//
// Sublevel sets join along edges. A hole in one is a part of the rest, which joins across squares too, and reaches the
// outside at the border. So one tree pairs the minima, and another, from the top down, the maxima.
//
// A vertex's neighbours are numbered round it, with y downwards:
//
//   5 6 7
//   4 . 0
//   3 2 1
#pragma once

#include <type_traits>

#include "device/index_set.h"
#include "persistence/batch.h"
#include "persistence/merge_tree.h"

namespace thalweg {

constexpr u32 ALONG_EDGES = 0x55, ALL_ROUND = 0xFF;

// Each digit is one more than a step.
THALWEG_FN constexpr i32 step_in_x(u32 neighbour) { return i32(0x21000122u >> 4 * neighbour & 3) - 1; }
THALWEG_FN constexpr i32 step_in_y(u32 neighbour) { return step_in_x((neighbour + 6) % 8); }

// As in src/persistence/batch/plane.rs.
constexpr u32 STRETCH = BATCH * BATCH;

// A bit for each of up to 64 vertices whose byte passes a test.
template <class Bytes, class Test>
THALWEG_FN u64 vertices_where(const Bytes& lower, u64 first, u64 count, Test passes) {
  if constexpr (BATCH == 1) {
    return word_where(0, count, [&](u64 n) { return passes(lower[first + n]); });
  } else {
    u8 flags[64] = {};
    for (u64 n = 0; n < count; ++n) flags[n] = passes(lower[first + n]);
    u64 bits = 0;
    // The product gathers the lowest bit of each byte.
    for (u32 n = 0; n < 64; n += 8) bits |= load_as<u64>(flags[n]) * 0x0102040810204080 >> 56 << n;
    return bits;
  }
}

THALWEG_FN void start_trees(const CompareInPlane& a, u64 first, u64 end) {
  const auto is_extremum = [](u8 lower) { return !(lower & ALONG_EDGES) | (lower == ALL_ROUND); };
  for (; first < end; first += 64) {
    u64 extrema = vertices_where(a.lower, first, lesser<u64>(64, end - first), is_extremum);
    for (; extrema; extrema &= extrema - 1) a.tree[first + lowest_bit(extrema)] = NO_LINK;
  }
}

// Some rows of a stretch. Each vertex is compared with the four neighbours after it, which tells those of the rest too.
template <class Key>
THALWEG_FN void compare_in_plane(const CompareInPlane& a, u32 index) {
  // A CPU compares only signed numbers in its vectors.
  using Signed = std::make_signed_t<Key>;
  const auto key = [&](u64 vertex) { return Signed(turn_of<Key>(a.batch, vertex) ^ Key(1) << (8 * sizeof(Key) - 1)); };
  const u32 width = a.size[0], in_row = (width + STRETCH - 1) / STRETCH;
  const u32 top = index / in_row * BATCH, last_row = u32(a.lower.len) / width - 1;
  const u64 start = index % in_row * STRETCH, count = STRETCH == 1 ? 1 : lesser<u64>(STRETCH, width - start);
  const bool has_left = start > 0, has_right = start + count < width;
  const auto read = [&](u32 row, Signed(&keys)[STRETCH + 4]) {
    const u64 first = u64(row) * width + start;
    keys[0] = keys[1] = key(first - has_left), keys[count + 2] = keys[count + 3] = key(first + count - 1 + has_right);
    for (u64 n = 0; n < count; ++n) keys[n + 2] = key(first + n);
  };
  // For two rows in turn, with a margin.
  Signed keys[2][STRETCH + 4], bits[STRETCH + 2];
  u8 after[2][STRETCH + 2];
  read(top - (top > 0), keys[0]);
  THALWEG_VECTORISED
  for (u32 turn = 0; turn <= BATCH; ++turn) {
    const auto &own = keys[turn % 2], &below = keys[~turn % 2];
    const auto &here = after[turn % 2], &above = after[~turn % 2];
    read(lesser(top + turn, last_row), keys[~turn % 2]);
    for (u64 n = 0; n < count + 2; ++n) {
      const auto bit = [&](Signed other, u32 k) { return -Signed(other < own[n + 1]) & Signed(1 << k); };
      bits[n] = bit(own[n + 2], 0) | bit(below[n + 2], 1) | bit(below[n + 1], 2) | bit(below[n], 3);
    }
    // In one loop, the compiler would narrow each bit by itself.
    for (u64 n = 0; n < count + 2; ++n) after[turn % 2][n] = u8(bits[n]);
    if (turn == 0) continue;
    const u32 row = top + turn - 1, y = row % a.size[1];
    const u8 inside = u8((y > 0 ? ALL_ROUND : ~0xE0) & (y + 1 < a.size[1] ? ALL_ROUND : ~0x0E));
    const u64 first = u64(row) * width + start;
    // Of two equal values, that with the lower index comes first.
    for (u64 n = 0; n < count; ++n) {
      const u8 higher = (here[n] & 1) | (above[n] & 2) | (above[n + 1] & 4) | (above[n + 2] & 8);
      a.lower[first + n] = u8(here[n + 1] | ~higher << 4) & inside;
    }
    if (!has_left) a.lower[first] &= u8(~0x38);
    if (!has_right) a.lower[first + count - 1] &= u8(~0x83);
    start_trees(a, first, first + count);
    if (row == last_row) break;
  }
  if (index == 0) a.tree[a.lower.len] = NO_LINK;
}

THALWEG_FN void run(const CompareInPlane& a, u64 index) {
  with_width(a.batch.field.format, [&](auto zero) { compare_in_plane<decltype(zero)>(a, u32(index)); });
}

// A vertex on a path: down along edges, or `is_up` in any direction.
struct Walker {
  const PlaneView& plane;
  u32 vertex, x, y;

  THALWEG_FN static Walker at(const PlaneView& plane, u32 vertex) {
    return {plane, vertex, vertex % plane.size[0], vertex / plane.size[0] % plane.size[1]};
  }
  THALWEG_FN bool is_outside() const { return x >= plane.size[0] || y >= plane.size[1]; }

  THALWEG_FN void step_to(u32 neighbour) {
    x += step_in_x(neighbour), y += step_in_y(neighbour);
    vertex += step_in_x(neighbour) + step_in_y(neighbour) * plane.size[0];
  }

  // Returns false at an extremum. It favours the vertices that a CPU has been to.
  THALWEG_FN bool step(bool is_up) {
    const u32 ways = is_up ? plane.lower[vertex] ^ ALL_ROUND : plane.lower[vertex] & ALONG_EDGES;
    if (ways) step_to(highest_bit(ways));
    return ways;
  }
};

THALWEG_FN void run(const PointInPlane& a, u64 vertex) {
  THALWEG_UNROLL
  for (u32 way = 0; way < 2; ++way) {
    Walker next = Walker::at(a.plane, u32(vertex));
    a.labels[way][vertex] = !next.step(way) ? i32(vertex) : next.is_outside() ? OUTSIDE : pointer_to(next.vertex);
  }
}

// The label at the end of a path. The vertices on the way get it too.
THALWEG_FN i32 label_at_end(const Out<i32>& labels, Walker start, bool is_up) {
  // Labels pay only on long paths, since a CPU must fetch them. A GPU has them all.
  constexpr u32 STEPS_WITHOUT_LABELS = LOOKS_AHEAD ? 64 : 0;
  for (u32 left = STEPS_WITHOUT_LABELS; left > 0 && !start.is_outside(); --left) {
    if (!start.step(is_up)) return i32(start.vertex);
  }
  Walker end = start;
  i32 label;
  u32 steps = 0;
  for (; is_pointer(label = end.is_outside() ? OUTSIDE : peek(labels[end.vertex])); ++steps) {
    if (end.step(is_up)) continue;
    label = i32(end.vertex);
    break;
  }
  for (; steps > 0; --steps) poke(labels[start.vertex], label), start.step(is_up);
  return label;
}

// The order of a merge tree whose nodes and weights are vertices.
template <class Key, bool DOWNWARD>
struct ByHeight {
  const BatchView& batch;
  u32 outside;

  THALWEG_FN bool is_before(u32 vertex, u32 other) const {
    const Key own = turn_of<Key>(batch, DOWNWARD ? other : vertex),
              theirs = turn_of<Key>(batch, DOWNWARD ? vertex : other);
    return (own < theirs) | ((own == theirs) & (DOWNWARD ? other < vertex : vertex < other));
  }
  THALWEG_FN bool is_by(u32 time, u32 limit) const { return time != NEVER && !is_before(limit, time); }
  THALWEG_FN bool is_older(u32 node, u32 other) const {
    return DOWNWARD && (node == outside || other == outside) ? node == outside : is_before(node, other);
  }
};

// The lower edges and squares at a vertex make up fans. This gives the last edge of each.
THALWEG_FN u8 ends_of_fans(u8 lower) {
  const auto next = [](u8 bits) { return u8(bits >> 1 | bits << 7); };
  const u8 cells = lower & (ALONG_EDGES | (next(lower) & u8(lower << 1)));
  return cells & ~next(cells);
}

// A saddle joins its fans, and the gaps between them.
template <class Key>
THALWEG_FN void merge_at_saddle(const MergeInPlane& a, u32 vertex) {
  const Walker saddle = Walker::at(a.plane, vertex);
  const u32 lower = a.plane.lower[vertex], outside = u32(a.plane.lower.len);
  const auto node = [&](bool is_up, u32 neighbour) {
    Walker start = saddle;
    start.step_to(neighbour);
    const i32 label = label_at_end(is_up ? a.labels[1] : a.labels[0], start, is_up);
    return label == OUTSIDE ? outside : u32(label);
  };
  const auto in_gap = [&](u32 edge) { return node(true, (edge + 1 + (lower >> (edge + 1) & 1)) % 8); };
  u32 ends = ends_of_fans(u8(lower));
  const u32 minimum = node(false, lowest_bit(ends)), maximum = in_gap(lowest_bit(ends));
  while (ends &= ends - 1) {
    merge(a.tree, minimum, node(false, lowest_bit(ends)), vertex, ByHeight<Key, false>{a.batch, outside});
    merge(a.tree, maximum, in_gap(lowest_bit(ends)), vertex, ByHeight<Key, true>{a.batch, outside});
  }
}

THALWEG_FN void run(const MergeInPlane& a, u64 index) {
  const auto is_saddle = [](u8 lower) { return u8(ends_of_fans(lower) & u8(ends_of_fans(lower) - 1)) != 0; };
  const auto work = [&](u64 vertex) {
    with_width(a.batch.field.format, [&](auto zero) { merge_at_saddle<decltype(zero)>(a, u32(vertex)); });
  };
  const u64 end = lesser((index + 1) * STRETCH, a.plane.lower.len);
  for (u64 first = index * STRETCH; first < end; first += 64) {
    u64 saddles = vertices_where(a.plane.lower, first, lesser<u64>(64, end - first), is_saddle);
    for (; saddles; saddles &= saddles - 1) work(first + lowest_bit(saddles));
  }
}

// What a word of the set of pairs stands for.
struct PlaneWord {
  u32 item, type, start;

  THALWEG_FN PlaneWord(const BatchView& batch, u64 word) {
    const u32 words = (batch.vertices + 63) / 64;
    item = u32(word / words / 2), type = word / words % 2, start = u32(word % words) * 64;
  }
};

THALWEG_FN void run(const MarkPlanePairs& a, u64 word) {
  const BatchView& batch = a.trees.batch;
  const PlaneWord own(batch, word);
  const u64 first = u64(own.item) * batch.vertices + own.start;
  const u8 mask = own.type == 0 ? ALONG_EDGES : ALL_ROUND, wanted = own.type == 0 ? 0 : ALL_ROUND;
  u64 bits = vertices_where(a.trees.lower, first, lesser(64u, batch.vertices - own.start),
                            [&](u8 lower) { return (lower & mask) == wanted; });
  for (u64 rest = bits; rest; rest &= rest - 1) {
    const u32 extremum = u32(first) + lowest_bit(rest), saddle = weight_of(a.trees.tree[extremum]);
    if (saddle != NEVER && height_of(batch.field, saddle).key == height_of(batch.field, extremum).key)
      bits ^= u64(1) << lowest_bit(rest);
  }
  a.words[word] = bits;
}

THALWEG_FN void run(const ListPlanePairs& a, u64 word) {
  const PlaneWord own(a.trees.batch, word);
  const u32 first = own.item * a.trees.batch.vertices;
  u64 row = a.set.before[word];
  for (u64 bits = a.set.words[word]; bits; bits &= bits - 1) {
    const u32 extremum = own.start + lowest_bit(bits), time = weight_of(a.trees.tree[first + extremum]);
    const u32 saddle = time == NEVER ? NEVER : time - first;
    a.rows[row++] = {own.item, own.type, own.type == 0 ? extremum : saddle, own.type == 0 ? saddle : extremum};
  }
}

}  // namespace thalweg
