#pragma once

#include <vector>

#include "routes/cluster/route_set.hpp"
#include "routes/index/searches.hpp"
#include "trajkit/route_index.hpp"

namespace trajkit::clustering {

using index::Neighbour;

/// For each query, its neighbours from the nearest on.
using NeighbourLists = std::vector<std::vector<Neighbour>>;

/// Nearest neighbours under the measure of a set. They are exact under `pbmed`, `bmed` and
/// `cbmed`. A classical measure has no index, so it ranks a shortlist of the nearest under `pbmed`.
class NearestRoutes {
 public:
  NearestRoutes(RouteSet set, const Execution& execution);

  [[nodiscard]] const RouteSet& set() const { return set_; }

  /// For each route of the set, the `k` nearest others.
  [[nodiscard]] NeighbourLists graph(Index k, const Execution& execution) const {
    return find(set_, true, k, execution);
  }
  [[nodiscard]] NeighbourLists search(const RouteSet& queries, Index k,
                                      const Execution& execution) const {
    return find(queries, false, k, execution);
  }

 private:
  [[nodiscard]] NeighbourLists find(const RouteSet& queries, bool are_own, Index k,
                                    const Execution& execution) const;

  RouteSet set_;
  RouteIndex routes_;
  IndexList with_laps_;
  RouteIndex signatures_;
};

}  // namespace trajkit::clustering
