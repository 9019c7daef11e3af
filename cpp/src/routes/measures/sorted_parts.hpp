#pragma once

#include <vector>

#include "routes/measures/kernels/offsets.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// A planar set as the shorter side of pairs: in order of size, and summarised for the kernels.
///
/// Equal sizes are ordered by their coordinates. That settles which of two such trajectories is the
/// part, so that a value does not depend on the order of the arguments even in its last bit.
class SortedParts {
 public:
  /// Leaves out trajectories of more than `max_size` points, which no route could hold.
  SortedParts(const Trajectories& set, Index max_size, bool both_directions,
              const Execution& execution);

  [[nodiscard]] Index count() const { return static_cast<Index>(order_.size()); }
  [[nodiscard]] int directions() const { return static_cast<int>(directions_.size()); }
  /// The place in the set, and the size, of the part of that rank.
  [[nodiscard]] Index index(Index rank) const { return order_[rank].index; }
  [[nodiscard]] Index size(Index rank) const { return order_[rank].size; }

  /// The number of parts that sort before `route`, or before it and with it.
  [[nodiscard]] Index count_before(const MatrixView& route, bool or_equal) const;

  /// Ranks from `begin` to `end`, which all have one size. Direction 1 is reversed.
  [[nodiscard]] kernels::Parts parts(Index begin, Index end, int direction) const;

 private:
  struct Key {
    Index size;
    double x;  ///< of the first point; it settles most ties without a look at the points
    Index index;
  };
  struct Direction {
    Trajectories set;
    std::vector<const double*> points;
    std::vector<const double*> coarse;
    Matrix coarse_points;
    Matrix summaries;
  };

  [[nodiscard]] Direction direction_of(const Trajectories& set, const Execution& execution) const;

  std::vector<Key> order_;
  std::vector<Direction> directions_;
};

}  // namespace trajkit
