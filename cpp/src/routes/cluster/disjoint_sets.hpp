#pragma once

#include "routes/cluster/route_set.hpp"

namespace trajkit::clustering {

/// Union-find, in which the caller chooses the root of each union.
class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parents_(numbers_below(size)) {}

  Index root_of(Index i) {
    for (; parents_[i] != i; i = parents_[i]) parents_[i] = parents_[parents_[i]];
    return i;
  }

  /// Both are roots.
  void attach(Index child, Index parent) { parents_[child] = parent; }

 private:
  IndexList parents_;
};

}  // namespace trajkit::clustering
