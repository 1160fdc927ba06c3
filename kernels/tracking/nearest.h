// The nearest assignment, for motion that neighbours do not share.
#pragma once

#include "tracking/neighbours.h"

namespace thalweg {

// A particle's own last step, or none.
template <int D>
THALWEG_FN Vec<D> habit_of(const In<Habit>& habits, u32 id) {
  return habits.len ? step_in<D>(habits[id].step) : Vec<D>{};
}

template <int D>
THALWEG_FN void run_in(const SampleNearest& a, u64 index) {
  const u32 particle = u32(index) * a.stride;
  const Place<D> place = place_of<D>(a.sources, particle) + habit_of<D>(a.habits, a.source_ids[particle]);
  const Few few = nearest_few<D>(a.targets.tree, place, FAR);
  Nearest sample;
  THALWEG_EACH(n, int(RIVALS)) {
    sample.distances[n] = few.distances[n];
    sample.spacings[n] = few.points[n] == NOBODY ? 0 : a.targets.spacings[few.points[n]];
  }
  a.samples[index] = sample;
}
THALWEG_BY_DIMENSION(SampleNearest, a.sources.dimension)

THALWEG_FN void run(const GuessNearest& a, u64 index) {
  const bool is_unknown = a.habits.len && !a.habits[a.source_ids[index]].is_known;
  Guess guess = {{}, is_unknown ? a.unknown_sigma : a.sigma, 1, 1};
  set_step(guess.step, habit_of<3>(a.habits, a.source_ids[index]));
  a.guesses[2 * index] = guess;
  a.guesses[2 * index + 1] = {};
}

}  // namespace thalweg
