#pragma once

#include <optional>
#include <vector>

#include "motion/geometry/advisor.hpp"
#include "motion/geometry/pieces.hpp"
#include "motion/geometry/survey.hpp"

namespace trajkit::motion {

struct Merged {
  Indices motions;  ///< of each piece, from 0
  /// How unlikely the advisor found what was merged and what was left apart: the sum of their
  /// negative log-probabilities, each times the share of the tracks at stake.
  double doubt = 0;
};

/// Merges the two groups that are likeliest to be one motion, until that many are left or, with no
/// count, until no two are likely to be. `weights` has one for each track, for fitting.
Merged merge_pieces(const Batch& sample, const Pieces& pieces, const std::vector<float>& weights,
                    std::optional<Index> n_motions, const Advisor& advisor,
                    const Execution& execution);

}  // namespace trajkit::motion
