#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "parallel_for.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Arrays that the core made itself, on their way to becoming a set.
struct Storage {
  Matrix points;
  Indices offsets;
  Vector times;  ///< empty if there are none

  /// Calls `write(i, k, row)` for point k of each trajectory i, which takes `work` nanoseconds.
  template <class Write>
  void fill_rows(std::string_view stage, double work, const Execution& execution, Write write) {
    parallel_ranges(stage, points.rows(), work, execution, [&](Index begin, Index end, auto&) {
      Index i = std::upper_bound(offsets.begin(), offsets.end(), begin) - offsets.begin() - 1;
      for (Index row = begin; row < end; ++row) {
        if (row == offsets[i + 1]) ++i;
        write(i, row - offsets[i], &points(row, 0));
      }
    });
  }

  /// Takes the arrays over without checking them.
  Trajectories finish(Frame frame, std::optional<double> step) &&;
};

/// A planar copy with the points of each trajectory in reverse order, without times.
Trajectories reverse_each(const Trajectories& trajectories, const Execution& execution);

}  // namespace trajkit
