#pragma once

#include <vector>

#include "motion/geometry/views.hpp"

namespace trajkit::motion {

/// Tracks of a sample, cut into more groups than there are motions so that each holds only one.
struct Pieces {
  std::vector<Members> members;  ///< each in rising order
  Eigen::MatrixXf links;         ///< the sum of the affinities between each two
  Eigen::MatrixXf bonds;         ///< the greatest of them
};

/// Cuts `tracks` into that many pieces. Two groups merge first if they have most affinity for the
/// product of their total affinities (Bonald and others, 2018), so a small body keeps its own piece.
Pieces cut_into_pieces(const FloatMatrix& affinities, const Members& tracks, Index count,
                       const Execution& execution);

}  // namespace trajkit::motion
