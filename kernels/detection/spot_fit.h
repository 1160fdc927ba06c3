// Fitting each Gaussian spot to what the others leave of the image.
#pragma once

#include "detection/spots.h"

namespace thalweg {

// How far a spot is fitted, in widths, and at least in pixels, so that the smallest has more pixels than unknowns.
constexpr float FITTED_REACH = 3, LEAST_FITTED_RADIUS = 1.7f;

// Sums over a spot's pixels of something times each product of up to `MOST` coordinates.
template <int D, int MOST>
struct PowerSums {
  float sums[MOST + 1][D > 1 ? MOST + 1 : 1][D > 2 ? MOST + 1 : 1];

  // `along` has those of one row, with the powers of x alone.
  THALWEG_FN void add_row(const float (&along)[MOST + 1], const Vec<3>& u) {
    float of_z = 1;
    THALWEG_EACH(c, D > 2 ? MOST + 1 : 1) {
      float across = of_z;
      THALWEG_EACH(b, D > 1 ? MOST + 1 : 1) {
        THALWEG_EACH(a, MOST + 1) if (a + b + c <= MOST) sums[a][b][c] += along[a] * across;
        across *= u[1];
      }
      of_z *= u[2];
    }
  }

  // A product is written in base 8, with a digit for the power of each axis.
  THALWEG_FN float of(int product) const { return sums[product & 7][product >> 3 & 7][product >> 6]; }
};

// The normal equations for the changes in a spot. All are in greys: a shift or a strain is in widths, times the height.
template <int D>
struct SpotEquations {
  static constexpr int HEIGHT = 0, LEVEL = 1, SHIFT = 2, STRAIN = SHIFT + D, COUNT = STRAIN + D * (D + 1) / 2;
  // The lower triangle. A row ends with its right-hand side.
  float rows[COUNT][COUNT + 1];

  THALWEG_FN static constexpr int strain(int i, int j) { return STRAIN + j * (j + 1) / 2 + i; }
  THALWEG_FN float& change(int unknown) { return rows[unknown][COUNT]; }

  // Visits each unknown but the level. Its slope is the spot times a product of coordinates.
  template <class Visit>
  THALWEG_FN static void for_products(Visit visit) {
    visit(HEIGHT, 0);
    THALWEG_EACH(j, D) {
      visit(SHIFT + j, 1 << 3 * j);
      THALWEG_EACH(i, D) if (i <= j) visit(strain(i, j), (1 << 3 * i) + (1 << 3 * j));
    }
  }

  // Returns the sum of the squared residuals, in heights.
  THALWEG_FN float gather(const FitSpots& a, const Spot& spot, float reach) {
    PowerSums<D, 4> of_squares = {};
    PowerSums<D, 2> of_values = {}, of_residuals = {};
    float pixels = 0, residuals = 0, misfit = 0;
    const float per_height = 1 / spot.height;
    for_rows_of<D>(a.grid, spot, reach, [&](const SpotRow& row) {
      float squares[5] = {}, values[3] = {}, products[3] = {};
      for (u32 step = 0; step < row.count; step += SpotRow::LANES) {
        float bell[SpotRow::LANES];
        row.values_from(step, bell);
        for (u32 lane = 0; lane < lesser(u32(SpotRow::LANES), row.count - step); ++lane) {
          const float residual = a.image[row.first + step + lane] - float(i32(a.drawing[row.first + step + lane]));
          if (is_missing(residual)) continue;
          const float x = row.along(step + lane), value = bell[lane], terms[3] = {value, value * x, value * x * x};
          THALWEG_EACH(n, 3) values[n] += terms[n], products[n] += terms[n] * residual, squares[n] += terms[n] * value;
          squares[3] += terms[1] * terms[2], squares[4] += squared(terms[2]);
          pixels += 1, residuals += residual, misfit += squared(residual * per_height);
        }
      }
      of_squares.add_row(squares, row.u), of_values.add_row(values, row.u), of_residuals.add_row(products, row.u);
    });
    rows[LEVEL][LEVEL] = pixels, change(LEVEL) = residuals;
    for_products([&](int unknown, int product) {
      rows[greater(unknown, +LEVEL)][lesser(unknown, +LEVEL)] = of_values.of(product);
      change(unknown) = of_residuals.of(product);
      for_products([&](int other, int factor) {
        if (other <= unknown) rows[unknown][other] = of_squares.of(product + factor);
      });
    });
    return misfit;
  }

