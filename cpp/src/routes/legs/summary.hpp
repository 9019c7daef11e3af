#pragma once

#include <vector>

#include "trajkit/find_routes.hpp"

namespace trajkit::legs {

/// Numbers the legs of each vehicle, fills in the figures of routes and places, and returns the
/// flows. A route whose `typical_leg` is -1 gets the leg nearest its median length.
std::vector<Routes::Flow> summarise(std::vector<Routes::Leg>& legs,
                                    std::vector<Routes::Route>& routes,
                                    std::vector<Routes::Place>& places);

}  // namespace trajkit::legs
