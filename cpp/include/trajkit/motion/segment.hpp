#pragma once

#include <optional>

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// Groups the tracks by rigid motion, by Ward's method on their whitened features. It needs three
/// frames. Labels run from 0 for the largest motion; a track seen in fewer than two frames gets -1.
///
/// With no `n_motions`, it takes the count from 1 to 6 whose groups fit best for their number.
/// Above 3,000 tracks it groups a sample, and each other track follows its nearest in the sample.
Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution = {});

}  // namespace trajkit::motion
