#pragma once

#include "routes/legs/legs.hpp"
#include "routes/legs/path.hpp"

namespace trajkit::legs {

/// The legs and halts of one log, which is cut at these nodes and at the places that are given.
Cutting cut_log(const Fixes& fixes, const Path& path, const IndexList& nodes,
                const Settings& settings, Checkpoint& checkpoint);

}  // namespace trajkit::legs
