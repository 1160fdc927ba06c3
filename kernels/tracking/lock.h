// Which links the adaptive map trusts: those in places where it fits better than chance.
#pragma once

#include "device/index_set.h"
#include "tracking/neighbours.h"

namespace thalweg {

// The bits of a particle's state.
constexpr u8 IS_LOCKED = 1, HAS_CHANGED = 2;

// Whether a place has targets on one side of it at most. This needs no outline, so any shape of view will do.
template <int D>
THALWEG_FN bool is_out_of_view(const TreeView& targets, const In<float>& patterns, const Place<D>& place,
                               float spacing) {
  const u32 nearest = u32(nearest_point<D>(targets, place, squared(4 * spacing)));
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
  const Guess guess = a.guesses[2 * index];
  float likelihood = 0;
  THALWEG_EACH(n, int(RIVALS)) likelihood += a.rivals[index * RIVALS + n].likelihood;
  Evidence evidence = {0, 0};
  if (guess.share > 0) {
    const Place<D> place = place_of<D>(a.sources.tree, u32(index)) + step_in<D>(guess.step);
    const bool has_left = likelihood < 1 && is_out_of_view<D>(a.targets, a.patterns, place, a.sources.spacings[index]);
    if (!has_left) evidence = {logarithm(1 - a.matched + a.matched * likelihood), 1};
  }
  a.evidence[index] = evidence;
}
THALWEG_BY_DIMENSION(WeighEvidence, a.targets.dimension)

// The log odds of the map against chance, over the nearest `count` neighbours, and how many of them have a say.
THALWEG_FN Evidence evidence_around(const CloudView& cloud, const In<Evidence>& evidence, u32 particle, u32 count) {
  Evidence sum = {0, 0};
  for (u32 rank = 0; rank < count; ++rank) {
    const Evidence part = evidence[neighbour_of(cloud, particle, rank)];
    sum.log_odds += part.log_odds, sum.weight += part.weight;
  }
  return sum;
}

template <int D>
THALWEG_FN void run_in(const Lock& a, u64 index) {
  const u32 particle = u32(index);
  const Winner winner = a.winners[index];
  bool is_locked = a.guesses[2 * index].share > 0;
  if (is_locked) {
    const Evidence around = evidence_around(a.sources, a.evidence, particle, CIRCLE);
    is_locked = around.log_odds > .3f * (around.weight + 2);
  }
  const Link old = a.links[index];
  Link link = {{}, 0, winner.residual, winner.target};
  if (is_locked && winner.probability > .5f) {
    link.trust = winner.probability;
    set_step(link.step, place_of<D>(a.targets, winner.target) - place_of<D>(a.sources.tree, particle));
    put(a.slopes, index, get<Mat<D>>(a.guess_slopes, 2 * index + winner.guess));
  }
  a.links[index] = link;
  const bool has_changed = (old.trust > 0) != (link.trust > 0) || (link.trust > 0 && old.target != link.target);
  a.states[index] = u8((is_locked ? IS_LOCKED : 0) | (has_changed ? HAS_CHANGED : 0));
}
THALWEG_BY_DIMENSION(Lock, a.targets.dimension)

THALWEG_FN void run(const MarkStale& a, u64 index) {
  u8 states = 0;
  const u32 count = a.states[index] & IS_LOCKED ? CIRCLE : a.sources.width;
  for (u32 rank = 0; rank < count; ++rank) states |= a.states[neighbour_of(a.sources, u32(index), rank)];
  a.is_stale[index] = states & HAS_CHANGED;
}

THALWEG_FN void run(const TallyLinks& a, u64 chunk) {
  u64 locked = 0, changed = 0, trusted = 0, seen = 0;
  float residual = 0, probability = 0, log_odds = 0;
  for (u64 index = chunk * TALLIED; index < lesser<u64>(a.states.len, (chunk + 1) * TALLIED); ++index) {
    changed += (a.states[index] & HAS_CHANGED) != 0;
    if (!(a.states[index] & IS_LOCKED)) continue;
    const Link link = a.links[index];
    locked += 1, seen += a.evidence[index].weight > 0, trusted += link.trust > 0;
    probability += link.trust, log_odds += a.evidence[index].log_odds;
    if (link.trust > 0) residual += link.residual / a.spacings[index];
  }
  Tally& tally = a.tally[0];
  if (changed) atomic_add(tally.changed, changed);
  if (!locked) return;
  atomic_add(tally.locked, locked), atomic_add(tally.seen, seen), atomic_add(tally.trusted, trusted);
  atomic_add(tally.residual, to_fixed(residual)), atomic_add(tally.probability, to_fixed(probability));
  atomic_add(tally.log_odds, to_fixed(log_odds));
}

// Patches are nodes of the tree, so that a voter's neighbours vote too.
THALWEG_FN void run(const ChooseVoters& a, u64 word) {
  a.words[word] = word_where(word, a.states.len, [&](u64 index) {
    const u32 patch = place_in_level(u32(index), a.level, u32(a.states.len));
    return !(a.states[index] & IS_LOCKED) && (patch + a.round) * 0x9E3779B9u <= a.share;
  });
}

}  // namespace thalweg
