#pragma once

// SITs in the plane and on the Earth, written into room that the caller has made.

#include <vector>

#include "core/parallel_for.hpp"
#include "routes/geometry/kernels/places.hpp"
#include "routes/preprocess/kernels/walks.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// One trajectory to resample, as rows of `WalkBuffers`. Its first point has been written, and
/// there is room for one more for each step of its length, and a spare.
struct SitTask {
  Index first_row;
  Index last_row;
  double tolerance;  ///< from `step_tolerance`
  Index out_row;     ///< the next to be written
  Index spare_row;   ///< the last of its room, which no point of it will take
};

/// The length of the polyline; on the Earth, an upper bound on it.
double planar_length(const MatrixView& points, Checkpoint& checkpoint);
double geographic_length(const MatrixView& points, Frame frame, Checkpoint& checkpoint);

// No result depends on the other tasks, or on the kernel.
void planar_sits(std::vector<SitTask>& tasks, const kernels::WalkBuffers& buffers, double step,
                 const kernels::WalkKernel& kernel, Checkpoint& checkpoint);
void geographic_sit(SitTask& task, const kernels::WalkBuffers& buffers, Frame frame, double step,
                    const kernels::PlaceKernel& kernel, Checkpoint& checkpoint);

}  // namespace trajkit
