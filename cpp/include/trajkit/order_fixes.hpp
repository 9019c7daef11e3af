#pragma once

#include <cstdint>
#include <vector>

#include "trajkit/arrays.hpp"
#include "trajkit/execution.hpp"

namespace trajkit {

using OwnersView = Eigen::Map<const Eigen::Matrix<std::int32_t, Eigen::Dynamic, 1>>;

/// A way in which a clock goes back by `period`. It stays within one `cycle`, counted from time 0,
/// and comes to a time from `earliest` to `latest` in that.
struct Wrap {
  double period = 0;
  double cycle = 0;
  double earliest = 0;
  double latest = 0;
};

/// What shows that a clock is wrong: the rows make a smooth path, and their times do not.
struct ClockCheck {
  /// A position for each row, or none to take the times as they are.
  MatrixView points{nullptr, 0, 2};
  /// They are longitude and latitude.
  bool degrees = false;
  /// In the unit of the points, or in degrees of latitude. A shorter detour may be jitter.
  double least_detour = 0;
  /// The first that fits is taken.
  // NOLINTNEXTLINE(readability-redundant-member-init): without it, GCC warns of `{points}`.
  std::vector<Wrap> wraps = {};
};

/// Trajectory i is made of the rows `rows[offsets[i]]` to `rows[offsets[i + 1] - 1]`, or of none.
struct FixOrder {
  Indices rows;
  Indices offsets;
  /// What to add to the time of each row of the table, or NaN if it is a placeholder. Empty if no
  /// time is wrong.
  Vector corrections;
  /// The trajectories whose times contradict their rows in a way that no correction explains.
  std::vector<Index> contradicted;
};

/// Sorts the rows of a table of fixes by trajectory and then by time. docs/reference/cleaning.md
/// has the rules.
///
/// `owners` has a number below `size` for each row, or -1 to leave the row out. `times` has one for
/// each row, or is empty. Equal times keep the order of their rows, or its reverse if the newest
/// come first. A row whose time is NaN keeps its place if the others of its trajectory are in
/// order. If they are not, it has no place, and is left out.
/// Time is linear where each trajectory's rows are in order, however they are interleaved.
FixOrder order_fixes(const OwnersView& owners, Index size, const VectorView& times,
                     const ClockCheck& check, const Execution& execution = {});

inline FixOrder order_fixes(const OwnersView& owners, Index size, const VectorView& times,
                            const Execution& execution = {}) {
  return order_fixes(owners, size, times, ClockCheck{}, execution);
}

}  // namespace trajkit
