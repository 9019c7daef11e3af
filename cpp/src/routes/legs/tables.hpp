#pragma once

#include "routes/legs/groups.hpp"
#include "trajkit/find_routes.hpp"

namespace trajkit::legs {

/// The result as users get it.
Routes tabulate(const Logs& logs, const Cutting& cutting, const Groups& routes, const Areas& places,
                const Settings& settings);

}  // namespace trajkit::legs
