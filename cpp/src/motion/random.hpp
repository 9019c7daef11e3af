#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/index_list.hpp"

namespace trajkit::motion {

/// SplitMix64. Its draws are the same on every platform, which those of <random> are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// From 0 to below 1.
  double uniform() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return static_cast<double>(static_cast<Index>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
  }

  Index below(Index limit) { return static_cast<Index>(uniform() * static_cast<double>(limit)); }

  /// Leaves that many of the items, or all, in a random order.
  void sample(IndexList& items, Index count) {
    const Index size = size_of(items);
    count = std::min(count, size);
    for (Index i = 0; i < count; ++i) std::swap(items[i], items[i + below(size - i)]);
    items.resize(count);
  }

 private:
  std::uint64_t state_;
};

}  // namespace trajkit::motion
