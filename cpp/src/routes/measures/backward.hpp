#pragma once

// Reversing a SIT does not give the SIT of the reversed route: their points differ, and drift apart
// at every turn. So for `either_direction`, a route is also resampled from its last point.

#include <optional>

#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// The SITs of `given` from their last points, at the step of `forward`, which are those from the
/// first. Where the metric could not compare one in place of the forward SIT, it is that reversed.
Trajectories resample_backward(const Trajectories& given, const Trajectories& forward,
                               Metric metric, const Execution& execution);

/// The same if the measure asks for it, and `given` is not resampled already.
std::optional<Trajectories> backward_for(const Measure& measure, const Trajectories& given,
                                         const Trajectories& forward, const Execution& execution);

/// The measure for one direction.
inline Measure one_way(Measure measure) {
  measure.either_direction = false;
  return measure;
}

}  // namespace trajkit
