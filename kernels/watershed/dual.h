// The cell of space that belongs to each vertex, and the faces between those.
#pragma once

#include "watershed/relief.h"

namespace thalweg {

// On a grid that is a whole step along each axis, at the border too.
THALWEG_FN Frame<double> frame_at(const SpaceView& space, u64 vertex, const Coordinates& place) {
  Frame<double> frame = frame_of_image(space);
  if (!is_bent(space)) return frame;
  const GridView& grid = space.domain.grid;
  THALWEG_AXES(axis) {
    const u64 back = step_along(grid, vertex, place.at[axis], axis, -1);
    frame.steps[axis] = step_at(space, back, vertex, step_along(grid, vertex, place.at[axis], axis, 1), axis);
  }
  return frame;
}

THALWEG_FN Vector<double> direction_of(const Vector<double>& vector) {
  const double length = length_of(vector);
  return length > 0 ? vector * (1 / length) : Vector<double>();
}

// Takes vectors one by one, and keeps the measure of the parallelepiped that they span.
struct Span {
  Vector<double> units[3];
  u32 count = 0;
  double measure = 1;

  THALWEG_FN void add(Vector<double> vector) {
    for (u32 n = 0; n < count; ++n) vector = vector - units[n] * dot(vector, units[n]);
    measure *= length_of(vector);
    units[count++] = direction_of(vector);
  }
};

THALWEG_FN double volume_of(const Frame<double>& frame, u32 axes) {
  Span span;
  THALWEG_AXES(axis) if (axes >> axis & 1) span.add(frame.steps[axis]);
  return span.measure;
}

THALWEG_FN u64 edge_number(const MeshView& mesh, Cell edge) { return edge - mesh.starts[1]; }

THALWEG_FN double volume_at(const DualView& dual, u64 vertex, const Coordinates& place) {
  const DomainView& domain = dual.space.domain;
  if (domain.mesh.dimension == 0) return volume_of(frame_at(dual.space, vertex, place), domain.grid.top_axes);
  double volume = 0;
  for_edges(domain, vertex, place, [&](u64, u32 edge) { volume += dual.volumes[edge_number(domain.mesh, edge)]; });
  return volume;
}

// The barycentric dual. With barycentric coordinates b, the face across the edge from i to j in a simplex of volume V
// and dimension d has the area vector V (grad b_j - grad b_i) / (d + 1).
THALWEG_FN void run(const MeasureDualFaces& a, u64 number) {
  const Simplicial mesh{a.space.domain.mesh};
  const u32 dimension = mesh.mesh.dimension;
  const Cell edge = mesh.mesh.starts[1] + number;
  Vector<double> face;
  double volume = 0;
  const auto add = [&](Cell top) {
    for (u32 end = 0; end < 2; ++end) {
      const u64 apex = mesh.side(edge, false, end), base = mesh.side(edge, false, 1 - end);
      const auto side = [&](u64 corner) { return place_of_vertex(a.space, corner) - place_of_vertex(a.space, base); };
      Span span;
      mesh.for_vertices(top, [&](u32 corner) { corner != apex&& corner != base ? span.add(side(corner)) : void(); });
      const double facet = span.measure;
      span.add(side(apex));
      face = face + span.units[dimension - 1] * (end ? facet : -facet);
      volume += span.measure / 2;
    }
  };
  if (dimension == 1) add(edge);
  mesh.for_cofacets(edge, [&](Cell triangle) { dimension == 2 ? add(triangle) : mesh.for_cofacets(triangle, add); });
  // (d + 1)!, and a tetrahedron has been met twice.
  const double share = dimension == 1 ? 1.0 / 2 : dimension == 2 ? 1.0 / 6 : 1.0 / 48;
  store_point(a.faces, number, face * share);
  a.volumes[number] = volume * share / dimension;
}

}  // namespace thalweg
