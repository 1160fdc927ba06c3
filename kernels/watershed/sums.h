// Sums of doubles that do not depend on the order of their terms; see src/watershed/sums.rs.
#pragma once

#include "arguments.h"
#include "domain/algebra.h"

namespace thalweg {

// In the first pass a term may be any bound on the size of the true one.
THALWEG_FN void add_term(const SumsView& sums, u64 sum, double term) {
  const u64 first = SUM_WORDS * sum;
  if (term - term != 0) {
    atomic_or(sums.words[first + 1], term > 0 ? HAS_INFINITY : term < 0 ? HAS_MINUS_INFINITY : HAS_NAN);
  } else if (!sums.is_second_pass) {
    const u64 exponent = greater(same_bits<u64>(term) >> 52 & 0x7FF, LEAST_EXPONENT);
    u64& largest = sums.words[first];
    for (u64 seen = peek(largest); seen < exponent && !replace_if(largest, seen, exponent);) seen = peek(largest);
  } else {
    // A term is below 2^(exponent - 1022).
    const double unit = double(u64(1) << sums.bits);
    const double scaled = term * same_bits<double>((2045 + sums.bits - sums.words[first]) << 52);
    const i64 whole = i64(scaled), fraction = i64((scaled - double(whole)) * unit);
    if (whole != 0) atomic_add(sums.words[first + 2], u64(whole));
    if (fraction != 0) atomic_add(sums.words[first + 3], u64(fraction));
  }
}

}  // namespace thalweg
