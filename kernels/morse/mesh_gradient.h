// The lower-star gradient on a mesh. A star has any size, so the paper's two queues are one heap in scratch memory.
//
// Cells of one lower star compare by their other vertices, highest first.
#pragma once

#include "device/heap.h"
#include "morse/arrows.h"

namespace thalweg {

constexpr u8 UNPAIRED = 7;

THALWEG_FN void run(const SortCorners& a, u64 cell) {
  const Simplicial mesh{a.domain.mesh};
  Height heights[4];
  u32 count = 0;
  bool is_absent = false;
  mesh.for_vertices(cell, [&](u32 vertex) {
    is_absent |= a.domain.holes[vertex];
    const Height height = height_of(a.field, vertex);
    u32 n = count++;
    for (; n > 0 && heights[n - 1] < height; --n) heights[n] = heights[n - 1];
    heights[n] = height;
  });
  if (is_absent) return;
  a.gradient[cell] = UNPAIRED;
  if (count == 1) return;
  for (u32 n = 0; n < count; ++n) a.sorted[mesh.row(cell) + n] = u32(heights[n].vertex);
  atomic_add(a.star_sizes[heights[0].vertex], u64(1));
}

THALWEG_FN bool is_lower_in_star(const MeshGradient& a, const Simplicial& mesh, Cell first, Cell second) {
  const u64 first_row = mesh.row(first), second_row = mesh.row(second);
  for (u32 n = 1, shared = lesser(mesh.dimension(first), mesh.dimension(second)); n <= shared; ++n) {
    const u32 ours = a.sorted[first_row + n], theirs = a.sorted[second_row + n];
    if (ours != theirs) return height_of(a.field, ours) < height_of(a.field, theirs);
  }
  return first < second;
}

THALWEG_FN void run(const MeshGradient& a, u64 vertex) {
  // Marks a cell with no unpaired facet, which waits until no cell has one.
  constexpr u32 WAITS = 1u << 31;
  const Simplicial mesh{a.mesh};
  if (a.gradient[vertex] == ABSENT) return;
  Heap queue(a.scratch, a.offsets[vertex], [&](u32 first, u32 second) {
    return (first ^ second) & WAITS ? first > second : is_lower_in_star(a, mesh, second & ~WAITS, first & ~WAITS);
  });

  // Facet n lacks corner n, so all but one of a cell's facets are in this star.
  Cell facet = NO_CELL;
  const auto unpaired_facets = [&](Cell cell) {
    u32 count = 0;
    for (u64 n = mesh.row(cell), end = n + mesh.dimension(cell); n <= end; ++n) {
      if (a.mesh.corners[n] != vertex && a.gradient[a.mesh.facets[n]] == UNPAIRED) facet = a.mesh.facets[n], ++count;
    }
    return count;
  };
  const auto offer_cofacets = [&](Cell cell) {
    mesh.for_cofacets(cell, [&](u32 cofacet) {
      const u8 byte = peek(a.gradient[cofacet]);
      if (byte == UNPAIRED && a.sorted[mesh.row(cofacet)] == vertex && unpaired_facets(cofacet) == 1)
        queue.push(cofacet);
    });
  };

  offer_cofacets(vertex);
  if (queue.size == 0) a.gradient[vertex] = CRITICAL;
  while (queue.size > 0) {
    const u32 entry = queue.pop(), cell = entry & ~WAITS;
    if (a.gradient[cell] != UNPAIRED) continue;
    if (entry & WAITS) {
      a.gradient[cell] = CRITICAL;
    } else if (unpaired_facets(cell) == 0) {
      queue.push(cell | WAITS);
      continue;
    } else {
      const Cell partner = facet;
      point_to(mesh, a.gradient, cell, partner);
      point_to(mesh, a.gradient, partner, cell);
      if (partner != vertex) offer_cofacets(partner);
    }
    offer_cofacets(cell);
  }
}

}  // namespace thalweg
