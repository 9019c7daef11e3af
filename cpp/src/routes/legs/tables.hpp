#pragma once

#include "routes/legs/groups.hpp"
#include "trajkit/find_routes.hpp"

namespace trajkit::legs {

/// The result as users get it. `vehicles` has one for each log.
Routes tabulate(const Logs& logs, const Cutting& cutting, const Groups& routes, const Areas& places,
                const IndexList& vehicles, const Settings& settings, const Execution& execution);

}  // namespace trajkit::legs
