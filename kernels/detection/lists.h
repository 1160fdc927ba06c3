// Making, ordering and thinning lists of spots.
#pragma once

#include "detection/noise.h"
#include "device/index_set.h"

namespace thalweg {

THALWEG_FN u32 seed_pixel(const GridView& grid, const Spot& spot) {
  return spot.seed[0] + grid.size[0] * (spot.seed[1] + grid.size[1] * spot.seed[2]);
}

THALWEG_FN void run(const SeedSpots& a, u64 index) {
  const PixelProbe peak = a.peaks[index];
  const Pixel pixel = pixel_at(a.grid, peak.pixel);
  Spot spot = {};
  THALWEG_EACH(axis, 3) spot.seed[axis] = pixel.at[axis], spot.shape[axis][axis] = a.usual[axis];
  spot.height = peak.response, spot.persistence = peak.persistence, spot.noise = peak.noise;
  a.spots[index] = spot;
}

THALWEG_FN void run(const NoteNoise& a, u64 index) {
  a.spots[index].noise = a.factor * noise_at(a.noise, pixel_at(a.grid, seed_pixel(a.grid, a.spots[index])));
}

THALWEG_FN void run(const KeySpots& a, u64 index) {
  const Spot& spot = a.spots[index];
  const u32 bits = same_bits<u32>(spot.height), falling = bits >> 31 ? bits : bits ^ ~0u >> 1;
  a.keys[index] = a.order == SpotOrder::Height ? falling : seed_pixel(a.grid, spot);
  a.numbers[index] = u32(index);
}

THALWEG_FN void run(const PickSpots& a, u64 index) {
  a.picked[index] = a.spots[a.numbers.len ? a.numbers[index] : index];
}

THALWEG_FN void run(const MarkVerdicts& a, u64 word) {
  a.words[word] = word_where(word, a.verdicts.len, [&](u64 index) { return a.verdicts[index] == a.wanted; });
}

}  // namespace thalweg
