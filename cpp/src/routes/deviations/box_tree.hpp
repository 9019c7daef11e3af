#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/point.hpp"

namespace trajkit::deviations {

/// A hierarchy of bounding boxes, split as a k-d tree is.
class BoxTree {
 public:
  /// Item i is point i, or the edge from it to the next.
  enum class Items : std::uint8_t { points, edges };

  explicit BoxTree(const std::vector<Point<3>>& points, Items items = Items::points);

  /// Calls `visit(item)` for the items that may be within the root of `reach` from the point, near
  /// ones first. `visit` may lower `reach`.
  template <class Visit>
  void search(const Point<3>& point, const double& reach, Visit visit) const {
    // A node and its squared distance. The tree has fewer levels than an index has bits.
    std::array<std::pair<Index, double>, 64> stack;
    stack[0] = {1, 0};
    for (Index depth = 1; depth > 0;) {
      const auto [node, gap] = stack[--depth];
      if (gap >= reach) continue;
      if (node >= leaves_) {
        const Index first = (node - leaves_) * leaf_size;
        for (Index i = first; i < std::min(first + leaf_size, size_of(order_)); ++i)
          visit(order_[i]);
        continue;
      }
      stack[depth] = {2 * node, gap_to(2 * node, point)};
      stack[depth + 1] = {(2 * node) + 1, gap_to((2 * node) + 1, point)};
      if (stack[depth].second < stack[depth + 1].second) std::swap(stack[depth], stack[depth + 1]);
      depth += 2;
    }
  }

 private:
  static constexpr Index leaf_size = 4;

  struct Box {
    Eigen::Array3d low = Eigen::Array3d::Constant(HUGE_VAL);
    Eigen::Array3d high = Eigen::Array3d::Constant(-HUGE_VAL);

    void add(const Box& other) { *this = {low.min(other.low), high.max(other.high)}; }
  };

  [[nodiscard]] double gap_to(Index node, const Point<3>& point) const {
    const Box& box = boxes_[node];
    return (box.low - point.array()).max(point.array() - box.high).max(0.0).square().sum();
  }

  /// The items, leaf by leaf.
  IndexList order_;
  Index leaves_ = 1;
  /// The root is at 1, and the children of n are at 2n and 2n + 1.
  std::vector<Box> boxes_;
};

}  // namespace trajkit::deviations
