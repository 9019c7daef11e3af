#pragma once

#include <vector>

#include "routes/legs/votes.hpp"

namespace trajkit::legs {

/// The nodes at which this log alone suggests that legs end, for the fleet to vote on.
IndexList propose_cuts(const Fixes& fixes, const Path& path);

/// The nodes at which legs end, in order.
IndexList choose_cuts(const Fixes& fixes, const Path& path, const std::vector<Pass>& passes);

}  // namespace trajkit::legs
