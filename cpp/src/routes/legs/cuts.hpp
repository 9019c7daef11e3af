#pragma once

#include <optional>
#include <vector>

#include "routes/legs/votes.hpp"

namespace trajkit::legs {

/// The nodes at which this log alone suggests that legs end, for the fleet to vote on.
IndexList propose_cuts(const Path& path);

struct NodeCut {
  Index node = 0;
  /// The spot at which each lap of a loop ends, though no fix may lie near it.
  std::optional<Point<3>> spot = std::nullopt;
};

/// Where legs end, in order. A trip that is already cut needs more evidence.
std::vector<NodeCut> choose_cuts(const Path& path, const std::vector<Pass>& passes,
                                 const Votes& votes, bool is_trip);

}  // namespace trajkit::legs
