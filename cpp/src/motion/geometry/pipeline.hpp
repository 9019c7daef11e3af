#pragma once

// The two segmentations by two-view geometry. Both take the tracks that are seen in two frames or
// more, and number the motions in no particular order.

#include "motion/geometry/classifier.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// A sample of at most this many tracks is clustered, and the others are assigned to the result.
inline constexpr Index max_sample_size = 1200;

/// The classifiers remove outliers, merge the pieces of an over-segmentation, and assign tracks. If
/// the merges are uncertain, it starts again from another sample, and keeps the least uncertain of
/// up to `attempts`.
Segmentation segment_with_classifier(const Scene& scene, const IndexList& usable,
                                     const SegmentOptions& options, const Classifier& classifier,
                                     int attempts, const Execution& execution);

/// Spectral clustering of the pieces. Each track joins the motion that it has most affinity for.
Segmentation segment_spectrally(const Scene& scene, const IndexList& usable,
                                const SegmentOptions& options, const Execution& execution);

}  // namespace trajkit::motion
