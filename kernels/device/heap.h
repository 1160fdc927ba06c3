// A binary heap at the start of one thread's stretch of scratch memory. The top is the greatest under `is_less`.
#pragma once

#include "device/portable.h"

namespace thalweg {

template <class IsLess>
struct Heap {
  const Out<u32>& scratch;
  const IsLess is_less;
  u64 first, size = 0;

  THALWEG_FN Heap(const Out<u32>& memory, u64 start, IsLess order) : scratch(memory), is_less(order), first(start) {}

  THALWEG_FN u32& operator[](u64 n) const { return scratch[first + n]; }

  THALWEG_FN void push(u32 entry) {
    u64 hole = size++;
    for (; hole > 0 && is_less((*this)[(hole - 1) / 2], entry); hole = (hole - 1) / 2)
      (*this)[hole] = (*this)[(hole - 1) / 2];
    (*this)[hole] = entry;
  }

  THALWEG_FN u32 pop() {
    const u32 top = (*this)[0], last = (*this)[--size];
    u64 hole = 0;
    for (u64 child; (child = 2 * hole + 1) < size; hole = child) {
      child += child + 1 < size && is_less((*this)[child], (*this)[child + 1]);
      if (!is_less(last, (*this)[child])) break;
      (*this)[hole] = (*this)[child];
    }
    if (size > 0) (*this)[hole] = last;
    return top;
  }
};

}  // namespace thalweg
