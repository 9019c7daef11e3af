#pragma once

#include <vector>

#include "trajkit/trajectories.hpp"

namespace trajkit {

struct Mover {
  Index index;
  double length;  ///< along the polyline
  double reach;   ///< the farthest that it gets from its first point
};

/// The trajectories that go somewhere, shortest first. Those that only jitter or drift about one
/// place are left out, however many they are. One pass over the points.
std::vector<Mover> find_movers(const Trajectories& set, const Execution& execution);

}  // namespace trajkit
