#pragma once

#include "trajkit/trajectories.hpp"

namespace trajkit::clustering {

/// A polyline for each resampled route that retraces most of itself, as a ferry's does. It tells
/// where the route goes, whatever its phase and its number of laps: the root mean square distance
/// between two is the sliced Wasserstein distance between the routes' points. It also tells the
/// two directions round a loop apart, unless `either_direction`. Any other route gets one point.
Trajectories lap_signatures(const Trajectories& routes, const Vector& radii, bool either_direction,
                            const Execution& execution);

}  // namespace trajkit::clustering
