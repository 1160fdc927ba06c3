// Where cells lie in space; see src/domain/placement.rs.
#pragma once

#include "domain/algebra.h"
#include "domain/domain.h"

namespace thalweg {

// The top bits of a slot say how its cell is drawn:
//
//   L z y x . . . slot      x, y, z: a period away along that axis, across the seam from where it is
//                           L: a vertex that stands for a maximum without a cell
constexpr u32 SEAM_SHIFT = 60;

THALWEG_FN Cell plain(Cell cell) { return cell & ((u64(1) << SEAM_SHIFT) - 1); }

// The copy of `cell` that lies beside `other`, which it touches.
THALWEG_FN Cell beside(const GridView& grid, Cell cell, Cell other) {
  return cell | u64(seams_between(grid, cell, other)) << SEAM_SHIFT;
}

// Adds the periods of some axes to a point, `times` over.
THALWEG_FN void add_periods(const Periods& periods, u32 axes, double times, double (&point)[3]) {
  THALWEG_UNROLL
  for (u32 n = 0; n < 9; ++n) {
    if (axes >> n / 3 & 1) point[n % 3] += times * periods.vectors[n];
  }
}

THALWEG_FN bool is_bent(const SpaceView& space) { return space.coordinates.len > 0; }

THALWEG_FN Vector<double> place_of_vertex(const SpaceView& space, u64 vertex) {
  Vector<double> place;
  THALWEG_AXES(axis) place[axis] = load_as<double>(space.coordinates[8 * (3 * vertex + axis)]);
  return place;
}

THALWEG_FN Vector<double> place_in_image(const PlacementView& image, const Vector<double>& steps) {
  const double i = image.start[0] + steps[0], j = image.start[1] + steps[1], k = image.start[2] + steps[2];
  Vector<double> place;
  THALWEG_AXES(row) {
    const double* m = image.matrix + 3 * row;
    place[row] = m[0] * i + m[1] * j + m[2] * k + image.origin[row];
  }
  return place;
}

THALWEG_FN void run(const PlaceCells& a, u64 index) {
  const SpaceView& space = a.space;
  const Cell cell = plain(a.cells[index]);
  Vector<double> point;
  if (is_bent(space)) {
    double count = 0;
    with_domain(space.domain, [&](auto domain) {
      domain.for_vertices(cell, [&](u64 vertex) {
        point = point + place_of_vertex(space, vertex);
        add_periods(space.periods, seams_between(space.domain.grid, cell, 8 * vertex), 1, point.parts);
        count += 1;
      });
    });
    THALWEG_AXES(axis) point[axis] /= count;
  } else {
    const Coordinates c = doubled_coordinates(space.domain.grid, cell);
    point = place_in_image(space.placement, {{0.5 * c.at[0], 0.5 * c.at[1], 0.5 * c.at[2]}});
  }
  // A vertex at a seam is the first of its axis, and any other cell there is the last.
  if (const u32 seams = a.cells[index] >> SEAM_SHIFT & 7)
    add_periods(space.periods, seams, axes_of(cell) ? -1 : 1, point.parts);
  store_point(a.points, index, point);
}

// The top cell round a place, which is in steps along the grid. Bit n of a corner says whether it is further along axis
// n.
struct Corners {
  u64 first = 0;
  i64 strides[3];
  Vector<double> within;
  // How many periods the place lies from the cell.
  Vector<double> periods;

  THALWEG_FN Corners(const GridView& grid, const Vector<double>& place) {
    THALWEG_AXES(axis) {
      const double size = grid.size[axis];
      double low = __builtin_floor(place[axis]);
      if (!is_periodic(grid, axis)) low = greater(0.0, lesser(low, size - 2));
      within[axis] = place[axis] - low;
      if (low < 0 || low >= size) periods[axis] = __builtin_floor(low / size), low -= periods[axis] * size;
      first += u64(u32(low)) * grid.strides[axis];
      strides[axis] = (low + 1 < size ? 1 : -i64(u32(low))) * grid.strides[axis];
    }
  }

  THALWEG_FN u64 vertex(u32 corner) const {
    return first + (corner & 1 ? strides[0] : 0) + (corner & 2 ? strides[1] : 0) + (corner & 4 ? strides[2] : 0);
  }

  template <class Real>
  THALWEG_FN Real weight(u32 corner) const {
    Real weight = 1;
    THALWEG_AXES(axis) weight *= corner >> axis & 1 ? Real(within[axis]) : 1 - Real(within[axis]);
    return weight;
  }
};

THALWEG_FN void run(const PlaceSteps& a, u64 index) {
  const Vector<double> steps = point_in(a.places, index);
  if (!is_bent(a.space)) return store_point(a.points, index, place_in_image(a.space.placement, steps));
  const Corners cell(a.space.domain.grid, steps);
  Vector<double> point;
  for (u32 corner = 0; corner < 8; ++corner) {
    Vector<double> place = place_of_vertex(a.space, cell.vertex(corner));
    THALWEG_AXES(axis) {
      const bool is_across = (corner >> axis & 1) && cell.strides[axis] < 0;
      add_periods(a.space.periods, 1 << axis, cell.periods[axis] + is_across, place.parts);
    }
    point = point + place * cell.weight<double>(corner);
  }
  store_point(a.points, index, point);
}

// The copy of a place that lies at most half a step beyond the vertices.
THALWEG_FN Vector<double> wrapped(const GridView& grid, Vector<double> place) {
  THALWEG_AXES(axis) {
    const double size = grid.size[axis];
    if (is_periodic(grid, axis) && (place[axis] < -0.5 || place[axis] > size - 0.5))
      place[axis] -= size * __builtin_floor((place[axis] + 0.5) / size);
  }
  return place;
}

THALWEG_FN void run(const WrapPlaces& a, u64 index) {
  store_point(a.places, index, wrapped(a.grid, point_in(a.places, index)));
}

THALWEG_FN void run(const PickPoints& a, u64 index) {
  store_point(a.picked, index, point_in(a.points, a.indices[index]));
}

}  // namespace thalweg
