// From predictions of where particles went to one-to-one probabilities, by belief propagation; see
// src/tracking/matching/association.rs.
#pragma once

#include "tracking/candidates.h"

namespace thalweg {

template <int D>
THALWEG_FN void run_in(const FindCandidates& a, u64 index) {
  if (!a.is_stale[index]) return;
  CandidateList<D> list(a.search, u32(index));
  const float weights = a.predictions[2 * index].weight + a.predictions[2 * index + 1].weight;
  for (u32 which = 0; which < 2; ++which) {
    const Prediction prediction = a.predictions[2 * index + which];
    if (prediction.weight > 0) list.add_near(prediction, which, [&](u32) { return prediction.weight / weights; });
  }
  list.store(a.candidates);
}
THALWEG_BY_DIMENSION(FindCandidates, a.search.targets.tree.dimension)

THALWEG_FN float prior_odds_of(const Beliefs& a, u64 index) {
  return a.local_odds.len ? a.local_odds[index] : a.prior_odds;
}

// The odds of each candidate, given the messages of the other sources to its target. Returns their sum with that of no
// link.
THALWEG_FN float weigh_candidates(const Beliefs& a, u64 index, float (&own)[CANDIDATES], float (&odds)[CANDIDATES]) {
  float total = 1;
  THALWEG_EACH(n, int(CANDIDATES)) {
    const Candidate& candidate = a.candidates[index * CANDIDATES + n];
    odds[n] = prior_odds_of(a, index) * candidate.likelihood;
    if (odds[n] > 0 && a.totals.len) odds[n] /= 1 + from_fixed(a.totals[candidate.target] - to_fixed(own[n]));
    total += odds[n];
  }
  return total;
}

THALWEG_FN void run(const SendMessages& a, u64 index) {
  float own[CANDIDATES], odds[CANDIDATES];
  THALWEG_EACH(n, int(CANDIDATES)) own[n] = a.last.totals.len ? a.messages[index * CANDIDATES + n] : 0;
  weigh_candidates(a.last, index, own, odds);
  THALWEG_EACH(n, int(CANDIDATES)) {
    const Candidate& candidate = a.last.candidates[index * CANDIDATES + n];
    float others = 1;
    THALWEG_EACH(m, int(CANDIDATES)) others += m == n ? 0 : odds[m];
    const float message = prior_odds_of(a.last, index) * candidate.likelihood / others;
    a.messages[index * CANDIDATES + n] = message;
    if (message > 0) atomic_add(a.totals[candidate.target], to_fixed(message));
  }
}

THALWEG_FN void run(const PickWinners& a, u64 index) {
  float own[CANDIDATES], odds[CANDIDATES], best = 0;
  THALWEG_EACH(n, int(CANDIDATES)) own[n] = a.messages[index * CANDIDATES + n];
  const float total = weigh_candidates(a.last, index, own, odds);
  u32 chosen = 0;
  THALWEG_EACH(n, int(CANDIDATES)) if (odds[n] > best) best = odds[n], chosen = n;
  const Candidate winner = a.last.candidates[index * CANDIDATES + chosen];
  const float probability = best / total;
  a.winners[index] = {
      best > 0 ? winner.target : NOBODY, probability, probability, 1 - 1 / total, winner.residual, winner.prediction};
}

THALWEG_FN bool is_likely(const Winner& winner) { return winner.target != NOBODY && winner.probability > LIKELY; }

THALWEG_FN void run(const ClaimTargets& a, u64 index) {
  const Winner winner = a.winners[index];
  if (is_likely(winner))
    atomic_min(a.owners[winner.target], nearest_key(greater(0.f, 1 - winner.probability), u32(index)));
}

THALWEG_FN float likelihood_among(const In<Candidate>& candidates, u64 source, u32 target) {
  float likelihood = 0;
  THALWEG_EACH(n, int(CANDIDATES)) {
    const Candidate candidate = candidates[source * CANDIDATES + n];
    if (candidate.target == target) likelihood = candidate.likelihood;
  }
  return likelihood;
}

// The odds against a link are this many times those of the model, whose predictions lean on neighbours that may be
// wrong too. Measured on the cases of examples/ptv_cases.py.
constexpr float MODEL_CAUTION = 1.25f;

// Belief propagation is exact on a tree. Two sources that could swap their targets form a loop, on which it grows ever
// surer of the likelier way. So the odds of each swap are added to those against a link.
THALWEG_FN void run(const AllowForSwaps& a, u64 index) {
  Winner& winner = a.winners[index];
  if (!is_likely(winner)) return;
  const float own = likelihood_among(a.candidates, index, winner.target);
  float swaps = 0;
  THALWEG_EACH(n, int(CANDIDATES)) {
    const Candidate candidate = a.candidates[index * CANDIDATES + n];
    if (candidate.target == NOBODY || candidate.target == winner.target) continue;
    const u32 other = u32(a.owners[candidate.target]);
    if (other == NOBODY) continue;
    const float theirs = likelihood_among(a.candidates, other, candidate.target);
    swaps += candidate.likelihood / own * (likelihood_among(a.candidates, other, winner.target) / theirs);
  }
  // The nearer a swap is to even odds, the more of it belief propagation has counted already.
  const float against = 1 / winner.probability - 1, counted = lesser(against, swaps) * lesser(swaps, 1.f);
  const float odds_against = against * MODEL_CAUTION + swaps - counted;
  winner.confidence = odds_against < FAR ? 1 / (1 + odds_against) : 0;
}

THALWEG_FN void run(const ClearLinks& a, u64 index) {
  if (index < a.is_settled.len) a.is_settled[index] = 0;
  if (index < a.sources.len) a.sources[index] = NOBODY, a.confidences[index] = 0;
}

THALWEG_FN void run(const RecordLinks& a, u64 index) {
  const Winner winner = a.winners[index];
  const u32 source = a.source_ids[index];
  if (a.is_settled[source]) return;
  if (winner.has_partner > LIKELY) a.is_settled[source] = 1;
  if (!is_likely(winner) || u32(a.owners[winner.target]) != index) return;
  const u32 target = a.target_ids[winner.target];
  if (a.sources[target] != NOBODY) return;
  a.sources[target] = source;
  a.confidences[target] = winner.confidence;
}

}  // namespace thalweg
