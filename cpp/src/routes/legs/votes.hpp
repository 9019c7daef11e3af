#pragma once

#include <vector>

#include "routes/legs/path.hpp"

namespace trajkit::legs {

/// One log going by a spot at which some vehicle stays or turns.
struct Pass {
  Index node = 0;
  /// Passes that come to one spot from one direction share it, and vote together.
  Index approach = 0;
  /// The mean evidence of those.
  double vote = 0;
};

/// For each log, its passes of the spots in the order of their nodes.
std::vector<std::vector<Pass>> count_votes(const std::vector<Path>& paths,
                                           const std::vector<Point<3>>& spots, double radius,
                                           const Execution& execution);

}  // namespace trajkit::legs
