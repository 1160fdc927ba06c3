// The steps in space along the axes of a grid, and the metric that they make.
#pragma once

#include "domain/placement.h"

namespace thalweg {

constexpr u64 NO_VERTEX = ~u64(0);

// The vertex some steps away from one with this coordinate, unless that is off the grid. They may wrap only once.
THALWEG_FN u64 step_along(const GridView& grid, u64 vertex, u32 coordinate, u32 axis, i32 steps) {
  const i64 size = grid.size[axis], to = i64(coordinate) + steps;
  const i64 wrapped = to < 0 ? to + size : to >= size ? to - size : to;
  if (wrapped != to && !is_periodic(grid, axis)) return NO_VERTEX;
  return vertex + (wrapped - coordinate) * grid.strides[axis];
}

// The same, unless that is a hole.
THALWEG_FN u64 vertex_along(const DomainView& domain, u64 vertex, u32 coordinate, u32 axis, i32 steps) {
  const u64 other = step_along(domain.grid, vertex, coordinate, axis, steps);
  return other != NO_VERTEX && is_hole(domain.holes, other) ? NO_VERTEX : other;
}

// From a vertex of a bent grid to the next along an axis.
THALWEG_FN Vector<double> edge_between(const SpaceView& space, u64 from, u64 to, u32 axis) {
  Vector<double> edge = place_of_vertex(space, to) - place_of_vertex(space, from);
  if (to < from) add_periods(space.periods, 1 << axis, 1, edge.parts);
  return edge;
}

// A step along each axis. That of a flat one is 0.
template <class Real>
struct Frame {
  Vector<Real> steps[3];

  THALWEG_FN Real largest() const {
    return greater(steps[0].largest(), greater(steps[1].largest(), steps[2].largest()));
  }
  THALWEG_FN Frame operator*(Real factor) const { return {{steps[0] * factor, steps[1] * factor, steps[2] * factor}}; }

  // The longest step has the length 1.
  THALWEG_FN Symmetric<Real> metric() const {
    Symmetric<Real> products;
    THALWEG_AXES(n) {
      products.along[n] = dot(steps[n], steps[n]);
      products.across[n] = dot(steps[(n + 1) % 3], steps[(n + 2) % 3]);
    }
    const Real scale = 1 / products.along.largest();
    return {products.along * scale, products.across * scale};
  }
};

THALWEG_FN Frame<double> frame_of_image(const SpaceView& space) {
  Frame<double> frame;
  THALWEG_AXES(axis) {
    THALWEG_AXES(row)
    frame.steps[axis][row] = space.domain.grid.top_axes >> axis & 1 ? space.placement.matrix[3 * row + axis] : 0;
  }
  return frame;
}

// At a vertex of a bent grid: the mean of its edges along an axis, of which it may lack some.
THALWEG_FN Vector<double> step_at(const SpaceView& space, u64 back, u64 vertex, u64 forth, u32 axis) {
  Vector<double> sum;
  if (back != NO_VERTEX) sum = edge_between(space, back, vertex, axis);
  if (forth != NO_VERTEX) sum = sum + edge_between(space, vertex, forth, axis);
  return sum * (back != NO_VERTEX && forth != NO_VERTEX ? 0.5 : 1.0);
}

// Turns the derivatives along some axes into the gradient in space.
struct Dual {
  Vector<double> rows[3];

  THALWEG_FN Dual(const Frame<double>& frame, u32 axes) {
    const Symmetric<double> metric = frame.metric().within(axes), inverse = metric.adjugate();
    double longest = 0;
    THALWEG_AXES(axis) longest = greater(longest, dot(frame.steps[axis], frame.steps[axis]));
    const double scale = 1 / (metric.determinant() * longest);
    THALWEG_AXES(row) {
      rows[row] = inverse * Vector<double>{{frame.steps[0][row], frame.steps[1][row], frame.steps[2][row]}} * scale;
    }
  }

  THALWEG_FN Vector<double> operator*(const Vector<double>& v) const {
    return {{dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}};
  }
};

}  // namespace thalweg
