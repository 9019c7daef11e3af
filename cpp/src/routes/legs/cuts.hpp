#pragma once

#include <vector>

#include "routes/legs/votes.hpp"

namespace trajkit::legs {

/// The nodes at which this log alone suggests that legs end, for the fleet to vote on.
IndexList propose_cuts(const Path& path);

/// The nodes at which legs end, in order. A trip that is already cut needs more evidence.
IndexList choose_cuts(const Path& path, const std::vector<Pass>& passes, bool is_trip);

}  // namespace trajkit::legs
