// The edge by which each vertex follows the flow; see src/morse/steering/mod.rs.
#pragma once

#include "domain/block.h"
#include "domain/metric.h"

namespace thalweg {

// Where a vertex has no neighbour, it meets a wall of this height.
constexpr double WALL = __builtin_huge_val();

// What a vertex sees along one axis, backwards and forwards.
struct Sides {
  double drops[2];
  // The length of the step at the vertex, over that of each edge.
  double shortness[2] = {1, 1};
};

// To ten bits, so that steps which differ only by rounding count as equal.
THALWEG_FN double coarse(double number) {
  constexpr u64 UNIT = u64(1) << 42;
  return same_bits<double>((same_bits<u64>(number) + UNIT / 2) & (0 - UNIT));
}

// Turns slopes into a multiple of the steps that the flow takes along each axis.
THALWEG_FN Symmetric<double> steps_per_slope(const Frame<double>& frame, u32 axes) {
  constexpr double LEAST_SQUARED_COSINE = 1e-6;
  Symmetric<double> metric = frame.metric().within(axes);
  THALWEG_AXES(n) metric.along[n] = coarse(metric.along[n]);
  THALWEG_AXES(n) {
    const double squares = metric.along[(n + 1) % 3] * metric.along[(n + 2) % 3], product = metric.across[n];
    metric.across[n] = product * product > LEAST_SQUARED_COSINE * squares ? coarse(product) : 0;
  }
  return metric.adjugate();
}

// In half steps from the middle of the whole grid.
THALWEG_FN double from_middle(const Centring& centring, u32 axis, u32 coordinate) {
  const u32 shift = coordinate < centring.splits[axis] ? centring.before[axis] : centring.after[axis];
  return greater(i32(2 * coordinate + shift), -INT32_MAX);
}

// How a vertex lies along one axis, seen towards its lower neighbour.
struct Incline {
  // 1 if that is further along the axis, -1 if not, and 0 if there is none.
  double sign;
  // To that neighbour, or 0; and from the other one. Both are for the step at the vertex.
  double drop, behind;
  double shortness;

