// From guesses of where particles went to one-to-one probabilities, by belief propagation; see
// src/tracking/matching/contest.rs.
#pragma once

#include "tracking/neighbours.h"

namespace thalweg {

// Adds a guess's likelihood of a target to a particle's rivals, which keep the most likely.
THALWEG_FN void enter(Rival (&rivals)[RIVALS], const Rival& rival) {
  u32 weakest = 0;
  float least = FAR;
  bool is_known = false;
  THALWEG_EACH(n, int(RIVALS)) {
    if (rivals[n].target == rival.target) {
      const float sum = rivals[n].likelihood + rival.likelihood;
      if (rival.likelihood > rivals[n].likelihood) rivals[n] = rival;
      rivals[n].likelihood = sum;
      is_known = true;
    }
    if (rivals[n].likelihood < least) least = rivals[n].likelihood, weakest = n;
  }
  THALWEG_EACH(n, int(RIVALS)) if (!is_known && u32(n) == weakest && rival.likelihood > least) rivals[n] = rival;
}

// Likelihoods are Student's t, against the density of the targets.
template <int D>
THALWEG_FN void run_in(const FindRivals& a, u64 index) {
  if (!a.is_stale[index]) return;
  const Place<D> origin = get<Place<D>>(a.places, index);
  const float spacing = a.spacings[index], freedom = a.tails.freedom;
  const float shares = a.guesses[2 * index].share + a.guesses[2 * index + 1].share;
  Rival rivals[RIVALS];
  THALWEG_EACH(n, int(RIVALS)) rivals[n] = {NOBODY, 0, 0, 0};
  for (u32 which = 0; which < 2; ++which) {
    const Guess guess = a.guesses[2 * index + which];
    if (guess.share == 0) continue;
    const float radius = lesser(greater(6 * guess.sigma, .3f * spacing), 2 * spacing);
    const Few few = nearest_few<D>(a.targets.tree, origin + step_in<D>(guess.step), squared(radius));
    const float peak = guess.share / shares * a.tails.peak / PER_SPACING<D>;
    THALWEG_EACH(n, int(RIVALS)) {
      if (few.points[n] == NOBODY || squared(place_of<D>(a.targets.tree, few.points[n]) - origin) > a.limit) continue;
      const float falloff =
          decay(.5f * (freedom + D) * logarithm(1 + few.distances[n] / (freedom * squared(guess.sigma))));
      const float room = to_the_dimension<D>(lesser(a.targets.spacings[few.points[n]] / guess.sigma, 1e3f));
      enter(rivals, {few.points[n], peak * room * falloff, sqrtf(few.distances[n] / (D * guess.leverage)), which});
    }
  }
  THALWEG_EACH(n, int(RIVALS)) a.rivals[index * RIVALS + n] = rivals[n];
}
THALWEG_BY_DIMENSION(FindRivals, a.targets.tree.dimension)

// The odds of each rival, given what the other particles bid for its target. Returns their sum with that of no link.
THALWEG_FN float weigh_rivals(const BidView& a, u64 index, float (&own)[RIVALS], float (&odds)[RIVALS]) {
  float total = 1;
  THALWEG_EACH(n, int(RIVALS)) {
    const Rival& rival = a.rivals[index * RIVALS + n];
    odds[n] = a.prior_odds * rival.likelihood;
    if (odds[n] > 0 && a.totals.len) odds[n] /= 1 + from_fixed(a.totals[rival.target] - to_fixed(own[n]));
    total += odds[n];
  }
  return total;
}

THALWEG_FN void run(const Bid& a, u64 index) {
  float own[RIVALS], odds[RIVALS];
  THALWEG_EACH(n, int(RIVALS)) own[n] = a.last.totals.len ? a.bids[index * RIVALS + n] : 0;
  weigh_rivals(a.last, index, own, odds);
  THALWEG_EACH(n, int(RIVALS)) {
    const Rival& rival = a.last.rivals[index * RIVALS + n];
    float others = 1;
    THALWEG_EACH(m, int(RIVALS)) others += m == n ? 0 : odds[m];
    const float bid = a.last.prior_odds * rival.likelihood / others;
    a.bids[index * RIVALS + n] = bid;
    if (bid > 0) atomic_add(a.totals[rival.target], to_fixed(bid));
  }
}

THALWEG_FN void run(const PickWinners& a, u64 index) {
  float own[RIVALS], odds[RIVALS], best = 0;
  THALWEG_EACH(n, int(RIVALS)) own[n] = a.bids[index * RIVALS + n];
  const float total = weigh_rivals(a.last, index, own, odds);
  u32 chosen = 0;
  THALWEG_EACH(n, int(RIVALS)) if (odds[n] > best) best = odds[n], chosen = n;
  const Rival rival = a.last.rivals[index * RIVALS + chosen];
  a.winners[index] = {best > 0 ? rival.target : NOBODY, best / total, 1 - 1 / total, rival.residual, rival.guess};
}

THALWEG_FN bool is_likely(const Winner& winner) { return winner.target != NOBODY && winner.probability > .5f; }

THALWEG_FN void run(const ClaimTargets& a, u64 index) {
  const Winner winner = a.winners[index];
  if (is_likely(winner))
    atomic_min(a.owners[winner.target], nearest_key(greater(0.f, 1 - winner.probability), u32(index)));
}

THALWEG_FN void run(const RecordLinks& a, u64 index) {
  const Winner winner = a.winners[index];
  const u32 source = a.source_ids[index];
  if (a.is_settled[source]) return;
  if (winner.matched > .5f) a.is_settled[source] = 1;
  if (!is_likely(winner) || u32(a.owners[winner.target]) != index) return;
  const u32 target = a.target_ids[winner.target];
  if (a.sources[target] != NOBODY) return;
  a.sources[target] = source;
  a.confidences[target] = winner.probability;
}

}  // namespace thalweg
