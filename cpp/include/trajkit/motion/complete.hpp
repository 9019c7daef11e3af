#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// The tracks with their gaps filled from the motion of their groups. `labels` gives each track's
/// motion from 0, or -1 for none, as `segment` does. Seen entries never change.
///
/// A track takes the steps that the tracks of its motion take, near it and at its depth. Where it
/// has no motion, or none of that is seen, it is filled from its own basis as below.
Matrix complete(const Tracks& tracks, const Eigen::Ref<const Indices>& labels, const Model& model,
                const Execution& execution = {});

/// The tracks with their gaps filled, each from its own estimated basis B.
///
/// B comes from the longest visible run. The missing entries are those that minimise |x - B B⁺ x|²,
/// then B is estimated again from the filled track. What B leaves unexplained beside a gap is
/// carried across it, so that the filling meets the track. Seen entries never change. A track seen
/// in fewer than three frames fits any basis, and keeps its gaps.
Matrix complete(const Tracks& tracks, const Model& model, const Execution& execution = {});

}  // namespace trajkit::motion
