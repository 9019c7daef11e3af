#pragma once

// The points that are measured: a planar set's own, and Earth-centred ones for lon/lat.

#include <vector>

#include "parallel_for.hpp"
#include "routes/earth.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Point `row` of a trajectory in any frame; z is 0 in the plane.
inline Point<3> cartesian_point(const MatrixView& points, Index row, Frame frame) {
  const double third = points.cols() == 3 && frame != Frame::lonlat ? points(row, 2) : 0;
  if (frame == Frame::planar) return {points(row, 0), points(row, 1), third};
  return earth::position(points(row, 0), points(row, 1), third);
}

/// A planar set with the same step. It is the set itself if that is planar, else it has no times.
Trajectories to_cartesian(const Trajectories& set, const Execution& execution);

/// A planar copy of the chosen trajectories, with the same step and no times.
Trajectories to_cartesian(const Trajectories& set, const std::vector<Index>& chosen,
                          const Execution& execution);

}  // namespace trajkit
