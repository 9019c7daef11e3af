#pragma once

#include <cstdint>

#include "trajkit/arrays.hpp"
#include "trajkit/execution.hpp"

namespace trajkit {

using OwnersView = Eigen::Map<const Eigen::Matrix<std::int32_t, Eigen::Dynamic, 1>>;

/// Trajectory i is made of the rows `rows[offsets[i]]` to `rows[offsets[i + 1] - 1]`, or of none.
struct FixOrder {
  Indices rows;
  Indices offsets;
};

/// Sorts the rows of a table of fixes by trajectory and then by time, stably.
///
/// `owners` has a number below `size` for each row, or -1 to leave the row out. `times` has one for
/// each row, or is empty. A row whose time is NaN keeps its place if the others of its trajectory
/// are in order. If they are not, it has no place, and is left out.
/// Time is linear where each trajectory's rows are in order, however they are interleaved.
FixOrder order_fixes(const OwnersView& owners, Index size, const VectorView& times,
                     const Execution& execution = {});

}  // namespace trajkit
