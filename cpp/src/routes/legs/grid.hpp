#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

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
      : per_length_(1 / std::max(cell, std::numeric_limits<double>::min())), capacity_(capacity) {}

  /// `reach` is at most half a cell. Items are added in rising order. A cell that has one from
  /// `unless_from` on does not get this one too.
  void add(Index item, const Point<3>& point, double reach, Index unless_from) {
    const Cell low = cell_of(point.array() - reach);
    const Cell sides = cell_of(point.array() + reach) - low;
    for (int corner = 0; corner < 8; ++corner) {
      const Cell offset(corner & 1, (corner >> 1) & 1, corner >> 2);
      if ((offset > sides).any()) continue;
      IndexList& items = items_at(key_of(low + offset));
      if (size_of(items) < capacity_ && (items.empty() || items.back() < unless_from)) {
        items.push_back(item);
      }
    }
  }
  void add(Index item, const Point<3>& point, double reach) { add(item, point, reach, item); }

  /// In the order in which they were added.
  [[nodiscard]] const IndexList& near(const Point<3>& point) const {
    return lists_[slots_[slot_of(key_of(cell_of(point)))].list];
  }

 private:
  using Cell = Eigen::Array<std::int64_t, 3, 1>;

  [[nodiscard]] Cell cell_of(const Eigen::Array3d& point) const {
    // From a positive number, truncation is the floor. Cells beyond the limit are one.
    constexpr double limit = 0x1p44;
    return ((point * per_length_).max(-limit).min(limit) + (limit + 0.5)).cast<std::int64_t>();
  }

  static std::uint64_t key_of(const Cell& cell) {
    const auto bits = cell.cast<std::uint64_t>();
    return (bits[0] * 0x9e3779b97f4a7c15) + (bits[1] * 0xc2b2ae3d27d4eb4f) +
           (bits[2] * 0x165667b19e3779f9);
  }

  // Most queries find nothing. Open addressing tells that several times sooner than
  // std::unordered_map, and they are the greater part of finding legs.
  struct Slot {
    std::uint64_t key = 0;
    /// 0, which stays empty, if the slot is free.
    std::size_t list = 0;
  };

  [[nodiscard]] std::size_t slot_of(std::uint64_t key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (key >> 32) & mask;
    while (slots_[slot].list != 0 && slots_[slot].key != key) slot = (slot + 1) & mask;
    return slot;
  }

  IndexList& items_at(std::uint64_t key) {
    if (4 * lists_.size() > slots_.size()) {
      for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.list != 0) slots_[slot_of(slot.key)] = slot;
      }
    }
    Slot& slot = slots_[slot_of(key)];
    if (slot.list == 0) {
      slot = {key, lists_.size()};
      lists_.emplace_back();
    }
    return lists_[slot.list];
  }

  double per_length_;
  Index capacity_;
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<IndexList> lists_ = std::vector<IndexList>(1);
};

/// Points in groups of that radius around the peaks of their density.
struct Peaks {
  IndexList labels;
  /// The densest first.
  std::vector<Point<3>> centres;
};

Peaks find_peaks(const std::vector<Point<3>>& points, double radius, Checkpoint& checkpoint);

}  // namespace trajkit::legs
