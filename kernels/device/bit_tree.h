// A set of numbers as a tree of words, which a CPU thread borrows from a pool. It is quicker than a heap, and too large
// for each thread of a GPU to have one. Bit b of word n says whether there is anything at node 64 n + 1 + b.
#pragma once

#include "arguments.h"

namespace thalweg {

class BitTree {
  const BitTrees& pool;
  // The word before the root is the lock.
  u64 root = 0;

  THALWEG_FN u64& word(u64 node) const { return pool.words[root + node]; }

public:
  u64 size = 0;

  THALWEG_FN explicit BitTree(const BitTrees& trees) : pool(trees) {
    for (u64 lock = 0; root == 0 && lock < pool.words.len; lock += pool.stride) {
      if (try_lock(pool.words[lock])) root = lock + 1;
    }
  }

  // It has to be empty by then.
  THALWEG_FN ~BitTree() {
    if (is_borrowed()) unlock(pool.words[root - 1]);
  }

  // False if the pool had none to spare.
  THALWEG_FN bool is_borrowed() const { return root > 0; }

  THALWEG_FN void toggle(u64 number) {
    u64 node = pool.first_leaf + number, is_set = ~word((node - 1) / 64) >> (node - 1) % 64 & 1;
    size += 2 * is_set - 1;
    for (; node > 0; node = (node - 1) / 64) {
      u64& bits = word((node - 1) / 64);
      bits = (bits & ~(u64(1) << (node - 1) % 64)) | is_set << (node - 1) % 64;
      is_set = bits != 0;
    }
  }

  // Takes out the greatest.
  THALWEG_FN u64 pop() {
    u64 node = 0;
    while (node < pool.first_leaf) node = 64 * node + 1 + highest_bit(word(node));
    toggle(node - pool.first_leaf);
    return node - pool.first_leaf;
  }
};

}  // namespace thalweg
