#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <unordered_map>

#include "core/index_list.hpp"
#include "core/parallel_for.hpp"
#include "routes/geometry/point.hpp"

namespace trajkit::legs {

/// A hash grid of numbered items. An item is listed in every cell that comes near it, so a query
/// looks at one cell. It may return items that are farther off.
class Grid {
 public:
  /// A full cell takes no more items, which bounds the cost of a query.
  explicit Grid(double cell, Index capacity = std::numeric_limits<Index>::max())
      : per_length_(1 / cell), capacity_(capacity) {}

  /// `reach` is at most half a cell. Items are added one after another.
  void add(Index item, const Point<3>& point, double reach) {
    for (int corner = 0; corner < 8; ++corner) {
      const auto side = [&](int axis) { return (corner >> axis) % 2 == 0 ? -reach : reach; };
      IndexList& items = cells_[key_of(point + Point<3>(side(0), side(1), side(2)))];
      if (size_of(items) < capacity_ && (items.empty() || items.back() != item)) {
        items.push_back(item);
      }
    }
  }

  /// In the order in which they were added.
  [[nodiscard]] const IndexList& near(const Point<3>& point) const {
    const auto cell = cells_.find(key_of(point));
    return cell == cells_.end() ? none_ : cell->second;
  }

 private:
  [[nodiscard]] std::uint64_t key_of(const Point<3>& point) const {
    std::uint64_t key = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // The half keeps the plane z = 0 within one layer of cells.
      const double cell = std::floor((point[axis] * per_length_) + 0.5);
      std::uint64_t bits = 0;
      std::memcpy(&bits, &cell, sizeof bits);
      key = (key ^ bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
      key ^= key >> 29;
    }
    return key;
  }

  double per_length_;
  Index capacity_;
  std::unordered_map<std::uint64_t, IndexList> cells_;
  IndexList none_;
};

/// Points in groups of that radius around the peaks of their density.
struct Peaks {
  IndexList labels;
  /// The densest first.
  std::vector<Point<3>> centres;
};

Peaks find_peaks(const std::vector<Point<3>>& points, double radius, Checkpoint& checkpoint);

}  // namespace trajkit::legs
