#pragma once

// SITs in the plane and on the Earth, written into room that the caller has made.

#include <vector>

#include "parallel_for.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// One trajectory to resample. The output has room for a point for each step of its length, and
/// for two more.
struct SitTask {
  const double* points;
  const double* times;  ///< or null
  Index size;
  double tolerance;  ///< from `step_tolerance`
  double* out_points;
  double* out_times;
  Index written = 0;
};

/// The length of the polyline; on the Earth, an upper bound on it.
double planar_length(const MatrixView& points, Checkpoint& checkpoint);
double geographic_length(const MatrixView& points, Frame frame, Checkpoint& checkpoint);

// The first point of each task has been written. No result depends on the other tasks.
void planar_sits(std::vector<SitTask>& tasks, int dimensions, double step, Checkpoint& checkpoint);
void geographic_sit(SitTask& task, int dimensions, Frame frame, double step,
                    Checkpoint& checkpoint);

/// Exact at both ends.
inline double interpolate(double from, double to, double fraction) {
  return fraction >= 1 ? to : from + (fraction * (to - from));
}

}  // namespace trajkit
