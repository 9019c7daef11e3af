#pragma once

#include "core/memory.hpp"
#include "motion/geometry/kernels/correspondences.hpp"
#include "motion/random.hpp"
#include "motion/scene.hpp"

namespace trajkit::motion {

struct FramePair {
  Index first, second;
};

/// Always a multiple of `kernels::lane_block`.
using FramePairs = std::vector<FramePair>;

/// Pairs all along the clip, with gaps that suit how long these tracks last. The more of them is
/// unseen, the more pairs there are. Here and below, each track must be seen in two frames.
FramePairs spread_pairs(const Scene& scene, const IndexList& tracks, Random& random);

/// Pairs that see the first of these tracks, and as many of the others as there is room for.
FramePairs pairs_that_see(const Scene& scene, const IndexList& tracks);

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

  /// The summed weight of the pairs that see the track, from 0 to 1.
  [[nodiscard]] float seen_share(Index track) const { return seen_shares_[track]; }

 private:
  Index size_, pairs_;
  float mean_gap_ = 0;
  Aligned<float> values_;
  std::vector<float> seen_shares_;
};

}  // namespace trajkit::motion
