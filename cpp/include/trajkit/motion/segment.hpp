#pragma once

#include <optional>
#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

struct Segmentation {
  /// The motion of each track, from 0 for the largest. -1 if it is seen in fewer than two frames.
  Indices labels;

  /// For each motion, the linear subspace that fits its seen pixels best: 2F rows and `rank`
  /// orthonormal columns. A motion with fewer tracks than that has zeros in the last ones.
  std::vector<Matrix> subspaces;

  /// The root mean square distance in pixels, over its seen frames, from each track to the subspace
  /// of its motion. NaN for label -1.
  Vector residuals;
};

/// Groups the tracks by rigid motion, by Ward's method on their features. It needs three frames.
///
/// With no `n_motions`, it takes the count from 1 to 6 whose subspaces fit best for their number.
/// Above 3,000 tracks it groups a sample, and each other track follows its nearest in the sample.
Segmentation segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                     const Execution& execution = {});

}  // namespace trajkit::motion
