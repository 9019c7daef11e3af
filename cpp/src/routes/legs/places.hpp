#pragma once

#include "routes/legs/groups.hpp"

namespace trajkit::legs {

/// Gives every end that has no place a provisional one, numbered after those of `settings`. An end
/// becomes closed if most at its place are. Returns the centres of all.
std::vector<Point<3>> gather_ends(std::vector<Leg>& legs, const Settings& settings,
                                  const Execution& execution);

/// Adds to `settings` the provisional places at which routes end, or many legs do, from the
/// busiest. Each end then gets the place that it lies in, or -1, and is closed if it is near its
/// route's.
void settle_places(std::vector<Leg>& legs, Groups& routes, const std::vector<Point<3>>& centres,
                   Settings& settings);

}  // namespace trajkit::legs
