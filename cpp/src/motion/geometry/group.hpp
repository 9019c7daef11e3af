#pragma once

// The two ways to group by geometry. Both take the tracks that are seen in two frames or more, and
// number the motions in no particular order.

#include "motion/geometry/advisor.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// So many tracks are grouped, and the others follow them.
inline constexpr Index most_surveyed = 1200;

/// The advisor screens out strays, merges pieces and assigns tracks. If it doubts the result, it
/// starts again from another sample, and takes the least doubtful of up to `attempts`.
Segmentation group_with_advice(const Scene& scene, const Members& usable,
                               const SegmentOptions& options, const Advisor& advisor, int attempts,
                               const Execution& execution);

/// A spectral cut of the pieces. Each track joins the motion that it has most affinity for.
Segmentation group_spectrally(const Scene& scene, const Members& usable,
                              const SegmentOptions& options, const Execution& execution);

}  // namespace trajkit::motion
