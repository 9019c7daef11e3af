#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Step-invariant trajectories (SIT; Li, Lin, Zhao and Rangwala, 2017).
///
/// Emits the first point, then each next place on the polyline that is `step` away from the last
/// one in a straight line. What is left at the end, shorter than a step, is dropped. Times are
/// interpolated. For lon/lat, `step` is in metres and the result is lon/lat again.
///
/// A set that already has this step is returned as it is; one with another step is an error.
/// Time is linear in points read plus points written.
Trajectories resample(const Trajectories& trajectories, double step,
                      const Execution& execution = {});

}  // namespace trajkit
