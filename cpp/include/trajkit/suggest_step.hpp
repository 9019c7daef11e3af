#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// A step for this set, to two significant digits: the coarsest that keeps near neighbours about
/// as close as any finer one does. It leaves 95% of the moving trajectories 4 points or more,
/// unless that would cost more than 2,000 points a moving trajectory on average.
///
/// A resampled set gives its own step, and a set in which nothing moves gives 1.
/// Costs one pass over the points, plus distances within a sample of bounded size.
double suggest_step(const Trajectories& trajectories, const Execution& execution = {});

}  // namespace trajkit
