// The local extrema of a band of scales, and what lies round them.
#pragma once

#include "detection/noise.h"
#include "device/index_set.h"

namespace thalweg {

// Of two equal neighbours the earlier one counts.
THALWEG_FN bool is_extremum(const MarkExtrema& a, u64 index, const Pixel& pixel) {
  const float response = a.band[index], sign = response < 0 ? -1.f : 1.f, size = sign * response;
  if (!(size > a.margin * noise_at(a.noise, scaled_pixel(pixel, a.stride)))) return false;
  const i32 depth = a.grid.size[2] > 1;
  for (i32 k = -depth; k <= depth; ++k) {
    THALWEG_EACH(n, 9) {
      const float other = sign * grey_beside(a.grid, a.band, pixel, n % 3 - 1, n / 3 - 1, k);
      if (9 * k + n < 4 ? other >= size : other > size) return false;
    }
  }
  return true;
}

THALWEG_FN void run(const MarkExtrema& a, u64 word) {
  const float least = a.margin * a.noise.least;
  const auto is_likely = [=](float own, float left, float right, float below, float above) {
    const float sign = own < 0 ? -1.f : 1.f, size = sign * own;
    return (size > least) &
           !((sign * left > size) | (sign * right > size) | (sign * below > size) | (sign * above > size));
  };
  a.words[word] = pixels_where(a.grid, a.band, word, is_likely, [&](u64 index) {
    return fabsf(a.band[index]) > least && is_extremum(a, index, pixel_at(a.grid, u32(index)));
  });
}

THALWEG_FN void run(const MeasureBlobs& a, u64 index) {
  const u32 centre = a.pixels[index];
  const Pixel pixel = pixel_at(a.grid, centre);
  const float response = a.band[centre];
  const auto on_ring = [&](const In<float>& image, const In<i32>& ring, u64 n) {
    return grey_beside(a.grid, image, pixel, ring[n], ring[n + 1], ring[n + 2]);
  };
  float shoulder = -FAR, highest = -FAR, lowest = FAR, sum = 0, count = 0;
  for (u64 n = 0; n < a.near.len; n += 3) {
    const float share = on_ring(a.band, a.near, n) / response;
    const float mean = (share + on_ring(a.band, a.near, a.near.len - 3 - n) / response) / 2;
    shoulder = greater(shoulder, share), highest = greater(highest, mean), lowest = lesser(lowest, mean);
    const float ground = on_ring(a.coarse, a.far, n) + on_ring(a.band, a.far, n);
    if (!is_missing(ground)) sum += ground, count += 1;
  }
  const float contrast = count > 0 ? a.coarse[centre] + response - sum / count : 0;
  const float height = response / (a.gains[0] - a.gains[1]);
  const Pixel place = scaled_pixel(pixel, a.stride);
  a.blobs[index] = {{u32(place.at[0]), u32(place.at[1]), u32(place.at[2])},
                    height,
                    noise_at(a.noise, place),
                    highest - lowest,
                    shoulder < a.most_shoulder && contrast / (a.gains[0] * height) > a.least_contrast,
                    false};
}

THALWEG_FN float along_cells(const BlobCells& cells, const BlobProbe& blob, int axis) {
  return float(blob.place[axis]) / cells.side;
}

// The number of a cell, among those for the blob's shade; or NOBODY.
template <class Along>
THALWEG_FN u32 cell_for(const BlobCells& cells, const BlobProbe& blob, Along along) {
  u32 cell = blob.height > 0;
  for (int axis = 2; axis >= 0; --axis) {
    if (u32(along(axis)) >= cells.counts[axis]) return NOBODY;
    cell = cell * cells.counts[axis] + along(axis);
  }
  return cell;
}

THALWEG_FN void run(const EnterBlobs& a, u64 index) {
  const BlobProbe& blob = a.blobs[index];
  const auto along = [&](int axis) { return i32(along_cells(a.cells, blob, axis)); };
  if (blob.is_blob) atomic_max(a.last_in_cell[cell_for(a.cells, blob, along)], i32(index));
}

THALWEG_FN void run(const CompareBlobs& a, u64 index) {
  BlobProbe& blob = a.finer[index];
  for (u32 corner = 0; blob.is_blob && corner < 8; ++corner) {
    const auto along = [&](int axis) {
      return i32(roundf(along_cells(a.cells, blob, axis))) - i32(corner >> axis & 1);
    };
    const u32 cell = cell_for(a.cells, blob, along);
    if (cell == NOBODY || a.last_in_cell[cell] < 0) continue;
    BlobProbe& other = a.wider[a.last_in_cell[cell]];
    bool is_near = true;
    THALWEG_EACH(axis, 3) is_near &= fabsf(along_cells(a.cells, other, axis) - along_cells(a.cells, blob, axis)) <= .5f;
    if (is_near) poke(fabsf(other.height) > fabsf(blob.height) ? blob.is_beaten : other.is_beaten, 1u);
  }
}

}  // namespace thalweg
