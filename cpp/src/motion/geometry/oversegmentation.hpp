#pragma once

#include <optional>
#include <vector>

#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// Clusters the tracks of a sample into *pieces*, each in rising order: more clusters than there
/// are motions, so that each holds only one. It takes those that are seen and `wanted`, or all if
/// those are too few.
///
/// It is agglomerative: the next merge is that with the largest A(a, b) / (A(a) A(b)), for the
/// summed affinity A between two groups and their totals (Bonald and others, 2018).
std::vector<IndexList> oversegment(const TrackBatch& sample, const Eigen::ArrayX<bool>& wanted,
                                   std::optional<Index> n_motions, const Execution& execution);

/// Splits the pieces whose residuals are far above the median piece's. Small bodies have more
/// affinity for each other than for a large one, and so tend to share a piece.
///
/// It also lowers the `weights` of the tracks that fit their piece badly.
void split_poor_fits(const TrackBatch& sample, std::vector<IndexList>& pieces,
                     std::vector<float>& weights, const Execution& execution);

}  // namespace trajkit::motion
