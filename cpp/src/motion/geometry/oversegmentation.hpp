#pragma once

#include <vector>

#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// Clusters `tracks` into that many pieces, each in rising order. It is agglomerative: the next
/// merge is that with the largest A(a, b) / (A(a) A(b)), for the summed affinity A between two
/// groups and their totals (Bonald and others, 2018).
std::vector<IndexList> oversegment(const FloatMatrix& affinities, const IndexList& tracks,
                                   Index count, const Execution& execution);

/// Splits the pieces whose residuals are far above the median piece's. Small bodies have more
/// affinity for each other than for a large one, and so tend to share a piece.
///
/// It also lowers the `weights` of the tracks that fit their piece badly.
void split_poor_fits(const TrackBatch& sample, std::vector<IndexList>& pieces,
                     std::vector<float>& weights, const Execution& execution);

/// The tracks of a sample in *pieces*: more clusters than there are motions, so that each holds
/// only one.
struct Oversegmentation {
  Oversegmentation(const FloatMatrix& affinities, std::vector<IndexList> cut,
                   const Execution& execution);

  std::vector<IndexList> members;
  Eigen::MatrixXf affinity_sums;    ///< the sum of the affinities between each two
  Eigen::MatrixXf affinity_maxima;  ///< the greatest of them
};

}  // namespace trajkit::motion
