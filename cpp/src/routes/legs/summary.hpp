#pragma once

#include <vector>

#include "trajkit/find_routes.hpp"

namespace trajkit::legs {

/// Fills in the counts and figures of routes and places from these legs, and returns their flows.
/// Each route has a leg. One whose `typical_leg` is -1 gets the leg nearest its median length.
std::vector<Routes::Flow> summarise(const std::vector<Routes::Leg>& legs,
                                    std::vector<Routes::Route>& routes,
                                    std::vector<Routes::Place>& places);

}  // namespace trajkit::legs
