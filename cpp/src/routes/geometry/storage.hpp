#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "core/parallel_for.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Arrays that the core made itself, on their way to becoming a set.
struct Storage {
  Matrix points;
  Indices offsets;
  Vector times;  ///< empty if there are none

  /// A set over these buffers, which are not checked. It keeps `owner` alive.
  static Trajectories unchecked(const Buffers& buffers, std::shared_ptr<const void> owner);

  /// Room for trajectories at these offsets, with the dimensions of `set`, and times if it has any.
  static Storage like(const Trajectories& set, Indices offsets);

  /// The points and times of `set`, not copied, and cut at other offsets.
  static Trajectories with_offsets(const Trajectories& set, Indices offsets);

  /// Calls `write(i, k, count, row)` for runs of points from point k of trajectory i on, until all
  /// rows are written. A point takes `work` nanoseconds.
  template <class Write>
  void fill_runs(std::string_view stage, double work, const Execution& execution, Write write) {
    parallel_ranges(stage, points.rows(), work, execution, [&](Index begin, Index end, auto&) {
      Index i = std::upper_bound(offsets.begin(), offsets.end(), begin) - offsets.begin() - 1;
      for (Index row = begin; row < end; row = offsets[++i]) {
        write(i, row - offsets[i], std::min(offsets[i + 1], end) - row, &points(row, 0));
      }
    });
  }

  /// The same with `write(i, k, row)` for each point.
  template <class Write>
  void fill_rows(std::string_view stage, double work, const Execution& execution, Write write) {
    fill_runs(stage, work, execution, [&](Index i, Index first, Index count, double* to) {
      for (Index k = 0; k < count; ++k) write(i, first + k, to + (k * points.cols()));
    });
  }

  /// Takes the arrays over without checking them.
  Trajectories finish(Frame frame, std::optional<double> step) &&;
};

/// One trajectory of a set, perhaps from its last point to its first.
struct Member {
  const Trajectories& set;
  Index index;
  bool reversed = false;
};

/// A copy of `member(i)` for each i below `size`. All have the frame, step and times of `like`.
Trajectories gather(const Trajectories& like, Index size, const Execution& execution,
                    const std::function<Member(Index)>& member);

/// A copy with the points and times of each trajectory in reverse order.
Trajectories reverse_each(const Trajectories& trajectories, const Execution& execution);

}  // namespace trajkit
