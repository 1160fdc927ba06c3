// Which links the adaptive map trusts: those in places where it fits better than chance.
#pragma once

#include "device/group.h"
#include "device/index_set.h"
#include "tracking/candidates.h"

namespace thalweg {

// A place with no target within this many spacings is out of view. Chance leaves such a hole once in 300,000.
constexpr float EMPTY_RADIUS = 4;
// A particle is locked if the log odds round it pass this for each of its NEIGHBOURS that has a say, and for two more,
// so that no lone one decides. Unrelated frames pass it for about one particle in a thousand.
constexpr float LOCKING_EVIDENCE = .3f, SILENT_NEIGHBOURS = 2;

// Whether a place has targets on one side of it at most. This needs no outline, so any shape of view will do.
template <int D>
THALWEG_FN bool is_out_of_view(const TreeView& targets, const In<float>& patterns, const Place<D>& place,
                               float spacing) {
  const u32 nearest = u32(nearest_point<D>(targets, place, squared(EMPTY_RADIUS * spacing)));
  if (nearest == NOBODY) return true;
  const auto offset = [&](int n) {
    Vec<D> vector;
    THALWEG_EACH(axis, D) vector[axis] = patterns[(u64(nearest) * D + axis) * PATTERN + n];
    return vector;
  };
  const Vec<D> from_nearest = place - place_of<D>(targets, nearest);
  Vec<D> outward = from_nearest;
  THALWEG_EACH(n, int(PATTERN)) outward = outward - offset(n) * (1.f / PATTERN);
  float farthest = 0;
  THALWEG_EACH(n, int(PATTERN)) farthest = greater(farthest, dot(offset(n), outward));
  return dot(from_nearest, outward) > farthest;
}

template <int D>
THALWEG_FN void run_in(const WeighEvidence& a, u64 index) {
  if (!a.is_stale[index]) return;
  const Prediction prediction = a.predictions[2 * index];
  const float share = a.local_shares.len ? a.local_shares[index] : a.partner_share;
  float likelihood = 0;
  THALWEG_EACH(n, int(CANDIDATES)) likelihood += a.candidates[index * CANDIDATES + n].likelihood;
  Evidence evidence = {0, 0};
  if (prediction.weight > 0) {
    const Place<D> place = place_of<D>(a.sources.tree, u32(index)) + step_in<D>(prediction.step);
    const bool has_left = likelihood < 1 && is_out_of_view<D>(a.targets, a.patterns, place, a.sources.spacings[index]);
    if (!has_left) evidence = {logarithm(1 - share + share * likelihood), 1};
  }
  a.evidence[index] = evidence;
}
THALWEG_BY_DIMENSION(WeighEvidence, a.targets.dimension)

THALWEG_FN Evidence evidence_around(const CloudView& cloud, const In<Evidence>& evidence, u32 particle) {
  Evidence sum = {0, 0};
  for (u32 rank = 0; rank < NEIGHBOURS; ++rank) {
    const Evidence part = evidence[neighbour_of(cloud, particle, rank)];
    sum.log_odds += part.log_odds, sum.weight += part.weight;
  }
  return sum;
}

template <int D>
THALWEG_FN void run_in(const Lock& a, u64 index) {
  const u32 particle = u32(index);
  const Winner winner = a.winners[index];
  u32 state = 0;
  if (a.predictions[2 * index].weight > 0) {
    const Evidence around = a.pooled.len ? a.pooled[index] : evidence_around(a.sources, a.evidence, particle);
    const float voices = lesser(around.weight, float(NEIGHBOURS)) + SILENT_NEIGHBOURS;
    state = (around.log_odds > LOCKING_EVIDENCE * voices ? IS_LOCKED : 0) |
            (a.evidence[index].weight > 0 ? STAYS_IN_VIEW : LEAVES_VIEW);
  }
  const Link old = a.links[index];
  Link link = {{}, 0, winner.residual, winner.target};
  if (state & IS_LOCKED && winner.probability > LIKELY) {
    link.trust = winner.probability;
    set_step(link.step, place_of<D>(a.targets, winner.target) - place_of<D>(a.sources.tree, particle));
    put(a.slopes, index, get<Mat<D>>(a.predicted_slopes, 2 * index + winner.prediction));
  }
  a.links[index] = link;
  const bool has_changed = (old.trust > 0) != (link.trust > 0) || (link.trust > 0 && old.target != link.target);
  a.states[index] = u8(state | (has_changed ? HAS_CHANGED : 0));
}
THALWEG_BY_DIMENSION(Lock, a.targets.dimension)

THALWEG_FN void run(const MarkStale& a, u64 index) {
  u8 states = 0;
  const u32 count = a.states[index] & IS_LOCKED ? a.locked_width : a.sources.width;
  for (u32 rank = 0; rank < count; ++rank) states |= a.states[neighbour_of(a.sources, u32(index), rank)];
  a.is_stale[index] = states & HAS_CHANGED;
}

// Floats are summed over runs of so many particles, and those sums in fixed point.
constexpr u32 TALLIED = 32;

// What the particles of a group add to a tally.
struct TallyTerms {
  // A gap after each run keeps the threads that sum them out of one another's banks.
  static constexpr u32 RUNS = LARGE_GROUP / TALLIED;
  u8 states[RUNS][TALLIED + 4], is_trusted[RUNS][TALLIED + 4];
  float residuals[RUNS][TALLIED + 1], partners[RUNS][TALLIED + 1], log_odds[RUNS][TALLIED + 1];
  u64 sums[RUNS][sizeof(Tally) / sizeof(u64)];
};

THALWEG_FN void run(const TallyLinks& a, u64 index) {
  const Group<LARGE_GROUP> group(index);
  THALWEG_SHARED(TallyTerms, terms, LARGE_GROUP);
  const u64 first = group.number * LARGE_GROUP;
  group.for_each(LARGE_GROUP, [&](u32 n) {
    const u64 particle = first + n;
    const u32 run = n / TALLIED, place = n % TALLIED;
    const u8 state = terms.states[run][place] = particle < a.states.len ? a.states[particle] : 0;
    const bool is_locked = state & IS_LOCKED, is_trusted = is_locked && a.links[particle].trust > 0;
    terms.is_trusted[run][place] = is_trusted;
    terms.residuals[run][place] = is_trusted ? a.links[particle].residual / a.spacings[particle] : 0;
    terms.partners[run][place] = is_locked && state & STAYS_IN_VIEW ? a.winners[particle].has_partner : 0;
    terms.log_odds[run][place] = is_locked ? a.evidence[particle].log_odds : 0;
  });
  group.for_each(TallyTerms::RUNS, [&](u32 run) {
    Tally tally = {};
    float residual = 0, partners = 0, log_odds = 0;
    for (u32 n = 0; n < TALLIED; ++n) {
      const u8 state = terms.states[run][n], seen = state & (IS_LOCKED | STAYS_IN_VIEW);
      tally.changed += (state & HAS_CHANGED) != 0, tally.leaving += (state & (IS_LOCKED | LEAVES_VIEW)) == LEAVES_VIEW;
      tally.frontier += seen == STAYS_IN_VIEW, tally.in_view += seen == (IS_LOCKED | STAYS_IN_VIEW);
      tally.locked += (state & IS_LOCKED) != 0, tally.trusted += terms.is_trusted[run][n];
      residual += terms.residuals[run][n], partners += terms.partners[run][n], log_odds += terms.log_odds[run][n];
    }
    tally.residual = to_fixed(residual), tally.partners = to_fixed(partners), tally.log_odds = to_fixed(log_odds);
    memcpy(terms.sums[run], &tally, sizeof(tally));
  });
  group.for_each(sizeof(Tally) / sizeof(u64), [&](u32 word) {
    u64 sum = 0;
    for (u32 run = 0; run < TallyTerms::RUNS; ++run) sum += terms.sums[run][word];
    if (sum) atomic_add(reinterpret_cast<u64*>(&a.tally[0])[word], sum);
  });
}

// Patches are nodes of the tree, so that a voter's neighbours vote too. Steps of the golden ratio spread them evenly.
THALWEG_FN void run(const ChooseVoters& a, u64 word) {
  constexpr u32 GOLDEN_STEP = 0x9E3779B9u;
  a.words[word] = word_where(word, a.states.len, [&](u64 index) {
    const u32 patch = place_in_level(u32(index), a.level, u32(a.states.len));
    return !(a.states[index] & IS_LOCKED) && (patch + a.round) * GOLDEN_STEP <= a.share;
  });
}

}  // namespace thalweg
