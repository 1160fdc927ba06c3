// The cells that walls are made of, and their polygons; see src/morse/walls/sheet.rs.
#pragma once

#include "device/index_set.h"
#include "domain/placement.h"
#include "morse/arrows.h"

namespace thalweg {

THALWEG_FN void run(const MarkWallEdges& a, u64 word) { a.words[word] = slots_marked(a.bytes, word, IN_WALL); }

// A node's edge if its walls ascend, and its face if they descend.
template <class Domain>
THALWEG_FN Cell cell_of_node(const Domain& domain, const SheetView& sheet, u64 node) {
  if (node < sheet.saddles.len) return sheet.saddles[node];
  const Cell edge = sheet.edges[node - sheet.saddles.len];
  return sheet.ascends ? edge : partner_of(domain, sheet.gradient, edge);
}

// Hands `emit` the nodes that gradient paths go on to.
template <class Domain, class Emit>
THALWEG_FN void nodes_after(const Domain& domain, const SheetView& sheet, u64 node, Emit emit) {
  const Cell cell = cell_of_node(domain, sheet, node);
  for (u32 n = 0; n < (sheet.ascends ? domain.faces_at(cell) : Domain::EDGES); ++n) {
    const Cell edge = sheet.ascends ? edge_above(domain, sheet.gradient, cell, n) : domain.edge_of(cell, n);
    if (!contains(sheet.edge_set, edge)) continue;
    if (const u64 next = sheet.saddles.len + rank_in(sheet.edge_set, edge); next != node) emit(u32(next));
  }
}

// The top cell at a face other than `known`, if there is one.
template <class Domain>
THALWEG_FN Cell other_top_cell(const Domain& domain, const In<u8>& gradient, Cell face, Cell known) {
  for (u32 n = 0; n < 2; ++n) {
    const Cell top = domain.side(face, true, n);
    if (top != known && byte_or_absent(gradient, top) != ABSENT) return top;
  }
  return NO_CELL;
}

// Goes round an edge from a face, for as long as there are top cells and `visit` agrees. Returns the last face.
template <class Domain, class Visit>
THALWEG_FN Cell go_round(const Domain& domain, const In<u8>& gradient, Cell edge, Cell start, Visit visit) {
  Cell face = start;
  for (Cell top = NO_CELL; (top = other_top_cell(domain, gradient, face, top)) != NO_CELL;) {
    face = domain.turn(edge, face, top);
    if (!visit(top, face) || face == start) break;
  }
  return face;
}

// Hands `corner` the cells at whose centres a node's polygons have their corners, and whether each starts a polygon.
//
// A face is its own polygon. An edge has its dual: the ring of top cells round it, from its least face. At the boundary
// or a hole the ring breaks into fans, and each of those is closed through the edge and the fan's two outer faces.
template <class Domain, class Corner>
THALWEG_FN void polygons_of(const Domain& domain, const SheetView& sheet, u64 node, Corner corner) {
  const Cell cell = cell_of_node(domain, sheet, node);
  bool starts = true;
  const auto emit = [&](Cell other) {
    corner(beside(sheet.domain.grid, domain.slot_of(other), domain.slot_of(cell)), starts), starts = false;
  };
  if (!sheet.ascends) return domain.for_rim(cell, emit);
  const In<u8>& gradient = sheet.gradient;
  for (u32 n = 0; n < domain.faces_at(cell); ++n, starts = true) {
    const Cell face = domain.face_at(cell, n);
    const Cell top =
        byte_or_absent(gradient, face) == ABSENT ? NO_CELL : other_top_cell(domain, gradient, face, NO_CELL);
    if (top == NO_CELL) continue;
    const bool is_fan = other_top_cell(domain, gradient, face, top) == NO_CELL;
    const Cell last = go_round(domain, gradient, cell, face, [&](Cell, Cell next) { return is_fan || next > face; });
    if (is_fan ? last < face : last != face) continue;
    if (is_fan) emit(cell), emit(face);
    go_round(domain, gradient, cell, face, [&](Cell next, Cell) { return emit(next), true; });
    if (is_fan) emit(last);
  }
}

THALWEG_FN void run(const MeasureSheet& a, u64 node) {
  u64 links = 0, polygons = 0, corners = 0;
  with_drawn_domain(a.sheet.domain, [&](auto domain) {
    nodes_after(domain, a.sheet, node, [&](u32) { ++links; });
    polygons_of(domain, a.sheet, node, [&](Cell, bool starts) { polygons += starts, ++corners; });
  });
  a.first_links[node] = links;
  a.first_polygons[node] = polygons;
  a.first_corners[node] = corners;
}

THALWEG_FN void run(const ListLinks& a, u64 node) {
  u64 link = a.first_links[node];
  with_drawn_domain(a.sheet.domain, [&](auto domain) {
    nodes_after(domain, a.sheet, node, [&](u32 next) { a.links[link++] = next; });
  });
}

THALWEG_FN void run(const ListPolygons& a, u64 node) {
  u64 polygon = a.first_polygons[node], corner = a.first_corners[node];
  with_drawn_domain(a.sheet.domain, [&](auto domain) {
    polygons_of(domain, a.sheet, node, [&](Cell cell, bool starts) {
      if (starts) a.polygons[polygon++] = u32(corner);
      a.corners[corner++] = cell;
    });
  });
  if (node + 2 == a.first_polygons.len) a.polygons[polygon] = u32(corner);
}

THALWEG_FN void run(const NumberCorners& a, u64 index) {
  a.points[index] = i32(partition_point(0, a.distinct.len, [&](u64 n) { return a.distinct[n] < a.corners[index]; }));
}

THALWEG_FN void run(const MeasureWalls& a, u64 member) {
  const u32 node = a.members.nodes[member];
  a.polygons[member] = a.members.first_polygons[node + 1] - a.members.first_polygons[node];
  a.corners[member] = a.members.first_corners[node + 1] - a.members.first_corners[node];
}

THALWEG_FN void run(const WriteWalls& a, u64 member) {
  const u32 node = a.members.nodes[member];
  const u64 wall = partition_point(0, a.wall_ends.len, [&](u64 n) { return a.wall_ends[n] <= member; });
  u64 own = a.members.first_polygons[node], corner = a.first_corner + a.corners_before[member];
  for (u64 n = a.polygons_before[member]; n < a.polygons_before[member + 1]; ++n, ++own) {
    const u64 polygon = a.first_polygon + n;
    for (u32 from = a.sheet_polygons[own]; from < a.sheet_polygons[own + 1]; ++from)
      a.connectivity[corner++] = a.first_point + a.sheet_corners[from];
    a.offsets[polygon + 1] = i32(corner);
    a.types[polygon] = a.index, a.ids[polygon] = i64(a.first_id + wall), a.sources[polygon] = a.source_ids[wall];
  }
}

}  // namespace thalweg
