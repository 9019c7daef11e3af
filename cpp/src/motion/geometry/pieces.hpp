#pragma once

#include <vector>

#include "motion/geometry/survey.hpp"

namespace trajkit::motion {

/// Cuts `tracks` into that many pieces, each in rising order. Two groups merge first if they have
/// most affinity for the product of their total affinities (Bonald and others, 2018).
std::vector<Members> cut_into_pieces(const FloatMatrix& affinities, const Members& tracks,
                                     Index count, const Execution& execution);

/// Cuts those pieces again that lie far further from their models than most do. Small bodies have
/// more affinity for each other than for a large one, and so tend to share a piece.
///
/// It also lowers the `weights` of the tracks that fit their piece badly.
void split_misfits(const Batch& sample, std::vector<Members>& pieces, std::vector<float>& weights,
                   const Execution& execution);

/// Tracks of a sample, in more groups than there are motions so that each holds only one.
struct Pieces {
  Pieces(const FloatMatrix& affinities, std::vector<Members> cut, const Execution& execution);

  std::vector<Members> members;
  Eigen::MatrixXf links;  ///< the sum of the affinities between each two
  Eigen::MatrixXf bonds;  ///< the greatest of them
};

}  // namespace trajkit::motion
