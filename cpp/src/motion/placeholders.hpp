#pragma once

#include <optional>

#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// A copy of the tracks with NaN for each placeholder, or nothing if they hold none.
///
/// A placeholder, such as (0, 0) or (-9999, -9999), stands for an unseen point. It is told from a
/// position by how tracks get there: they jump to exactly that value and back, or are padded with
/// it throughout. Tracks with none cost one comparison for each coordinate.
std::optional<Matrix> mask_placeholders(const Tracks& tracks, const Execution& execution);

}  // namespace trajkit::motion
