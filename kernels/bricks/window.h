// Telling a brick's own cells from its ghosts, and packing its gradient while it waits.
#pragma once

#include "device/index_set.h"
#include "domain/block.h"
#include "morse/extrema.h"

namespace thalweg {

// Marks the slot of a critical edge at which a link of the minor ends.
constexpr u64 AT_SADDLE = u64(1) << 62;

// Hands `visit` each vertex of a batch, and whether it is owned.
template <class Visit>
THALWEG_FN void for_owned(const OwnedView& owned, u64 index, Visit visit) {
  const Batch batch(owned.grid, index);
  const auto holds = [&](u32 axis, u32 lane) {
    return batch.star.centre.at[axis] + lane - owned.low[axis] < owned.size[axis];
  };
  const bool holds_row = holds(1, 0) && holds(2, 0);
  for (u32 lane = 0; lane < batch.size; ++lane) visit(batch.star.vertex + lane, holds_row && holds(0, lane));
}

// From the window's index of a vertex to its coordinates in the image.
THALWEG_FN Coordinates place_in_image(const WindowView& window, u64 vertex) {
  Coordinates place = coordinates_of(window.owned.grid, vertex);
  THALWEG_UNROLL
  for (u32 axis = 0; axis < 3; ++axis) {
    const u32 at = place.at[axis], length = window.first_length[axis];
    place.at[axis] = at < length ? window.first_start[axis] + at : window.second_start[axis] + (at - length);
  }
  return place;
}

THALWEG_FN u64 vertex_in_image(const WindowView& window, u64 vertex) {
  const Coordinates place = place_in_image(window, vertex);
  return place.at[0] + window.image_size[0] * (place.at[1] + u64(window.image_size[1]) * place.at[2]);
}

THALWEG_FN Cell slot_in_image(const WindowView& window, Cell slot) {
  return 8 * vertex_in_image(window, anchor_of(slot)) + axes_of(slot);
}

THALWEG_FN Cell slot_of_point(const WindowPoints& points, u64 point) {
  return points.cells.len ? points.cells[point] & ~LONE : 8 * points.vertices[point];
}

THALWEG_FN void run(const MarkOwned& a, u64 word) {
  a.words[word] = word_where(word, greater(a.points.cells.len, a.points.vertices.len), [&](u64 point) {
    const Coordinates place = coordinates_of(a.owned.grid, anchor_of(slot_of_point(a.points, point)));
    const auto holds = [&](u32 axis) { return place.at[axis] - a.owned.low[axis] < a.owned.size[axis]; };
    return holds(0) && holds(1) && holds(2);
  });
}

THALWEG_FN void run(const DescribePoints& a, u64 index) {
  const u64 point = a.chosen.len ? a.chosen[index] : index;
  a.described[index] = {slot_in_image(a.window, slot_of_point(a.points, point)),
                        vertex_in_image(a.window, a.points.vertices[point]), a.points.values[point]};
  for (u32 side = 0; side < 2 && a.chosen.len; ++side) a.chosen_sides[2 * index + side] = a.sides[2 * point + side];
}

THALWEG_FN u64& eight_bytes(const Out<u8>& gradient, u64 vertex) {
  return reinterpret_cast<u64&>(gradient[8 * vertex]);
}

// A cell that does not exist keeps its byte of 0.
THALWEG_FN void run(const MarkForeign& a, u64 index) {
  for_owned(a.owned, index, [&](u64 vertex, bool is_owned) {
    const u64 bytes = eight_bytes(a.gradient, vertex) & ~(a.stale * EACH_BYTE);
    const u64 exist = (bytes | bytes >> 1 | bytes >> 2) & EACH_BYTE;
    eight_bytes(a.gradient, vertex) = bytes | (is_owned ? 0 : exist * FOREIGN);
  });
}

THALWEG_FN void run(const ClearForeign& a, u64 index) {
  for_owned(a.owned, index, [&](u64 vertex, bool is_owned) {
    if (!is_owned) a.labels[vertex] = OUTSIDE;
  });
}

// The arrow of each of a vertex's cells, and two marks for the edges, which are cells 1, 2 and 4: 30 bits.
THALWEG_FN constexpr u32 parked_bits(u32 cell) { return cell == 1 || cell == 2 || cell == 4 ? 5 : 3; }

THALWEG_FN void run(const Park& a, u64 vertex) {
  const u64 bytes = load_as<u64>(a.gradient[8 * vertex]);
  u32 parked = 0, at = 0;
  THALWEG_UNROLL
  for (u32 cell = 0; cell < 8; ++cell) {
    parked |= (u32(bytes >> 8 * cell) & ((1 << parked_bits(cell)) - 1)) << at;
    at += parked_bits(cell);
  }
  a.parked[vertex] = parked;
}

THALWEG_FN void run(const Unpark& a, u64 vertex) {
  u64 parked = a.parked[vertex], bytes = 0;
  THALWEG_UNROLL
  for (u32 cell = 0; cell < 8; ++cell) {
    bytes |= (parked & ((1 << parked_bits(cell)) - 1)) << 8 * cell;
    parked >>= parked_bits(cell);
  }
  eight_bytes(a.gradient, vertex) = bytes;
}

THALWEG_FN void run(const GatherArrows& a, u64 index) {
  a.vertices[index] = load_as<u64>(a.gradient[8 * a.vertices[index]]);
}

}  // namespace thalweg
