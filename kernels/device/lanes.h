// Two inner loops that a CPU compiler vectorises only when it is told how. A GPU runs the plain loop.
#pragma once

#include "device/portable.h"

namespace thalweg {

#ifndef __CUDACC__
#ifdef __AVX2__
constexpr int LANES = 8;
#else
constexpr int LANES = 4;
#endif
using IntegerLanes = i32 __attribute__((vector_size(4 * LANES)));
using FloatLanes = float __attribute__((vector_size(4 * LANES)));
#else
constexpr int LANES = 1;
using IntegerLanes = i32;
using FloatLanes = float;
#endif

// For each of eight `probes`, how many of the keys are smaller.
THALWEG_FN void count_smaller(const i32* keys, u32 count, const i32* probes, u32 (&counts)[8]) {
  IntegerLanes wanted[8 / LANES], sums[8 / LANES] = {};
  memcpy(wanted, probes, sizeof(wanted));
  for (u32 n = 0; n < count; ++n) {
    const i32 key = keys[n];
    THALWEG_UNROLL for (int part = 0; part < 8 / LANES; ++part) sums[part] += key < wanted[part] ? 1 : 0;
  }
  memcpy(counts, sums, sizeof(sums));
}

// For each of the first `SOUGHT` points, the least squared distance to any of the others. Rows are axes.
template <int D, int SOUGHT, int COUNT>
THALWEG_FN void least_distances(const float (&sought)[D][COUNT], const float (&others)[D][COUNT],
                                float (&least)[SOUGHT]) {
  constexpr int PARTS = (SOUGHT + LANES - 1) / LANES;
  static_assert(PARTS * LANES <= COUNT);
  FloatLanes along[D][PARTS], best[PARTS] = {};
  THALWEG_UNROLL for (int axis = 0; axis < D; ++axis) memcpy(along[axis], sought[axis], sizeof(along[axis]));
  THALWEG_UNROLL for (int n = 0; n < COUNT; ++n) {
    THALWEG_UNROLL for (int part = 0; part < PARTS; ++part) {
      FloatLanes distance = {};
      THALWEG_UNROLL for (int axis = 0; axis < D; ++axis) {
        const FloatLanes gap = along[axis][part] - others[axis][n];
        distance = axis ? distance + gap * gap : gap * gap;
      }
      best[part] = n == 0 ? distance : distance < best[part] ? distance : best[part];
    }
  }
  memcpy(least, best, sizeof(least));
}

}  // namespace thalweg
