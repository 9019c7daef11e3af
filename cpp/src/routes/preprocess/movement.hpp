#pragma once

#include <vector>

#include "trajkit/trajectories.hpp"

namespace trajkit {

struct MovingTrajectory {
  Index index;
  double length;        ///< along the polyline
  double displacement;  ///< the farthest that it gets from its first point
};

/// The trajectories that go somewhere, shortest first. Those that only jitter or drift about one
/// place are left out, however many they are. One pass over the points.
std::vector<MovingTrajectory> find_moving(const Trajectories& set, const Execution& execution);

}  // namespace trajkit