  THALWEG_FN explicit Incline(const Sides& sides) {
    const double back = sides.drops[0] * sides.shortness[0], forth = sides.drops[1] * sides.shortness[1];
    sign = forth > back ? 1.0 : back > -WALL ? -1.0 : 0.0;
    drop = greater(0.0, greater(back, forth));
    behind = lesser(back, forth) == -WALL ? drop : greater(0.0, -lesser(back, forth));
    shortness = forth > back ? sides.shortness[1] : sides.shortness[0];
  }
};

// The speed of the flow along each axis, towards its lower neighbour.
//
// Steering by noise would make the paths between saddles fan out. So a slope is the lesser of the differences on its
// two sides. And beside the fastest axis, another counts only if its slope is more than those of the fastest differ by.
THALWEG_FN Vector<double> weights_of(const Incline (&along)[3], const Symmetric<double>& steps) {
  Vector<double> speeds, slopes, weights;
  THALWEG_AXES(n) speeds[n] = along[n].drop * steps.along[n];
  const double fastest = greater(speeds[0], greater(speeds[1], speeds[2]));
  double noise = 0;
  THALWEG_AXES(n) noise = greater(noise, speeds[n] == fastest ? magnitude(along[n].drop - along[n].behind) : 0.0);
  THALWEG_AXES(n) {
    const double agreed = lesser(along[n].drop, along[n].behind);
    slopes[n] = along[n].sign * (agreed > noise ? agreed : speeds[n] == fastest ? along[n].drop : 0.0);
  }
  const Vector<double> flow = steps * slopes;
  THALWEG_AXES(n) weights[n] = along[n].drop > 0 ? greater(0.0, flow[n] * along[n].sign) * along[n].shortness : 0.0;
  return weights;
}

// `places` are as `from_middle` gives them. There are no branches, so that a CPU can take several vertices at once.
THALWEG_FN u32 steered_direction(const Sides (&sides)[3], const double (&places)[3], const Symmetric<double>& steps) {
  // Half of the golden ratio's fraction, and an arbitrary start, as fractions of 2^32.
  constexpr u32 HALF_TURN = 0x4F1BBCDD, PHASE = 0x5EB851EC;
  const Incline along[3] = {Incline(sides[0]), Incline(sides[1]), Incline(sides[2])};
  const Vector<double> weights = weights_of(along, steps), drops = {{along[0].drop, along[1].drop, along[2].drop}};
  Vector<double> before;
  u32 progress = 0;
  THALWEG_AXES(n) progress += u32(i32(along[n].sign * places[n]));
  // The axes take their turns by falling drop.
  double total = 0;
  THALWEG_AXES(n) {
    const u32 p = (n + 1) % 3, q = (n + 2) % 3;
    const auto ahead = [&](u32 other) {
      return (other < n ? drops[other] >= drops[n] : drops[other] > drops[n]) ? weights[other] : 0.0;
    };
    before[n] = ahead(p) + ahead(q);
    total = greater(total, before[n] + weights[n]);
  }
  // Beside an infinite value there are no shares, and no axis is drawn.
  const double lot = total < WALL ? double(i32((progress * HALF_TURN + PHASE) >> 8)) * (1.0 / (1 << 24)) * total : -1.0;
  double reached = -1, direction = UNSTEERED;
  THALWEG_AXES(n) {
    const double start = weights[n] > 0 ? before[n] : WALL, passed = start <= lot ? start : -1.0;
    direction = passed > reached ? 2 * n + 0.5 + along[n].sign / 2 : direction;
    reached = greater(reached, passed);
  }
  return i32(direction);
}

THALWEG_FN void run(const WeighAxes& a, u64) {
  const Symmetric<double> steps = steps_per_slope(frame_of_image(a.space), a.space.domain.grid.top_axes);
  store_point(a.steps, 0, steps.along), store_point(a.steps, 1, steps.across);
}

// Sees neither seams nor holes. A thread goes through several slices, so that it finds its place only once.
THALWEG_FN void run(const Steer& a, u64 index) {
  const SteeringView& view = a.steering;
  const GridView& grid = view.space.domain.grid;
  const u32 in_slice = (grid.size[0] + BATCH - 1) / BATCH * grid.size[1],
            first_slice = a.first_slice + u32(index) / in_slice * STEERED_SLICES;
  const Batch batch(grid, u32(index) % in_slice);
  const Star& star = batch.star;
  const Symmetric<double> steps = {point_in(a.steps, 0), point_in(a.steps, 1)};
  const double y = from_middle(view.centring, 1, star.centre.at[1]);
  with_width(view.field.format, [&](auto narrow) {
    const auto read = [&](double (&row)[BATCH + 2], bool exists, u64 first) {
      if (!exists) THALWEG_LANES(lane) row[lane + 1] = WALL;
      if (exists)
        batch.read_row(row, first, grid.size[0] - 1,
                       [&](u64 vertex) { return view.sign * level_at<decltype(narrow)>(view.field, vertex); });
    };
    u64 first = star.vertex + u64(first_slice) * grid.strides[2];
    // The batch's own row, and those before and after it along y and along z.
    double own[BATCH + 2], rows[4][BATCH + 2];
    read(rows[2], first_slice > 0, first - grid.strides[2]);
    const u32 end = lesser(first_slice + STEERED_SLICES, grid.size[2]);
    THALWEG_ROLLED
    for (u32 slice = first_slice; slice < end; ++slice, first += grid.strides[2]) {
      read(own, true, first), read(rows[3], slice + 1 < grid.size[2], first + grid.strides[2]);
      read(rows[0], star.back[1], first - star.back[1]), read(rows[1], star.forth[1], first + star.forth[1]);
      if (!star.back[0]) own[0] = WALL;
      if (star.centre.at[0] + batch.size == grid.size[0]) own[BATCH == 1 ? 2 : batch.size + 1] = WALL;
      const double z = from_middle(view.centring, 2, slice);
      if constexpr (BATCH > 1) {
        i64 falls = 0;
        THALWEG_LANES(lane) {
          const auto is_lower = [&](double other) { return i64(!(own[lane + 1] - other <= 0)); };
          falls |= is_lower(own[lane]) | is_lower(own[lane + 2]) | is_lower(rows[0][lane + 1]) |
                   is_lower(rows[1][lane + 1]) | is_lower(rows[2][lane + 1]) | is_lower(rows[3][lane + 1]);
        }
        // As on level ground.
        if (!falls) {
          THALWEG_LANES(lane) rows[2][lane + 1] = own[lane + 1];
          for (u32 lane = 0; lane < batch.size; ++lane) a.directions[first + lane] = UNSTEERED;
          continue;
        }
      }
      u32 directions[BATCH];
      THALWEG_LANES(lane) {
        const double level = own[lane + 1], x = from_middle(view.centring, 0, star.centre.at[0] + lane);
        const Sides sides[3] = {{{level - own[lane], level - own[lane + 2]}},
                                {{level - rows[0][lane + 1], level - rows[1][lane + 1]}},
                                {{level - rows[2][lane + 1], level - rows[3][lane + 1]}}};
        directions[lane] = steered_direction(sides, {x, y, z}, steps);
        rows[2][lane + 1] = level;
      }
      THALWEG_LANES(lane) if (lane < batch.size) a.directions[first + lane] = u8(directions[lane]);
    }
  });
}

THALWEG_FN void run(const MendSteering& a, u64 vertex) {
  const SteeringView& view = a.steering;
  const SpaceView& space = view.space;
  const Coordinates place = coordinates_of(space.domain.grid, vertex);
  bool is_regular = !a.does_all;
  THALWEG_UNROLL
  for (u32 direction = 0; direction < 6; ++direction) {
    const u32 axis = direction / 2;
    const u64 other = step_along(space.domain.grid, vertex, place.at[axis], axis, direction % 2 ? 1 : -1);
    is_regular &= other == NO_VERTEX || ((other > vertex) == direction % 2 && !is_hole(space.domain.holes, other));
  }
  if (is_regular) return;
  const auto drop_to = [&](u64 other) {
    if (other == NO_VERTEX) return -WALL;
    return view.sign * with_width(view.field.format, [&](auto narrow) {
             return rise_between<decltype(narrow)>(view.field, other, vertex);
           });
  };
  Frame<double> frame = frame_of_image(space);
  Sides sides[3];
  double places[3];
  u32 axes = 0;
  THALWEG_AXES(axis) {
    const u64 back = vertex_along(space.domain, vertex, place.at[axis], axis, -1);
    const u64 forth = vertex_along(space.domain, vertex, place.at[axis], axis, 1);
    Sides& side = sides[axis];
    side.drops[0] = drop_to(back), side.drops[1] = drop_to(forth);
    places[axis] = from_middle(view.centring, axis, place.at[axis]);
    axes |= u32(back != NO_VERTEX || forth != NO_VERTEX) << axis;
    if (!is_bent(space)) continue;
    frame.steps[axis] = step_at(space, back, vertex, forth, axis);
    const double length = length_of(frame.steps[axis]);
    if (back != NO_VERTEX) side.shortness[0] = coarse(length / length_of(edge_between(space, back, vertex, axis)));
    if (forth != NO_VERTEX) side.shortness[1] = coarse(length / length_of(edge_between(space, vertex, forth, axis)));
  }
  a.directions[vertex] = u8(steered_direction(sides, places, steps_per_slope(frame, axes)));
}

}  // namespace thalweg