  THALWEG_FN void add_prior(int unknown, float weight, float expected) {
    rows[unknown][unknown] += weight;
    change(unknown) += weight * expected;
  }

  // Elimination needs no pivoting, since the matrix is positive definite.
  THALWEG_FN void solve() {
    // Only a spot with next to no pixels comes below this.
    constexpr float LEAST_PIVOT = 1e-3f;
    THALWEG_EACH(k, COUNT) {
      rows[k][k] = greater(rows[k][k], LEAST_PIVOT);
      THALWEG_EACH(i, COUNT) if (i > k) {
        const float factor = rows[i][k] / rows[k][k];
        change(i) -= factor * change(k);
        THALWEG_EACH(j, COUNT) if (j > k && j <= i) rows[i][j] -= factor * rows[j][k];
      }
    }
    THALWEG_EACH(n, COUNT) {
      const int k = COUNT - 1 - n;
      THALWEG_EACH(i, COUNT) if (i > k) change(k) -= rows[i][k] * change(i);
      change(k) /= rows[k][k];
    }
  }
};

template <int D>
THALWEG_FN Mat<D> times_transpose(const Mat<D>& matrix) {
  Mat<D> product;
  THALWEG_EACH(i, D) product.rows[i] = matrix * matrix.rows[i];
  return product;
}

// The covariance of a spot with the `usual` widths, as measured in this spot's widths.
template <int D>
THALWEG_FN Mat<D> usual_covariance(const Spot& spot, const float (&usual)[3]) {
  Mat<D> root = {};
  THALWEG_EACH(n, D) {
    const int i = D - 1 - n;
    root.rows[i][i] = usual[i];
    THALWEG_EACH(j, D) if (j > i) root.rows[i] = root.rows[i] - root.rows[j] * spot.shape[i][j];
    root.rows[i] = root.rows[i] * (1 / spot.shape[i][i]);
  }
  return times_transpose(root);
}

// Deforms a spot by a symmetric matrix, within the limits. Cholesky's method makes its shape triangular again.
template <int D>
THALWEG_FN void deform(Spot& spot, const Mat<D>& deformation, const ShapePrior& prior) {
  Mat<D> root;
  THALWEG_EACH(i, D) {
    root.rows[i] = deformation * step_in<D>(spot.shape[i]);
    root.rows[i] = root.rows[i] * lesser(1.f, prior.widest[i] / sqrtf(squared(root.rows[i])));
  }
  const Mat<D> covariance = times_transpose(root);
  THALWEG_EACH(n, D) {
    const int j = D - 1 - n;
    THALWEG_EACH(m, D) if (m >= n) {
      const int i = D - 1 - m;
      float left = covariance.rows[i][j];
      THALWEG_EACH(k, D) if (k > j) left -= spot.shape[i][k] * spot.shape[j][k];
      spot.shape[i][j] = i == j ? sqrtf(greater(squared(prior.narrowest[i]), left)) : left / spot.shape[j][j];
    }
  }
}

template <int D>
THALWEG_FN void run_in(const FitSpots& a, u64 index) {
  using E = SpotEquations<D>;
  // Neighbours step at the same time, and whole steps would overshoot together.
  constexpr float STEP = .8f;
  // The most that one step changes, within which the equations hold: in widths, and as a factor of the height.
  constexpr float MOST_SHIFT = .5f, MOST_STRAIN = .22f, MOST_GAIN = 2;
  // The background has been taken away, but not so exactly that the level under a spot is 0. That it is 0 counts as
  // much as this share of the pixels.
  constexpr float LEVEL_WEIGHT = .25f;
  // The least weight of a prior, which keeps a spot without noise from running along a direction that no pixel sees.
  constexpr float DAMPING = .01f;
  // A spot has settled once a step would change its pixels by less than this many standard deviations of the noise,
  // or this share of the height. What is left then adds about 1% to the error of its place.
  constexpr float SETTLED_SCORE = .2f, SETTLED_SHARE = 1e-3f;

  // A saturated spot may be higher than the image, and 32 such still add up without overflow.
  constexpr float HIGHEST = 8.f * WHITE;

  Spot spot = a.spots[index];
  if (a.is_first) spot.is_settled = 0;
  if (spot.is_settled) {
    a.stepped[index] = spot;
    return;
  }
  E equations = {};
  float widest = 0;
  THALWEG_EACH(axis, D) widest = greater(widest, spot.shape[axis][axis]);
  const float reach = greater(FITTED_REACH, LEAST_FITTED_RADIUS / widest), per_height = 1 / spot.height;
  const float squares = equations.gather(a, spot, reach);
  const float pixels = equations.rows[E::LEVEL][E::LEVEL], misfit = squares / greater(pixels, 1.f);
  spot.energy = equations.rows[E::HEIGHT][E::HEIGHT];
  spot.misfit = spot.height * sqrtf(misfit);

  const float variance = greater(misfit, squared(spot.noise * per_height));
  const float stiffness = DAMPING + variance / squared(a.prior.spread);
  const Mat<D> usual = usual_covariance<D>(spot, a.prior.usual);
  equations.add_prior(E::LEVEL, LEVEL_WEIGHT * pixels, 0);
  THALWEG_EACH(j, D) {
    equations.add_prior(E::SHIFT + j, DAMPING + variance, 0);
    equations.add_prior(E::strain(j, j), stiffness, spot.height * logarithm(usual.rows[j][j]) / 2);
    THALWEG_EACH(i, D) if (i < j) {
      const float correlation = usual.rows[i][j] / sqrtf(usual.rows[i][i] * usual.rows[j][j]);
      equations.add_prior(E::strain(i, j), stiffness / 2, spot.height * correlation);
    }
  }
  equations.solve();

  Spot next = spot;
  const auto step = [&](int unknown, float most) {
    return kept_between(-most, STEP * per_height * equations.change(unknown), most);
  };
  Vec<D> shift;
  Mat<D> deformation;
  THALWEG_EACH(j, D) {
    shift[j] = step(E::SHIFT + j, MOST_SHIFT);
    deformation.rows[j][j] = 1 + step(E::strain(j, j), MOST_STRAIN);
    THALWEG_EACH(i, D)
    if (i < j) deformation.rows[i][j] = deformation.rows[j][i] = step(E::strain(i, j), 2 * MOST_STRAIN) / 2;
  }
  THALWEG_EACH(axis, D) next.offset[axis] += dot(step_in<D>(spot.shape[axis]), shift);
  deform(next, deformation, a.prior);
  const float gain = greater(1 / MOST_GAIN, 1 + step(E::HEIGHT, MOST_GAIN - 1));
  next.height = kept_between(1.f, spot.height * gain, HIGHEST);

  float moved = squared(next.height * per_height - 1) + squared(shift) / 2;
  THALWEG_EACH(j, D) THALWEG_EACH(i, D) moved += squared((next.shape[i][j] - spot.shape[i][j]) / spot.shape[i][i]) / 2;
  spot.is_settled = moved * spot.energy < squared(SETTLED_SCORE) * variance || moved < squared(SETTLED_SHARE);
  a.stepped[index] = spot.is_settled ? spot : next;
}

THALWEG_FN void run(const FitSpots& a, u64 index) {
  a.grid.size[2] > 1 ? run_in<3>(a, index) : a.grid.size[1] > 1 ? run_in<2>(a, index) : run_in<1>(a, index);
}

}  // namespace thalweg
