#pragma once

#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

struct Subspaces {
  /// For each motion, 2F rows and `rank` orthonormal columns. A motion with fewer tracks than that
  /// has zeros in the last ones.
  std::vector<Matrix> bases;

  /// The root mean square distance in pixels, over its seen frames, from each track to the subspace
  /// of its motion. NaN for a track with no motion.
  Vector residuals;
};

/// For each motion, the linear subspace that fits its seen pixels best. `labels` gives each track's
/// motion from 0, or -1 for none. A track that would take up a direction of its own is left out of
/// the fit. With gaps, the fit starts from `complete` and finds a local optimum. Time is linear in
/// the input.
Subspaces fit_subspaces(const Tracks& tracks, const Eigen::Ref<const Indices>& labels,
                        const Model& model, const Execution& execution = {});

}  // namespace trajkit::motion
