// The gradient in space at each vertex where the field is smooth; see src/morse/refine/mod.rs.
//
// A slope is three biased parts of 16 bits, and above them the biased exponent of the largest as a double.
#pragma once

#include "domain/metric.h"

namespace thalweg {

// In place of a slope, where the values say nothing of the field between them.
constexpr u64 ROUGH = 0;
constexpr i32 SLOPE_BITS = 14, PART_BIAS = 1 << 15, EXPONENT_BIAS = 1023;

THALWEG_FN double power_of_two(i32 exponent) { return same_bits<double>(u64(EXPONENT_BIAS + exponent) << 52); }
THALWEG_FN u64 slope_at(const In<u8>& slopes, u64 vertex) { return load_as<u64>(slopes[8 * vertex]); }
THALWEG_FN i32 exponent_of(u64 slope) { return i32(slope >> 48); }

THALWEG_FN Vector<float> parts_of(u64 slope) {
  // These bits are 2^23 plus the part. On a GPU that is quicker than a conversion.
  Vector<float> parts;
  THALWEG_AXES(axis)
  parts[axis] = same_bits<float>(0x4B000000u | u16(slope >> 16 * axis)) - float((1 << 23) + PART_BIAS);
  return parts;
}

THALWEG_FN u64 slope_of(const Vector<double>& gradient) {
  const double sum = gradient[0] + gradient[1] + gradient[2];
  if (sum - sum != 0) return ROUGH;
  const i32 exponent = greater(i32(same_bits<u64>(gradient.largest()) >> 52 & 0x7FF), 2 * SLOPE_BITS);
  const Vector<double> parts = gradient * power_of_two(SLOPE_BITS + EXPONENT_BIAS - exponent);
  u64 slope = u64(exponent) << 48;
  THALWEG_AXES(axis) slope |= u64(i32(parts[axis]) + PART_BIAS) << 16 * axis;
  return slope;
}

// The differences between five vertices in a row, which lack those beyond a hole or the boundary.
struct Differences {
  double rises[4] = {};
  bool has[4] = {};
  // How much the third counts in the derivative, beside the second.
  double share = 0.5;
  // How far the second edge lies between its neighbours, and the third.
  double middles[2] = {0.5, 0.5};

  // At the middle vertex. Where a parabola through the first three values is nearly flat or turns back, as in the tail
  // of an exponential, it is not believed.
  THALWEG_FN double derivative() const {
    constexpr double LEAST_SHARE_OF_CHORD = 0.25;
    if (has[1] && has[2]) return rises[1] * (1 - share) + rises[2] * share;
    const double near = has[1] ? rises[1] : rises[2], far = has[0] ? rises[0] : has[3] ? rises[3] : near;
    const double parabola = 1.5 * near - 0.5 * far, least = LEAST_SHARE_OF_CHORD * near;
    return near > 0 ? greater(parabola, least) : near < 0 ? lesser(parabola, least) : 0;
  }

  // The largest first difference, less the mean third. It is positive for a parabola and for any exponential, and in
  // most noise it is not.
  THALWEG_FN double smoothness() const {
    double thirds = 0, count = 0, first = 0;
    THALWEG_UNROLL
    for (u32 n = 0; n < 2; ++n) {
      const double expected = rises[n] * (1 - middles[n]) + rises[n + 2] * middles[n];
      if (has[n] && has[n + 2]) thirds += 2 * magnitude(expected - rises[n + 1]), count += 1;
      first = greater(first, greater(magnitude(rises[n]), magnitude(rises[n + 2])));
    }
    return count == 0 ? 0 : first - (count == 2 ? 0.5 * thirds : thirds);
  }
};

// On a bent grid, differences are for the step at the vertex, which goes into `frame`.
template <class Narrow>
THALWEG_FN Differences differences_along(const MeasureSlopes& a, u64 vertex, u32 coordinate, u32 axis,
                                         Frame<double>& frame) {
  const SpaceView& space = a.space;
  u64 row[5];
  THALWEG_UNROLL
  for (i32 n = 0; n < 5; ++n) row[n] = n == 2 ? vertex : vertex_along(space.domain, vertex, coordinate, axis, n - 2);
  Differences result;
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    result.has[n] = row[n] != NO_VERTEX && row[n + 1] != NO_VERTEX;
    result.rises[n] = result.has[n] ? rise_between<Narrow>(a.field, row[n], row[n + 1]) : 0;
  }
  if (!is_bent(space)) return result;
  frame.steps[axis] = step_at(space, row[1], vertex, row[3], axis);
  double lengths[4];
  THALWEG_UNROLL
  for (u32 n = 0; n < 4; ++n) {
    lengths[n] = result.has[n] ? length_of(edge_between(space, row[n], row[n + 1], axis)) : 1;
    result.rises[n] *= length_of(frame.steps[axis]) / lengths[n];
  }
  result.share = lengths[1] / (lengths[1] + lengths[2]);
  THALWEG_UNROLL
  for (u32 n = 0; n < 2; ++n)
    result.middles[n] = (lengths[n] + lengths[n + 1]) / (lengths[n] + 2 * lengths[n + 1] + lengths[n + 2]);
  return result;
}

THALWEG_FN void run(const MeasureSlopes& a, u64 batch) {
  const DomainView& domain = a.space.domain;
  const Dual of_image(frame_of_image(a.space), domain.grid.top_axes);
  Coordinates place = coordinates_of(domain.grid, batch * BATCH);
  for (u64 vertex = batch * BATCH; vertex < lesser((batch + 1) * BATCH, a.slopes.len / 8); ++vertex) {
    Frame<double> frame;
    Vector<double> derivatives;
    double smoothness = 0;
    u32 axes = 0;
    with_width(a.field.format, [&](auto narrow) {
      THALWEG_AXES(axis) {
        const Differences differences = differences_along<decltype(narrow)>(a, vertex, place.at[axis], axis, frame);
        derivatives[axis] = differences.derivative();
        smoothness += differences.smoothness();
        axes |= u32(differences.has[1] || differences.has[2]) << axis;
      }
    });
    u64 slope = ROUGH;
    if (smoothness > 0 && axes == domain.grid.top_axes && !is_hole(domain.holes, vertex))
      slope = slope_of(is_bent(a.space) ? Dual(frame, axes) * derivatives : of_image * derivatives);
    reinterpret_cast<u64&>(a.slopes[8 * vertex]) = slope;
    move_to_next_vertex(domain.grid, place);
  }
}

}  // namespace thalweg
