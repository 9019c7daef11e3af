#pragma once

#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

/// Ward's method takes 36 MB for this many, and grows with the square.
inline constexpr Index max_ward_tracks = 3000;

/// Ward's method on the features of a sample. Each other usable track joins the nearest mean.
Indices group_by_features(const Scene& scene, const IndexList& usable, Index n_motions,
                          const Model& model, const Execution& execution);

}  // namespace trajkit::motion
