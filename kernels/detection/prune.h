// Judging each spot beside the higher ones that stay; see src/detection/prune.rs.
#pragma once

#include "detection/neighbours.h"

namespace thalweg {

// A spot has faded if it is lower than this share of its peak's persistence.
constexpr float FADED_SHARE = .2f;
// A spot has left its peak if it lies further off than so many pixels and widths together.
constexpr float FARTHEST_PIXELS = 1, FARTHEST_WIDTHS = 2;
// A spot this near to a limit of its widths has been stopped by it.
constexpr float AT_LIMIT = .99f;
// The least height, in the standard deviations that noise gives it.
constexpr float LEAST_SIGNIFICANCE = 4;

// e^-x up to 8, to the last bit of a float. The error of `decay` would be large beside the difference below.
THALWEG_FN float exact_decay(float x) {
  constexpr int HALVINGS = 6, TERMS = 8;
  const double small = -double(x) / (1 << HALVINGS);
  double power = 1;
  THALWEG_EACH(n, TERMS) power = 1 + power * small * (1. / (TERMS - n));
  THALWEG_EACH(n, HALVINGS) power *= power;
  return float(power);
}

// The share of a spot's energy that another, so many widths away, could not take over by rising, shifting and widening.
THALWEG_FN float own_share(float distance) {
  const float x = distance * distance / 2;
  return 1 - (1 + x + x * x / 2) * exact_decay(x);
}

// Whether it has faded, left its peak, spread into the background, or shrunk to a speck.
THALWEG_FN bool has_strayed(const SpotCells& cells, const PruningLimits& limits, const Spot& spot) {
  bool has_left = false, has_spread = true, has_shrunk = true;
  THALWEG_EACH(axis, 3) if (u32(axis) < cells.dimension) {
    const float usual = cells.usual[axis], width = sqrtf(squared(step_in<3>(spot.shape[axis])));
    has_left |= fabsf(spot.offset[axis]) > FARTHEST_PIXELS + FARTHEST_WIDTHS * usual;
    has_spread &= width >= AT_LIMIT * limits.width_range * usual;
    has_shrunk &= AT_LIMIT * width * limits.width_range <= usual;
  }
  return spot.height < FADED_SHARE * spot.persistence || has_left || has_spread || (has_shrunk && !limits.may_shrink);
}

// A verdict never changes, so it does not matter in which round a thread sees it.
THALWEG_FN void run(const JudgeSpots& a, u64 index) {
  if (peek(a.verdicts[index]) != SPOT_WAITS) return;
  const Spot spot = a.list.spots[index];
  float nearest = FAR, own = 1;
  bool waits = false;
  for_near(a.list, spot, [&](u32 other, float distance) {
    const u8 verdict = other < index ? peek(a.verdicts[other]) : SPOT_GOES;
    waits |= verdict == SPOT_WAITS;
    if (verdict == SPOT_STAYS) nearest = lesser(nearest, distance), own *= own_share(distance);
  });
  if (waits) {
    if (a.unfinished.len) poke(a.unfinished[0], 1u);
    return;
  }
  const double of_height = a.limits.most_share * spot.height, of_noise = a.limits.most_noise * spot.noise;
  const bool fits_badly = spot.misfit > float(sqrt(of_height * of_height + of_noise * of_noise));
  const bool is_faint = spot.height * sqrtf(spot.energy) / spot.noise * sqrtf(own) < LEAST_SIGNIFICANCE;
  const bool goes = nearest < a.limits.closest || has_strayed(a.list.cells, a.limits, spot) ||
                    (a.limits.needs_support && (is_faint || fits_badly));
  poke(a.verdicts[index], !goes ? SPOT_STAYS : fits_badly ? SPOT_MISFITS : SPOT_GOES);
}

}  // namespace thalweg
