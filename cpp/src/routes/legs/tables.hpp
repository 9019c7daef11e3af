#pragma once

#include <memory>

#include "routes/legs/model.hpp"

namespace trajkit::legs {

/// The result as users get it. `typical` has a leg for each of the model's last routes. If
/// `joins_stays`, a stay goes on from the end of one log to the start of the vehicle's next.
Routes tabulate(const Logs& logs, const Cutting& cutting, const IndexList& labels,
                const IndexList& typical, const RouteModel& model, const Settings& settings,
                bool joins_stays);

}  // namespace trajkit::legs
