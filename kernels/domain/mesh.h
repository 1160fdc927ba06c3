// The cells of a mesh, by id; see src/domain/simplices.rs.
#pragma once

#include "domain/grid.h"

namespace thalweg {

// Where a cell's entries start in a table with two for each edge, three for a triangle and four for a tetrahedron.
THALWEG_FN u64 row_of(const u32 (&starts)[5], Cell cell) {
  const auto past = [&](u32 dimension) { return greater<u64>(cell, starts[dimension]) - starts[dimension]; };
  return 2 * past(1) + past(2) + past(3);
}

THALWEG_FN u32 dimension_in(const u32 (&starts)[5], Cell cell) {
  return (cell >= starts[1]) + (cell >= starts[2]) + (cell >= starts[3]);
}

// A mesh as a domain; see domain.h.
struct Simplicial {
  static constexpr bool IS_MESH = true;
  static constexpr u32 EDGES = 3;
  const MeshView& mesh;

  THALWEG_FN Cell cell_at(Cell slot) const { return slot; }
  THALWEG_FN Cell slot_of(Cell cell) const { return cell; }
  THALWEG_FN u64 row(Cell cell) const { return row_of(mesh.starts, cell); }
  THALWEG_FN Cell facet(Cell cell, u32 n) const { return mesh.facets[row(cell) + n]; }
  THALWEG_FN u32 cofacets(Cell cell) const { return mesh.cofacets.starts[cell + 1] - mesh.cofacets.starts[cell]; }

  THALWEG_FN Cell cofacet(Cell cell, u32 n) const {
    return n < cofacets(cell) ? mesh.cofacets.neighbours[mesh.cofacets.starts[cell] + n] : NO_CELL;
  }

  template <class Visit>
  THALWEG_FN void for_cofacets(Cell cell, Visit visit) const {
    const AdjacencyView& above = mesh.cofacets;
    for (u32 n = above.starts[cell], end = above.starts[cell + 1]; n < end; ++n) visit(above.neighbours[n]);
  }

  // The vertex that a cell has and one of its facets lacks.
  THALWEG_FN u32 apex(Cell cell, Cell base) const { return mesh.corners[row(cell) + facet_number(cell, base)]; }

  THALWEG_FN u32 dimension(Cell cell) const { return dimension_in(mesh.starts, cell); }
  THALWEG_FN Cell cell_of_rank(u64 rank, bool top) const { return rank + (top ? mesh.first_top : 0); }
  THALWEG_FN u64 rank_of(Cell cell, bool top) const { return cell - (top ? mesh.first_top : 0); }

  // One more than the dimension, if it is no facet.
  THALWEG_FN u32 facet_number(Cell cell, Cell other) const {
    u32 n = 0;
    while (n <= dimension(cell) && facet(cell, n) != other) ++n;
    return n;
  }

  THALWEG_FN Cell side(Cell cell, bool top, u32 n) const {
    return top ? cofacet(cell, n) : mesh.corners[row(cell) + n];
  }
  THALWEG_FN u64 other_end(Cell edge, u64 vertex) const { return side(edge, false, 0) ^ side(edge, false, 1) ^ vertex; }
  THALWEG_FN Cell edge_of(Cell face, u32 n) const { return facet(face, n); }
  THALWEG_FN Cell face_at(Cell edge, u32 n) const { return cofacet(edge, n); }
  THALWEG_FN u32 faces_at(Cell edge) const { return cofacets(edge); }

  THALWEG_FN Cell turn(Cell edge, Cell face, Cell top) const {
    u32 n = 0;
    while (facet(top, n) == face || facet_number(facet(top, n), edge) > 2) ++n;
    return facet(top, n);
  }

  THALWEG_FN u64 id(Cell cell) const { return cell; }
  THALWEG_FN Cell cell_with_id(u64 id) const { return id; }
  THALWEG_FN bool is_on_boundary(Cell cell) const { return mesh.on_boundary[cell]; }

  template <class Visit>
  THALWEG_FN void for_vertices(Cell cell, Visit visit) const {
    if (dimension(cell) == 0) return visit(u32(cell));
    for (u32 n = 0; n <= dimension(cell); ++n) visit(mesh.corners[row(cell) + n]);
  }

  template <class Visit>
  THALWEG_FN void for_rim(Cell face, Visit visit) const {
    for_vertices(face, visit);
  }
};

}  // namespace thalweg
