// Building a mesh's edges, triangles and incidences from its largest cells; see src/domain/simplices.rs.
#pragma once

#include "device/index_set.h"
#include "domain/mesh.h"

namespace thalweg {

THALWEG_FN const In<u64>& keys_of(const KeysView& keys, u32 dimension) {
  return dimension == 1 ? keys.edges : dimension == 2 ? keys.triangles : keys.tetrahedra;
}

// The key of the cell with the `chosen` ones of some ascending corners, or its id if that is asked for.
THALWEG_FN u64 find_cell(const KeysView& keys, const u32 (&corners)[4], u32 chosen, bool as_id) {
  u64 id = 0;
  u32 dimension = 0;
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    if (!(chosen >> n & 1)) continue;
    const u64 key = id << keys.vertex_bits | corners[n];
    if (dimension == 0 || (!as_id && chosen >> n == 1)) {
      id = key;
    } else {
      const In<u64>& known = keys_of(keys, dimension);
      id = keys.starts[dimension] + partition_point(0, known.len, [&](u64 at) { return known[at] < key; });
    }
    ++dimension;
  }
  return id;
}

THALWEG_FN void run(const KeyFaces& a, u64 simplex) {
  u32 corners[4], present = 0;
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    corners[n] = n < a.width ? a.simplices[simplex * a.width + n] : NO_CORNER;
    present |= u32(corners[n] != NO_CORNER) << n;
    if (a.size == 2 && corners[n] != NO_CORNER) poke(a.unused[corners[n]], u8(0));
  }
  u64 at = simplex * a.faces;
  for (u32 chosen = 1; chosen < 1u << a.width; ++chosen) {
    if (count_bits(chosen) != a.size) continue;
    a.keys[at++] = chosen & ~present ? a.no_key : find_cell(a.known, corners, chosen, false);
  }
  if (simplex == 0) a.keys[a.keys.len - 1] = a.no_key;
}

THALWEG_FN void run(const DescribeSimplices& a, u64 index) {
  const KeysView& keys = a.known;
  const Cell cell = keys.starts[1] + index;
  const u32 dimension = dimension_in(keys.starts, cell);
  u32 corners[4] = {};
  Cell rest = cell, without_last = 0;
  THALWEG_UNROLL
  for (u32 n = 3; n > 0; --n) {
    if (n > dimension) continue;
    const u64 key = keys_of(keys, n)[rest - keys.starts[n]];
    corners[n] = u32(key & ((u64(1) << keys.vertex_bits) - 1));
    rest = key >> keys.vertex_bits;
    if (n == dimension) without_last = rest;
  }
  corners[0] = u32(rest);
  const u64 row = row_of(keys.starts, cell);
  for (u32 n = 0; n <= dimension; ++n) {
    const Cell facet = n == dimension ? without_last : find_cell(keys, corners, (2 << dimension) - 1 - (1 << n), true);
    a.corners[row + n] = corners[n];
    a.facets[row + n] = u32(facet);
    a.incidences[row + n] = facet << 32 | cell;
  }
}

THALWEG_FN void run(const MarkBoundary& a, u64 index) {
  const Simplicial mesh{a.mesh};
  const Cell cell = a.first + index;
  if (mesh.cofacets(cell) > 2) lower_to(a.first_crowded[0], cell);
  if (mesh.cofacets(cell) != 1) return;
  poke(a.on_boundary[cell], u8(1));
  mesh.for_vertices(cell, [&](u32 vertex) { poke(a.on_boundary[vertex], u8(1)); });
  for (u32 n = 0; n < 3 && mesh.dimension(cell) == 2; ++n) poke(a.on_boundary[mesh.facet(cell, n)], u8(1));
}

THALWEG_FN void run(const MarkFlagged& a, u64 word) {
  a.words[word] = word_where(word, a.flags.len, [&](u64 index) { return a.flags[index] != 0; });
}

}  // namespace thalweg
