#pragma once

#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// Evens out the spread of a scene's features, by (C + λ trace(C) I)^(-1/2) for their covariance C.
///
/// A turning motion spreads its features widely in two directions, and Ward's method would rather
/// cut that in half than heed a narrow gap to another motion.
class Whitening {
 public:
  /// `unseen` is the share of the scene's points that are unseen.
  Whitening(const FloatMatrix& features, double unseen, const Execution& execution);

  /// Leaves out the scaled-down half of each feature, which changes no group.
  [[nodiscard]] FloatMatrix operator()(const FloatMatrix& features) const;

 private:
  [[nodiscard]] FloatMatrix centred(const FloatMatrix& features) const;
  [[nodiscard]] FloatMatrix multiply(const FloatMatrix& left, const FloatMatrix& right) const;

  const Execution& execution_;
  Eigen::RowVectorXf mean_;
  FloatMatrix transform_;
};

}  // namespace trajkit::motion
