#pragma once

#include <algorithm>

#include "trajkit/arrays.hpp"

namespace trajkit {

/// By size, and then by coordinates. It settles which of a pair counts as the shorter.
inline bool precedes(const MatrixView& a, const MatrixView& b) {
  if (a.rows() != b.rows()) return a.rows() < b.rows();
  return std::lexicographical_compare(a.data(), a.data() + a.size(), b.data(), b.data() + b.size());
}

/// The place of the pair a, b in SciPy's condensed form, for a set of that size.
inline Index condensed_place(Index a, Index b, Index size) {
  const Index row = std::min(a, b);
  return ((row * ((2 * size) - row - 3)) >> 1) + std::max(a, b) - 1;
}

}  // namespace trajkit
