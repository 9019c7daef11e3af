#include "motion/geometry/motion_models.hpp"

#include <algorithm>

#include "core/dispatch.hpp"

namespace trajkit::motion {

MotionModels::MotionModels(Index pairs, const Execution& execution)
    : kernel_(&kernel_for<kernels::FitKernels>(execution)),
      pairs_(pairs),
      values_(kernels::model_rows * pairs) {}

void MotionModels::fit(const Correspondences& matches, const IndexList& tracks,
                       const std::vector<float>& weights) {
  const Index size = size_of(tracks);
  scratch_.resize(std::max<std::size_t>(scratch_.size(), ((2 * pairs_) + 1) * size));
  kernel_->fit(matches.from(0), {tracks.data(), weights.data(), size}, scratch_.data(),
               values_.data());
}

ResidualRows MotionModels::residual_rows(const Correspondences& matches,
                                         const IndexList& tracks) const {
  ResidualRows found(tracks.size(), kernels::residual_count);
  kernel_->measure(matches.from(0), tracks.data(), found.rows(), values_.data(), found.data());
  return found;
}

Residuals MotionModels::mean_residuals(const Correspondences& matches, const IndexList& tracks,
                                       const std::vector<float>& weights) const {
  const ResidualRows each = residual_rows(matches, tracks);
  Residuals sum = Residuals::Zero();
  float total = 0;
  for (Index i = 0; i < each.rows(); ++i) {
    const float weight = (each(i, kernels::total_weight) * weights[tracks[i]]) + 1e-9F;
    sum += weight * each.row(i);
    total += weight;
  }
  return sum / total;
}

}  // namespace trajkit::motion
