#pragma once

#include <vector>

#include "motion/geometry/views.hpp"

namespace trajkit::motion {

/// How far a track, or tracks on average, lie from the models of a motion. See `kernels::Misfit`.
using Misfit = Eigen::Array<float, 1, kernels::misfit_count, Eigen::RowMajor | Eigen::DontAlign>;
using Misfits = Eigen::Array<float, Eigen::Dynamic, kernels::misfit_count, Eigen::RowMajor>;

/// A shift, an affine map, a homography, a fundamental matrix and a subspace, in each frame pair.
class Models {
 public:
  Models(Index pairs, const Execution& execution);

  /// `weights` has one for each track of the views.
  void fit(const Views& views, const Members& tracks, const std::vector<float>& weights);

  [[nodiscard]] Misfit misfit(const Views& views, Index track) const;
  [[nodiscard]] Misfits misfits(const Views& views, const Members& tracks) const;

  /// Each track counts by how much evidence there is for it.
  [[nodiscard]] Misfit mean_misfit(const Views& views, const Members& tracks) const;

  [[nodiscard]] Eigen::Map<const Eigen::ArrayXf> row(Index number) const {
    return {&values_[number * pairs_], pairs_};
  }

 private:
  const kernels::FitKernels* kernel_;
  Index pairs_;
  Aligned<float> values_;
  std::vector<float> room_;
};

}  // namespace trajkit::motion
