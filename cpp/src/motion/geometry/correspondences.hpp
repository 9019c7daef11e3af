#pragma once

#include "core/memory.hpp"
#include "motion/geometry/frame_pairs.hpp"
#include "motion/geometry/kernels/correspondences.hpp"

namespace trajkit::motion {

/// The point correspondences of some tracks in some frame pairs, in scene units and laid out for
/// the kernels.
class Correspondences {
 public:
  Correspondences(const Scene& scene, const IndexList& tracks, const FramePairs& pairs);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index pairs() const { return pairs_; }

  /// In frames, and weighted as the pairs are.
  [[nodiscard]] float mean_gap() const { return mean_gap_; }

  /// The tracks from that one on.
  [[nodiscard]] kernels::Correspondences from(Index track) const {
    return {values_.data() + (track * kernels::field_count * pairs_), pairs_};
  }

  [[nodiscard]] Eigen::Map<const Eigen::ArrayXf> row(Index track, Index field) const {
    return {from(track).data + (field * pairs_), pairs_};
  }

  [[nodiscard]] bool seen(Index track, Index pair) const {
    return row(track, kernels::pair_weight)[pair] > 0;
  }

 private:
  Index size_, pairs_;
  float mean_gap_ = 0;
  Aligned<float> values_;
};

}  // namespace trajkit::motion
