#include "motion/geometry/correspondences.hpp"

#include <cmath>

namespace trajkit::motion {

// In scene units. It keeps fourth powers of an outlier within single precision.
constexpr double max_scene_coordinate = 30;

Correspondences::Correspondences(const Scene& scene, const IndexList& tracks,
                                 const FramePairs& pairs)
    : size_(size_of(tracks)),
      pairs_(size_of(pairs)),
      values_(size_ * kernels::field_count * pairs_) {
  // A tracker drifts, so the variance of a step grows with its gap.
  std::vector<float> weights;
  float total = 0;
  for (const auto& [first, second] : pairs)
    total += weights.emplace_back(1 / static_cast<float>(second - first));
  for (float& weight : weights) weight /= total;
  mean_gap_ = static_cast<float>(pairs_) / total;
  float* row = values_.data();
  for (const Index track : tracks) {
    const auto pixels = scene.pixels(track);
    for (Index i = 0; i < pairs_; ++i) {
      Eigen::Array4d step;
      step << scene.to_units(pixels.row(pairs[i].first)).transpose(),
          scene.to_units(pixels.row(pairs[i].second)).transpose();
      if (std::isnan(step.sum())) continue;
      const Eigen::Array4f clamped =
          step.min(max_scene_coordinate).max(-max_scene_coordinate).cast<float>();
      for (Index field = 0; field < 4; ++field) row[(field * pairs_) + i] = clamped[field];
      row[(kernels::pair_weight * pairs_) + i] = weights[i];
    }
    seen_shares_.push_back(this->row(size_of(seen_shares_), kernels::pair_weight).sum());
    row += kernels::field_count * pairs_;
  }
}

}  // namespace trajkit::motion
