// The exact Euclidean distance transform; see src/watershed/distance.rs.
//
// Between the passes a word holds the steps to the nearest background point so far: along x, and above `shift` along y.
#pragma once

#include "watershed/relief.h"

namespace thalweg {

// No background point has been seen.
constexpr u32 FAR = ~0u;

THALWEG_FN void run(const FindBackground& a, u64 batch) {
  bool has_any = false;
  with_width(a.field.format, [&](auto zero) {
    using Key = decltype(zero);
    const Key background = key_of_bits(zero, a.field.format.encoding);
    for (u64 vertex = batch * BATCH; vertex < lesser((batch + 1) * BATCH, a.words.len); ++vertex) {
      const bool is_background = key_at<Key>(a.field, vertex) == background && !is_hole(a.holes, vertex);
      a.words[vertex] = is_background ? 0 : FAR;
      has_any |= is_background;
    }
  });
  if (has_any) lower_to(a.lacks_background[0], 0u);
}

// The lower envelope of the parabolas of one line of the image, as a stack.
class Envelope {
  const SweepDistances* a;
  u64 base;
  u32 size, nearest, zeros;

  struct Parabola {
    i64 position;
    u32 word;
    double height;
  };

  THALWEG_FN double height_of(u32 word) const {
    const double x = double(word & ((u64(1) << a->shift) - 1)) * a->steps[0];
    const double y = double(u64(word) >> a->shift) * a->steps[1];
    return x * x + y * y;
  }

  THALWEG_FN u64& entry(u32 n) const { return a->stacks[base + n * a->side_by_side]; }

  THALWEG_FN void push(i64 position, u32 word) { entry(size++) = u64(position + a->margin) << 32 | word; }

  THALWEG_FN Parabola at(u32 n) const {
    const u64 bits = entry(n);
    return {i64(bits >> 32) - a->margin, u32(bits), height_of(u32(bits))};
  }

  THALWEG_FN double squared_distance(const Parabola& parabola, i64 position) const {
    const double along = double(position - parabola.position) * a->steps[a->axis];
    return parabola.height + along * along;
  }

public:
  THALWEG_FN void start(const SweepDistances& arguments, u64 stack) {
    a = &arguments, size = nearest = zeros = 0;
    base = stack / a->side_by_side * a->depth * a->side_by_side + stack % a->side_by_side;
  }

  THALWEG_FN void add(i64 position, u32 word) {
    // Only the ends of a run of background can be nearest to anything else.
    if (word == 0 && zeros++ > 0) return;
    if (word != 0 && zeros > 1) push(position - 1, 0);
    if (word != 0) zeros = 0;
    if (word == FAR) return;
    for (const double height = height_of(word), step = a->steps[a->axis]; size >= 2; --size) {
      const Parabola first = at(size - 2), middle = at(size - 1);
      const double before = double(middle.position - first.position), after = double(position - middle.position);
      const double excess = (middle.height - first.height) * after + (middle.height - height) * before;
      if (excess < before * after * (before + after) * step * step) break;
    }
    push(position, word);
  }

  // The new word. Positions must come in order.
  THALWEG_FN u32 word_at(i64 position) {
    if (size == 0) return FAR;
    Parabola best = at(nearest);
    for (; nearest + 1 < size; ++nearest) {
      const Parabola next = at(nearest + 1);
      if (squared_distance(next, position) > squared_distance(best, position)) break;
      best = next;
    }
    if (a->is_last) return same_bits<u32>(float(__builtin_sqrt(squared_distance(best, position))));
    return best.word | u32(magnitude(position - best.position)) << (a->axis == 0 ? 0 : a->shift);
  }
};

THALWEG_FN void run(const SweepDistances& a, u64 batch) {
  constexpr u32 NOT_A_NUMBER = 0x7FC00000;
  const i64 size = a.grid.size[a.axis];
  const u64 stride = a.grid.strides[a.axis], lanes = lesser<u64>(BATCH, a.lines - batch * BATCH);
  Envelope envelopes[BATCH];
  u64 firsts[BATCH];
  for (u32 lane = 0; lane < lanes; ++lane) {
    const u64 line = a.first_line + batch * BATCH + lane;
    firsts[lane] = line / stride * stride * size + line % stride;
    envelopes[lane].start(a, batch * BATCH + lane);
  }
  for (i64 position = -i64(a.margin); position < size + a.margin; ++position) {
    const u64 offset = (position < 0 ? position + size : position >= size ? position - size : position) * stride;
    for (u32 lane = 0; lane < lanes; ++lane) envelopes[lane].add(position, a.words[firsts[lane] + offset]);
  }
  for (i64 position = 0; position < size; ++position) {
    for (u32 lane = 0; lane < lanes; ++lane) {
      const u64 vertex = firsts[lane] + position * stride;
      if (a.words[vertex] == 0) continue;
      a.words[vertex] = a.is_last && is_hole(a.holes, vertex) ? NOT_A_NUMBER : envelopes[lane].word_at(position);
    }
  }
}

}  // namespace thalweg
