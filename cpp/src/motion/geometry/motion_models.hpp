#pragma once

#include <vector>

#include "motion/geometry/correspondences.hpp"

namespace trajkit::motion {

/// The log residuals of a track, or their mean over tracks. See `kernels::Residual`.
using Residuals =
    Eigen::Array<float, 1, kernels::residual_count, Eigen::RowMajor | Eigen::DontAlign>;
using ResidualRows = Eigen::Array<float, Eigen::Dynamic, kernels::residual_count, Eigen::RowMajor>;

/// The models of one motion: a translation, an affine map, a homography, a fundamental matrix and a
/// plane-plus-parallax subspace, in each frame pair.
class MotionModels {
 public:
  MotionModels(Index pairs, const Execution& execution);

  /// `weights` has one for each track of `matches`.
  void fit(const Correspondences& matches, const IndexList& tracks,
           const std::vector<float>& weights);

  [[nodiscard]] ResidualRows residual_rows(const Correspondences& matches,
                                           const IndexList& tracks) const;

  /// Each track counts by its weight, and by how much of it is seen.
  [[nodiscard]] Residuals mean_residuals(const Correspondences& matches, const IndexList& tracks,
                                         const std::vector<float>& weights) const;

  [[nodiscard]] Eigen::Map<const Eigen::ArrayXf> row(Index number) const {
    return {&values_[number * pairs_], pairs_};
  }

 private:
  const kernels::FitKernels* kernel_;
  Index pairs_;
  Aligned<float> values_;
  std::vector<float> scratch_;
};

}  // namespace trajkit::motion
