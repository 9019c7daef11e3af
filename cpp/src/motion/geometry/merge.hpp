#pragma once

#include <optional>
#include <vector>

#include "motion/geometry/classifier.hpp"
#include "motion/geometry/oversegmentation.hpp"
#include "motion/geometry/preference_analysis.hpp"

namespace trajkit::motion {

struct MergeResult {
  Indices motions;  ///< of each piece, from 0
  /// The weighted negative log-likelihood of the result: the sum of -w log p over the merges made
  /// and -w log(1 - p) over the pairs left apart, where p is the predicted probability of a merge
  /// and w the smaller group's share of the tracks.
  double uncertainty = 0;
};

/// Merges the two groups that are likeliest to be one motion, until that many are left or, with no
/// count, until no two are likely to be. `weights` has one for each track, for fitting.
MergeResult merge_pieces(const TrackBatch& sample, const Oversegmentation& pieces,
                         const std::vector<float>& weights, std::optional<Index> n_motions,
                         const Classifier& classifier, const Execution& execution);

}  // namespace trajkit::motion
