// Any domain. Tracing asks a grid and a mesh the same questions:
//
//   dimension, id, cell_with_id, is_on_boundary, for_vertices
//   cell_of_rank, rank_of      number the vertices, or the top cells
//   side                       an edge's two vertices, or the two top cells at a facet
//   facet_number               tells a cell's facets apart, by a number below 6
//   edge_of, face_at           a face's EDGES edges, and an edge's `faces_at` faces
//   turn                       the other face of a top cell at an edge
//   for_rim                    a face's vertex cells, in order round it
//
// A cofacet that they give may not exist. Its slot is then unused, or past the last one.
#pragma once

#include "domain/mesh.h"

namespace thalweg {

template <class Work>
THALWEG_FN auto with_domain(const DomainView& domain, Work work) {
  if (domain.mesh.dimension > 0) return work(Simplicial{domain.mesh});
  if (domain.grid.periodic) return work(Cubical<true>{domain.grid});
  return work(Cubical<false>{domain.grid});
}

// For the walks that draw, whose grid may be sparse. Cells from outside a walk pass through `cell_at` and `slot_of`.
template <class Work>
THALWEG_FN void with_drawn_domain(const DomainView& domain, Work work) {
  if (domain.sparse.vertices.len > 0) return work(Cubical<true, true>{domain.grid, &domain.sparse});
  with_domain(domain, work);
}

template <class Domain>
THALWEG_FN Height highest_vertex(const Domain& domain, const FieldView& field, Cell cell) {
  Height highest = {0, 0};
  domain.for_vertices(cell, [&](u64 vertex) { highest = greater(highest, height_of(field, vertex)); });
  return highest;
}

}  // namespace thalweg
