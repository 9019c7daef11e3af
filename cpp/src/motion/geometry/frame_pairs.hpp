#pragma once

#include <vector>

#include "core/index_list.hpp"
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

}  // namespace trajkit::motion
