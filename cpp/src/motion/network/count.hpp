#pragma once

#include <vector>

#include "motion/dendrogram.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

/// The number of groups, from 1 to 6, at which to cut a dendrogram over `tracks`: the k that
/// minimises the mean of log(residual) + k log(1.35).
///
/// The residuals are from a plane through each group's mean track. A full subspace of rank 4 holds
/// two simple motions as easily as one, and counted far worse.
Index count_motions(const Scene& scene, const std::vector<Index>& tracks, const Dendrogram& ward,
                    const Model& model, const Execution& execution);

}  // namespace trajkit::motion
