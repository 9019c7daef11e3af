#include "motion/geometry/models.hpp"

#include <algorithm>

#include "core/dispatch.hpp"
#include "motion/geometry/kernels/views.hpp"

namespace trajkit::motion {

Models::Models(Index pairs, const Execution& execution)
    : kernel_(&kernel_for<kernels::FitKernels>(execution)),
      pairs_(pairs),
      values_(kernels::model_rows * pairs) {}

void Models::fit(const Views& views, const Members& tracks, const std::vector<float>& weights) {
  const Index size = size_of(tracks);
  room_.resize(std::max<std::size_t>(room_.size(), ((2 * pairs_) + 1) * size));
  kernel_->fit(views.from(0), {tracks.data(), weights.data(), size}, room_.data(), values_.data());
}

Misfit Models::misfit(const Views& views, Index track) const {
  Misfit found;
  kernel_->measure(views.from(0), &track, 1, values_.data(), found.data());
  return found;
}

Misfits Models::misfits(const Views& views, const Members& tracks) const {
  Misfits found(tracks.size(), kernels::misfit_count);
  kernel_->measure(views.from(0), tracks.data(), found.rows(), values_.data(), found.data());
  return found;
}

Misfit Models::mean_misfit(const Views& views, const Members& tracks) const {
  const Misfits each = misfits(views, tracks);
  Misfit sum = Misfit::Zero();
  float total = 0;
  for (Index i = 0; i < each.rows(); ++i) {
    const float weight = each(i, kernels::evidence) + 1e-6F;
    sum += weight * each.row(i);
    total += weight;
  }
  sum /= total;
  sum[kernels::evidence] = total / static_cast<float>(each.rows());
  return sum;
}

}  // namespace trajkit::motion
