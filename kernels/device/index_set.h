// Sets of indices as bit vectors with ranks; see src/device/index_set.rs.
#pragma once

#include "arguments.h"

namespace thalweg {

THALWEG_FN bool contains(const SetView& set, u64 index) { return set.words[index / 64] >> (index % 64) & 1; }

// How many members are smaller than `index`.
THALWEG_FN u64 rank_in(const SetView& set, u64 index) {
  return set.before[index / 64] + count_bits(set.words[index / 64] & ((u64(1) << (index % 64)) - 1));
}

THALWEG_FN void insert(const Out<u64>& words, u64 index) {
  const u64 bit = u64(1) << (index % 64);
  if (!(peek(words[index / 64]) & bit)) atomic_or(words[index / 64], bit);
}

// Inserts an index, and says whether it is new. Of several threads, just one hears that.
THALWEG_FN bool take(const Out<u64>& words, u64 index) {
  const u64 bit = u64(1) << (index % 64);
  return !(peek(words[index / 64]) & bit) && !(atomic_or(words[index / 64], bit) & bit);
}

// One word of the set of indices below `universe` that pass a test.
template <class Predicate>
THALWEG_FN u64 word_where(u64 word, u64 universe, Predicate is_member) {
  u64 bits = 0;
  const u64 first = word * 64, count = lesser<u64>(64, universe - first);
  for (u64 bit = 0; bit < count; ++bit) bits |= u64(is_member(first + bit)) << bit;
  return bits;
}

THALWEG_FN void run(const CountMembers& a, u64 word) { a.counts[word] = count_bits(a.words[word]); }

template <class Index>
THALWEG_FN void list_members(const SetView& set, u64 word, const Out<Index>& members) {
  u64 rank = set.before[word];
  for (u64 bits = set.words[word]; bits; bits &= bits - 1) members[rank++] = Index(word * 64 + lowest_bit(bits));
}

THALWEG_FN void run(const ListMembers& a, u64 word) { list_members(a.set, word, a.members); }
THALWEG_FN void run(const ListShortMembers& a, u64 word) { list_members(a.set, word, a.members); }

THALWEG_FN void run(const Iota& a, u64 index) { a.values[index] = i32(index) * a.step; }

THALWEG_FN void run(const MarkDistinct& a, u64 word) {
  a.words[word] = word_where(word, a.sorted.len, [&](u64 i) { return i == 0 || a.sorted[i] != a.sorted[i - 1]; });
}

THALWEG_FN void run(const ListNeighbours& a, u64 index) {
  if (index < a.keys.len) a.neighbours[index] = u32(a.keys[index]);
  if (index < a.starts.len)
    a.starts[index] = u32(partition_point(0, a.keys.len, [&](u64 n) { return a.keys[n] >> 32 < index; }));
}

THALWEG_FN void run(const Gather64& a, u64 index) { a.indices[index] = a.values[a.indices[index]]; }

THALWEG_FN void run(const Gather32& a, u64 index) { a.gathered[index] = a.values[a.indices[index]]; }

}  // namespace thalweg
