#pragma once

#include <vector>

#include "motion/hierarchy.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

/// The number of groups, from 1 to 6, at which to cut a hierarchy over `tracks`: that with the
/// least geometric mean of residuals, after a charge for each motion.
///
/// The residuals are from a plane through each group's mean track. A full subspace of rank 4 holds
/// two simple motions as easily as one, and counted far worse.
Index count_motions(const Scene& scene, const std::vector<Index>& tracks, const Hierarchy& ward,
                    const Model& model, const Execution& execution);

}  // namespace trajkit::motion
