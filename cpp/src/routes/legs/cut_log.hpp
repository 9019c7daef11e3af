#pragma once

#include "routes/legs/cuts.hpp"
#include "routes/legs/legs.hpp"

namespace trajkit::legs {

/// The legs and halts of one log, which is cut at these nodes and at the places that are given.
Cutting cut_log(const Fixes& fixes, const Path& path, const std::vector<NodeCut>& nodes,
                const Settings& settings, bool needs_shapes, Checkpoint& checkpoint);

}  // namespace trajkit::legs
