// Drawing Gaussian spots, and fitting each to what the others leave of the image.
#pragma once

#include "detection/pixels.h"

namespace thalweg {

// Calls `visit(pixel, u, value)` within `reach` widths of a spot. `u` is the pixel's offset in widths, and `value` the
// spot there if its height were 1.
template <class Visit>
THALWEG_FN void for_pixels_of(const GridView& grid, const Spot& spot, float reach, Visit visit) {
  i32 low[3], high[3];
  Vec<3> per_width;
  THALWEG_EACH(axis, 3) {
    const float radius = reach * spot.widths[axis];
    low[axis] = greater(i32(ceilf(spot.offset[axis] - radius)), -i32(spot.seed[axis]));
    high[axis] = lesser(i32(floorf(spot.offset[axis] + radius)), i32(grid.size[axis] - 1 - spot.seed[axis]));
    per_width[axis] = 1 / spot.widths[axis];
  }
  for (i32 k = low[2]; k <= high[2]; ++k) {
    for (i32 j = low[1]; j <= high[1]; ++j) {
      const i64 row = (i64(spot.seed[2]) + k) * pixel_stride(grid, 2) + (i64(spot.seed[1]) + j) * pixel_stride(grid, 1);
      for (i32 i = low[0]; i <= high[0]; ++i) {
        const Vec<3> u = {{(float(i) - spot.offset[0]) * per_width[0], (float(j) - spot.offset[1]) * per_width[1],
                           (float(k) - spot.offset[2]) * per_width[2]}};
        if (squared(u) <= squared(reach)) visit(u64(row + spot.seed[0] + i), u, decay(squared(u) / 2));
      }
    }
  }
}

// Integer sums do not depend on the order in which threads add to them.
THALWEG_FN void run(const DrawSpots& a, u64 index) {
  const Spot spot = a.spots[index];
  for_pixels_of(a.grid, spot, 4,
                [&](u64 pixel, const Vec<3>&, float value) { atomic_add(a.drawing[pixel], u32(spot.height * value)); });
}

// The normal equations for the changes in a spot. All are in greys: a shift or a growth is in widths, times the height.
struct SpotEquations {
  static constexpr int HEIGHT = 0, LEVEL = 1, SHIFT = 2, GROWTH = 5, COUNT = 8;
  // The lower triangle.
  float matrix[COUNT][COUNT];
  float changes[COUNT];

  THALWEG_FN void add(const float (&slopes)[COUNT], float rest) {
    THALWEG_EACH(i, COUNT) {
      changes[i] += slopes[i] * rest;
      THALWEG_EACH(j, COUNT) if (j <= i) matrix[i][j] += slopes[i] * slopes[j];
    }
  }

  THALWEG_FN void pull(int unknown, float weight, float change) {
    matrix[unknown][unknown] += weight;
    changes[unknown] += weight * change;
  }

  // Elimination needs no pivots, since the matrix is positive definite.
  THALWEG_FN void solve() {
    THALWEG_EACH(k, COUNT) {
      matrix[k][k] = greater(matrix[k][k], 1e-3f);
      THALWEG_EACH(i, COUNT) if (i > k) {
        const float factor = matrix[i][k] / matrix[k][k];
        changes[i] -= factor * changes[k];
        THALWEG_EACH(j, COUNT) if (j > k && j <= i) matrix[i][j] -= factor * matrix[j][k];
      }
    }
    THALWEG_EACH(n, COUNT) {
      const int k = COUNT - 1 - n;
      THALWEG_EACH(i, COUNT) if (i > k) changes[k] -= matrix[i][k] * changes[i];
      changes[k] /= matrix[k][k];
    }
  }
};

// NaN gives `low`.
THALWEG_FN float kept_between(float low, float value, float high) { return lesser(high, greater(low, value)); }

THALWEG_FN void run(const FitSpots& a, u64 index) {
  using E = SpotEquations;
  // Neighbours step at the same time, and whole steps would overshoot together.
  constexpr float STEP = .8f;
  // How far widths are expected to differ from the usual ones, as a share of those.
  constexpr float WIDTH_SPREAD = .1f;

  Spot spot = a.spots[index];
  E equations = {};
  float misfit = 0, slants[3] = {}, slant_weights[3] = {};
  for_pixels_of(a.grid, spot, 3, [&](u64 pixel, const Vec<3>& u, float value) {
    const float rest = a.image[pixel] - float(a.drawing[pixel]);
    if (is_missing(rest)) return;
    float slopes[E::COUNT] = {value, 1};
    THALWEG_EACH(axis, 3)
    slopes[E::SHIFT + axis] = value * u[axis], slopes[E::GROWTH + axis] = value * squared(u[axis]);
    equations.add(slopes, rest);
    misfit += squared(rest / spot.height);
    THALWEG_EACH(axis, 3) {
      const float slope = value * u[(axis + 1) % 3] * u[(axis + 2) % 3];
      slants[axis] += slope * rest, slant_weights[axis] += squared(slope);
    }
  });
  const float pixels = equations.matrix[E::LEVEL][E::LEVEL], variance = misfit / greater(pixels, 1.f);
  spot.energy = equations.matrix[E::HEIGHT][E::HEIGHT];
  spot.misfit = spot.height * sqrtf(variance);
  THALWEG_EACH(axis, 3)
  spot.slants[axis] = kept_between(-.8f, slants[axis] / (slant_weights[axis] + .1f) / spot.height, .8f);
  // The background has been taken away, but not so exactly that the level under a spot is 0.
  equations.pull(E::LEVEL, pixels / 4, 0);
  THALWEG_EACH(axis, 3) {
    equations.pull(E::SHIFT + axis, .01f + variance, 0);
    equations.pull(E::GROWTH + axis, .01f + variance / squared(WIDTH_SPREAD),
                   spot.height * logarithm(a.usual[axis] / spot.widths[axis]));
  }
  equations.solve();

  const float share = STEP / spot.height;
  THALWEG_EACH(axis, 3) {
    if (a.grid.size[axis] == 1) continue;
    const float width = spot.widths[axis];
    spot.offset[axis] += width * kept_between(-.5f, share * equations.changes[E::SHIFT + axis], .5f);
    const float growth = kept_between(.8f, 1 + share * equations.changes[E::GROWTH + axis], 1.25f);
    spot.widths[axis] = kept_between(a.narrowest[axis], width * growth, a.widest[axis]);
  }
  const float gain = kept_between(.5f, 1 + share * equations.changes[E::HEIGHT], 2.f);
  spot.height = kept_between(1.f, spot.height * gain, 8.f * WHITE);
  a.spots[index] = spot;
}

}  // namespace thalweg
