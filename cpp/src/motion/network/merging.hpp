#pragma once

#include <optional>
#include <vector>

#include "core/index_list.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

struct Merging {
  Indices motions;  ///< of each piece, from 0, or -1 for a piece of outliers
  /// About the share of the tracks that the edges expect to be in the wrong motion.
  double uncertainty;
};

/// Average linkage on the logits that two pieces have one motion.
Merging merge_pieces(const std::vector<IndexList>& pieces, const FloatMatrix& edge_logits,
                     std::optional<Index> n_motions);

}  // namespace trajkit::motion
