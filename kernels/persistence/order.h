// The filtration: critical points in the order of their highest vertices.
#pragma once

#include "domain/field.h"

namespace thalweg {

constexpr u32 NO_POINT = ~0u;

// A height is a key above the bits of a vertex, so it can be too wide for one sort.
THALWEG_FN void run(const KeyByHeight& a, u64 index) {
  if (a.is_first_pass) a.items[index] = u32(index);
  const u64 key = key_of(a.values[a.items[index]], a.format);
  a.keys[index] = a.shift == 0 ? key << a.vertex_bits | a.vertices[a.items[index]] : key >> (a.shift - a.vertex_bits);
}

THALWEG_FN void run(const InvertOrder& a, u64 place) { a.places[a.by_place[place]] = u32(place); }

// When a sweep meets a point: from 1 up, since the outside is there first.
THALWEG_FN u32 time_of(const Filtration& order, u32 point) {
  return order.downward ? u32(order.places.len) - order.places[point] : order.places[point] + 1;
}

THALWEG_FN u32 point_at(const Filtration& order, u32 time) {
  return order.by_place[order.downward ? order.places.len - time : time - 1];
}

}  // namespace thalweg
