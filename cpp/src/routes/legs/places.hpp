#pragma once

#include "routes/legs/groups.hpp"

namespace trajkit::legs {

/// Gives every end that has no place a provisional one, numbered after those that are given. An end
/// becomes closed if most at its place are. Returns the centres of all.
std::vector<Point<3>> gather_ends(std::vector<Leg>& legs, const Settings& settings,
                                  const Execution& execution);

/// Keeps the places at which routes end, or many legs do, and numbers them from the busiest. An end
/// near that of its route takes the route's place, and any other keeps its own or gets -1.
Areas settle_places(Cutting& cutting, Groups& routes, const std::vector<Point<3>>& centres,
                    const Settings& settings);

}  // namespace trajkit::legs
