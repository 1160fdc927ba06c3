// Measuring the noise of an image, block by block.
#pragma once

#include "detection/pixels.h"
#include "device/index_set.h"

namespace thalweg {

THALWEG_FN float noise_at(const NoiseView& noise, const Pixel& pixel) {
  // The mean root of the size of a standard normal number.
  constexpr float MEAN_ROOT = .8222f;
  u32 block = 0;
  THALWEG_EACH(axis, 3) block += (u32(pixel.at[axis]) >> noise.block_bits) * noise.blocks.strides[axis];
  const float deviation = squared(noise.roughness[block] * (1 / MEAN_ROOT));
  return deviation > noise.least ? deviation : noise.least;
}

// A word of the set of pixels for which `is_member(index)` holds. `is_likely(own, left, right, below, above)`
// must hold for each of those. A CPU asks that of all 64 at once, and so rules out nearly all.
template <class Likely, class Predicate>
THALWEG_FN u64 pixels_where(const GridView& grid, const In<float>& image, u64 word, Likely is_likely,
                            Predicate is_member) {
  const u64 width = grid.size[0], first = 64 * word;
  u64 likely = ~u64(0), found = 0;
  if (BATCH > 1 && grid.size[2] == 1 && first >= width && first + 64 + width <= image.len) {
    const float *own = &image[first], *below = &image[first - width], *above = &image[first + width];
    u8 flags[64];
    THALWEG_ROLLED
    for (int n = 0; n < 64; ++n) flags[n] = is_likely(own[n], own[n - 1], own[n + 1], below[n], above[n]);
    likely = 0;
    // The product gathers the lowest bits of eight bytes.
    THALWEG_EACH(n, 8) likely |= load_as<u64>(flags[8 * n]) * 0x0102040810204080 >> 56 << 8 * n;
    // The ends of a row were compared with other rows.
    for (u64 end = width - 1 - (first - 1) % width; end <= 64; end += width)
      likely |= (end < 64 ? u64(1) << end : 0) | (end > 0 ? u64(1) << (end - 1) : 0);
  }
  for (; likely; likely &= likely - 1) {
    const u64 index = first + lowest_bit(likely);
    if (index < image.len && is_member(index)) found |= likely & (0 - likely);
  }
  return found;
}

// The second difference along each axis in turn (Immerkaer's mask), which is blind to slopes, straight edges and most
// of a spot. An even patch is masked or clipped, and not free of noise, so it gives NaN.
THALWEG_FN float finest_detail(const MeasureRoughness& a, const Pixel& pixel) {
  // The length of the mask 1, -2, 1.
  constexpr float MASK_NORM = 2.4494897f;
  i32 reach[3];
  float norm = 1;
  i64 centre = 0;
  THALWEG_EACH(axis, 3) {
    reach[axis] = a.grid.size[axis] >= 3;
    norm *= reach[axis] ? MASK_NORM : 1.f;
    const i32 inside = greater(reach[axis], lesser(pixel.at[axis], i32(a.grid.size[axis]) - 1 - reach[axis]));
    centre += inside * pixel_stride(a.grid, axis);
  }
  const auto weight = [&](i32 axis, i32 step) { return step ? -reach[axis] : 1 + reach[axis]; };
  float detail = 0;
  bool is_even = true;
  for (i32 k = -reach[2]; k <= reach[2]; ++k) {
    THALWEG_EACH(n, 9) {
      const i32 i = n % 3 - 1, j = n / 3 - 1;
      const u64 other = centre + i * reach[0] + j * reach[1] * pixel_stride(a.grid, 1) + k * pixel_stride(a.grid, 2);
      const float rise = a.image[other] - a.image[centre];
      detail += float(weight(0, i) * weight(1, j) * weight(2, k)) * (rise - float(a.drawing[other]));
      is_even &= rise == 0;
    }
  }
  return is_even ? missing_grey() : fabsf(detail) / norm;
}

// The same for a row of pixels inside a picture, which a CPU takes at once.
template <int COUNT>
THALWEG_FN void finest_details(const MeasureRoughness& a, u64 first, float (&details)[COUNT]) {
  float sums[COUNT] = {}, rises[COUNT] = {};
  const float* centres = &a.image[first];
  THALWEG_EACH(n, 9) {
    const u64 other = first + (n % 3 - 1) + (n / 3 - 1) * pixel_stride(a.grid, 1);
    const float *greys = &a.image[other], weight = n == 4 ? 4.f : n % 2 ? -2.f : 1.f;
    const u32* drawn = &a.drawing[other];
    THALWEG_ROLLED
    for (int x = 0; x < COUNT; ++x) {
      const float rise = greys[x] - centres[x];
      sums[x] += weight * (rise - float(i32(drawn[x]))), rises[x] += fabsf(rise);
    }
  }
  THALWEG_ROLLED
  for (int x = 0; x < COUNT; ++x) details[x] = rises[x] == 0 ? missing_grey() : fabsf(sums[x]) * (1.f / 6);
}

// A mean of roots heeds outliers little.
THALWEG_FN void run(const MeasureRoughness& a, u64 index) {
  const i32 side = 1 << a.block_bits;
  const Pixel first = scaled_pixel(pixel_at(a.blocks, u32(index)), side);
  i32 end[3];
  THALWEG_EACH(axis, 3) end[axis] = first.at[axis] + lesser(side, i32(a.grid.size[axis]) - first.at[axis]);
  float sum = 0, count = 0;
  constexpr int ROW = 8;
  const bool has_whole_rows = a.grid.size[2] == 1 && side == ROW && first.at[0] > 0 && u32(end[0]) < a.grid.size[0];
  for (i32 z = first.at[2]; z < end[2]; ++z) {
    for (i32 y = first.at[1]; y < end[1]; ++y) {
      if (has_whole_rows && y > 0 && u32(y) + 1 < a.grid.size[1]) {
        float details[ROW];
        finest_details(a, first.at[0] + y * pixel_stride(a.grid, 1), details);
        THALWEG_ROLLED
        for (int x = 0; x < ROW; ++x) details[x] = sqrtf(details[x]);
        THALWEG_EACH(x, ROW) if (!is_missing(details[x])) sum += details[x], count += 1;
        continue;
      }
      for (i32 x = first.at[0]; x < end[0]; ++x) {
        const float detail = finest_detail(a, {{x, y, z}});
        if (!is_missing(detail)) sum += sqrtf(detail), count += 1;
      }
    }
  }
  a.roughness[index] = count > 0 ? sum / count : missing_grey();
}

THALWEG_FN void run(const SampleGreys& a, u64 index) {
  const Pixel pixel = pixel_at(a.grid, a.pixels[index]);
  GreySample sample = {a.image[a.pixels[index]], FAR, -FAR};
  THALWEG_EACH(axis, 3) {
    for (i32 step = -a.distance; step <= a.distance; step += 2 * a.distance) {
      const float grey =
          grey_beside(a.grid, a.image, pixel, axis == 0 ? step : 0, axis == 1 ? step : 0, axis == 2 ? step : 0);
      sample.lowest = lesser(sample.lowest, grey), sample.highest = greater(sample.highest, grey);
    }
  }
  a.samples[index] = sample;
}

THALWEG_FN void run(const ProbePixels& a, u64 index) {
  const u32 pixel = a.pixels[index];
  a.probes[index] = {pixel, 0, a.response[pixel], noise_at(a.noise, pixel_at(a.grid, pixel)), float(a.drawing[pixel])};
}

}  // namespace thalweg
