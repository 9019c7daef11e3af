#pragma once

#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// The columns of an embedding that come from the scene network.
inline constexpr Index scene_feature_count = 32;

/// Runs the scene network on a sample, and on further ones while it is in doubt.
Segmentation segment_with_network(const Scene& scene, const IndexList& usable,
                                  const SegmentOptions& options, const Execution& execution);

/// From the same attempts, a vector for each track: which pieces it moves with, in a random
/// projection. It has length 1, or 0 for a track that cannot be tested.
FloatMatrix scene_features(const Scene& scene, const Model& model, const Execution& execution);

}  // namespace trajkit::motion
