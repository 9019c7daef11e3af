#pragma once

#include <algorithm>
#include <string_view>

#include "core/parallel_for.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Calls `body(i, checkpoint)` for each trajectory, in parallel. It takes `work` nanoseconds a
/// point.
template <class Body>
void each_trajectory(std::string_view stage, const Trajectories& set, double work,
                     const Execution& execution, Body body) {
  const IndicesView offsets = set.offsets();
  const auto starting_from = [&](Index row) {
    return std::lower_bound(offsets.begin(), offsets.end(), row) - offsets.begin();
  };
  parallel_ranges(stage, set.count(), work, execution,
                  [&](Index begin, Index end, Checkpoint& checkpoint) {
                    for (Index i = starting_from(begin); offsets[i] < end; ++i) body(i, checkpoint);
                  });
}

}  // namespace trajkit
