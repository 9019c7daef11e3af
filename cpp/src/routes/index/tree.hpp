#pragma once

// Trees of boxes over items that lie in a fixed order. Their form follows from the count of items,
// so a file holds no pointers.

#include <algorithm>
#include <array>

#include "trajkit/arrays.hpp"

namespace trajkit::index {

template <int N>
struct Box {
  std::array<float, N> low;
  std::array<float, N> high;

  static Box of(const std::array<float, N>& point) { return {point, point}; }

  void add(const Box& other) {
    using Lanes = Eigen::Array<float, N, 1>;
    Lanes::Map(low.data()) = Lanes::Map(low.data()).min(Lanes::Map(other.low.data()));
    Lanes::Map(high.data()) = Lanes::Map(high.data()).max(Lanes::Map(other.high.data()));
  }

  /// From a point, on the first two axes.
  [[nodiscard]] float squared_gap(const Eigen::Array2f& point) const {
    using Pair = Eigen::Array2f;
    return (Pair::Map(low.data()) - point)
        .max(point - Pair::Map(high.data()))
        .max(0.0F)
        .square()
        .sum();
  }
};

struct Range {
  Index begin;
  Index count;
};

/// Level 0 is the items. Each level above it has a box for each run of the level below, up to one
/// root. The boxes lie level after level.
template <Index Leaf, Index Fan>
class Tree {
 public:
  static constexpr Index leaf = Leaf;
  static constexpr Index fan = Fan;

  explicit Tree(Index items) : counts_{items} {
    while (items > 0 && (top_ == 0 || items > 1)) {
      const Index width = width_of(++top_);
      counts_[top_] = items = (items + width - 1) / width;
      starts_[top_ + 1] = starts_[top_] + items;
    }
  }

  [[nodiscard]] int top() const { return top_; }
  [[nodiscard]] Index boxes() const { return starts_[top_ + 1]; }
  [[nodiscard]] Index count(int level) const { return counts_[level]; }
  /// The place among the boxes of the first of that level.
  [[nodiscard]] Index start(int level) const { return starts_[level]; }

  /// What lies under a node, in the level below.
  [[nodiscard]] Range children(int level, Index node) const {
    const Index width = width_of(level);
    return {node * width, std::min(width, counts_[level - 1] - (node * width))};
  }

  /// Fills in the levels above the first.
  template <class B>
  void join_upwards(B* boxes) const {
    for (int level = 2; level <= top_; ++level) {
      for (Index node = 0; node < counts_[level]; ++node) {
        const Range run = children(level, node);
        const B* below = boxes + starts_[level - 1] + run.begin;
        B& box = boxes[starts_[level] + node] = below[0];
        for (Index i = 1; i < run.count; ++i) box.add(below[i]);
      }
    }
  }

 private:
  static_assert(Leaf >= 4 && Fan >= 4);
  static constexpr Index width_of(int level) { return level == 1 ? Leaf : Fan; }

  int top_ = 0;
  // Enough for 2^32 items.
  std::array<Index, 18> counts_;
  std::array<Index, 18> starts_{};
};

}  // namespace trajkit::index
