#pragma once

#include "motion/geometry/preferences.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// A sample of at most this many tracks is clustered, and the others are assigned to the result.
inline constexpr Index max_sample_size = 1200;

/// Of a random sample of the tracks, which must be seen in two frames or more. Up to 200 of those
/// with `priority` are sure to be in it.
PreferenceAnalysis analyse_sample(const Scene& scene, IndexList tracks, IndexList priority,
                                  Random& random, const Execution& execution);

/// Spectral clustering of the pieces. Each track joins the motion that it has most affinity for.
Segmentation segment_spectrally(const Scene& scene, const IndexList& usable,
                                const SegmentOptions& options, const Execution& execution);

}  // namespace trajkit::motion
