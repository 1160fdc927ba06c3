// Work on each pixel of a grey image, in which NaN marks a pixel that is missing.
#pragma once

#include "domain/field.h"
#include "tracking/numbers.h"

namespace thalweg {

THALWEG_FN bool is_missing(float grey) { return grey != grey; }
THALWEG_FN float missing_grey() { return same_bits<float>(0x7FC00000u); }

struct Pixel {
  i32 at[3];
};

THALWEG_FN Pixel pixel_at(const GridView& grid, u32 index) {
  const u32 row = index / grid.size[0];
  return {{i32(index % grid.size[0]), i32(row % grid.size[1]), i32(row / grid.size[1])}};
}

THALWEG_FN i64 pixel_stride(const GridView& grid, u32 axis) {
  return axis == 0 ? 1 : axis == 1 ? i64(grid.size[0]) : i64(grid.size[0]) * grid.size[1];
}

// Calls `visit` with each pixel that shares a face with this one.
template <class Visit>
THALWEG_FN void for_pixels_beside(const GridView& grid, u32 index, Visit visit) {
  const Pixel pixel = pixel_at(grid, index);
  THALWEG_EACH(axis, 3) {
    for (i32 step = -1; step <= 1; step += 2) {
      if (u32(pixel.at[axis] + step) < grid.size[axis]) visit(u64(index + step * pixel_stride(grid, axis)));
    }
  }
}

// The mean of red, green and blue, or else the first channel. Returns whether the pixel has one.
THALWEG_FN bool read_grey(const PictureView& picture, u64 pixel, double& grey) {
  const u32 colours = picture.channels < 3 ? 1 : 3;
  grey = 0;
  for (u32 channel = 0; channel < colours; ++channel) {
    const double value =
        value_as_double(bits_at(picture.values, pixel * picture.channels + channel), picture.values.format);
    grey += colours == 1 ? value : value / 3;
  }
  return grey - grey == 0 && !(picture.hidden.len && picture.hidden[pixel]);
}

THALWEG_FN void run(const BoundGreys& a, u64 index) {
  double low = 1.7976931348623157e308, high = -low, grey;
  for (u64 pixel = index * PIXEL_RUN; pixel < lesser((index + 1) * PIXEL_RUN, a.pixels); ++pixel) {
    if (read_grey(a.picture, pixel, grey)) low = lesser(low, grey), high = greater(high, grey);
  }
  a.bounds[2 * index] = low;
  a.bounds[2 * index + 1] = high;
}

// Halves, because the whole range may pass the largest double.
THALWEG_FN void run(const MakeGrey& a, u64 pixel) {
  double grey;
  a.greys[pixel] =
      read_grey(a.picture, pixel, grey) ? float((grey / 2 - a.low / 2) / a.half_range * WHITE) : missing_grey();
}

THALWEG_FN void run(const MeasureSpecks& a, u64 index) {
  const u32 pixel = a.pixels[index];
  float low = FAR, high = -FAR;
  for_pixels_beside(a.grid, pixel,
                    [&](u64 other) { low = lesser(low, a.image[other]), high = greater(high, a.image[other]); });
  a.heights[index] = low == high && !is_missing(a.image[pixel]) ? fabsf(a.image[pixel] - low) : 0;
}

THALWEG_FN void run(const MixImages& a, u64 pixel) {
  const float mixed = a.own * a.image[pixel] + a.share * a.other[pixel];
  a.image[pixel] = mixed < a.least ? a.least : mixed;
}

// The second difference along each axis in turn, which is blind to slopes, straight edges and most of a spot. A mean
// of its roots heeds outliers little. An even patch is masked or clipped, and not free of noise.
THALWEG_FN void run(const MeasureRoughness& a, u64 index) {
  const Pixel pixel = pixel_at(a.grid, u32(index));
  i32 reach[3];
  float norm = 1;
  i64 centre = 0;
  THALWEG_EACH(axis, 3) {
    reach[axis] = a.grid.size[axis] >= 3;
    norm *= reach[axis] ? 2.4494897f : 1.f;
    const i32 inside = greater(reach[axis], lesser(pixel.at[axis], i32(a.grid.size[axis]) - 1 - reach[axis]));
    centre += inside * pixel_stride(a.grid, axis);
  }
  float detail = 0;
  bool is_even = true;
  for (i32 k = -reach[2]; k <= reach[2]; ++k) {
    for (i32 j = -reach[1]; j <= reach[1]; ++j) {
      for (i32 i = -reach[0]; i <= reach[0]; ++i) {
        const u64 other = centre + i + j * pixel_stride(a.grid, 1) + k * pixel_stride(a.grid, 2);
        const i32 weight = (i ? -1 : 1 + reach[0]) * (j ? -1 : 1 + reach[1]) * (k ? -1 : 1 + reach[2]);
        detail += float(weight) * (a.image[other] - a.image[centre] - float(a.drawing[other]));
        is_even &= a.image[other] == a.image[centre];
      }
    }
  }
  a.roughness[index] = is_even ? missing_grey() : sqrtf(fabsf(detail) / norm);
}

// The root of the size of a standard normal number is 0.822 on average.
THALWEG_FN float noise_at(const NoiseView& noise, u64 pixel) {
  const float deviation = squared(noise.roughness[pixel] / .8222f);
  return deviation > noise.least ? deviation : noise.least;
}

THALWEG_FN void run(const RemoveSpots& a, u64 index) {
  const auto rest_at = [&](u64 pixel) { return a.image[pixel] - float(a.drawing[pixel]); };
  a.rest[index] = rest_at(index);
  if (!a.is_patched || !is_missing(a.image[index])) return;
  float sum = 0, count = 0;
  for_pixels_beside(a.grid, u32(index), [&](u64 other) {
    if (!is_missing(a.image[other])) sum += rest_at(other), count += 1;
  });
  // On the rim of a hole, a full copy of the one neighbour would double its noise.
  a.rest[index] = sum / greater(count, 3.f);
}

THALWEG_FN void run(const SumCubes& a, u64 index) {
  float sum = 0;
  for (u64 pixel = index * PIXEL_RUN; pixel < lesser((index + 1) * PIXEL_RUN, a.fine.len); ++pixel) {
    const float band = a.fine[pixel] - a.coarse[pixel], excess = fabsf(band) - a.margin * noise_at(a.noise, pixel);
    if (excess > 0) sum += squared(excess) * (band > 0 ? excess : -excess);
  }
  a.sums[index] = sum;
}

THALWEG_FN void run(const ProbePixels& a, u64 index) {
  const u32 pixel = a.pixels[index];
  a.probes[index] = {a.response[pixel], noise_at(a.noise, pixel), float(a.drawing[pixel])};
}

}  // namespace thalweg
