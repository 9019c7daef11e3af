#pragma once

#include <algorithm>
#include <vector>

#include "trajkit/arrays.hpp"

namespace trajkit {

/// The value that would be at that place if they were sorted. Reorders them, in linear time.
template <class Values>
auto value_at_rank(Values& values, Index rank) {
  auto* first = values.data();
  std::nth_element(first, first + rank, first + values.size());
  return first[rank];
}

/// The largest value that has no more than this share of the others below it. Reorders them.
template <class Values>
auto quantile(Values& values, double share) {
  return value_at_rank(values, static_cast<Index>(share * static_cast<double>(values.size() - 1)));
}

/// At most `limit` evenly spaced numbers below `count`.
inline std::vector<Index> evenly_spaced(Index count, Index limit) {
  std::vector<Index> chosen(std::min(count, limit));
  const auto size = static_cast<Index>(chosen.size());
  for (Index i = 0; i < size; ++i) chosen[i] = ((2 * i) + 1) * count / (2 * size);
  return chosen;
}

}  // namespace trajkit
