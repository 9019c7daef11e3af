#pragma once

#include <cstdlib>
#include <optional>
#include <vector>

#include "core/index_list.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

inline double knob(const char* name, double value) {
  const char* v = getenv(name);
  return v ? atof(v) : value;
}

struct Merging {
  Indices motions;  ///< of each piece, from 0, or -1 for a piece of outliers
  /// About the share of the tracks that the edges expect to be in the wrong motion.
  double uncertainty;
};

/// Average linkage on the logits that two pieces have one motion.
Merging merge_pieces(const std::vector<IndexList>& pieces, const FloatMatrix& edge_logits,
                     std::optional<Index> n_motions, const Execution& execution);

}  // namespace trajkit::motion
