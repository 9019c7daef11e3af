#pragma once

#include <memory>
#include <vector>

#include "routes/deviations/profiles.hpp"
#include "routes/deviations/traffic.hpp"

namespace trajkit::deviations {

/// Compares tracks with the profiles, which must outlive it.
class Comparison {
 public:
  Comparison(const RouteProfiles& profiles, bool are_learned, const Execution& execution);

  /// Against the route with that label. If that is -1 or no evidence, it is against a route whose
  /// ends the track shares, or else against all traffic.
  [[nodiscard]] Deviation of(const Track& track, Index label) const;

  /// No other leg has come near it.
  [[nodiscard]] bool is_remote(const Point<3>& point) const;

 private:
  struct Route {
    CentreLine line;
    /// For each station: drawn towards the typical one, and widened for the doubt in it.
    std::vector<double> spreads;
  };

  [[nodiscard]] Index route_between_ends(const Track& track, double min_legs) const;
  [[nodiscard]] Deviation against_route(const Track& track, Index label) const;
  [[nodiscard]] Deviation against_traffic(const Track& track) const;

  const RouteProfiles& profiles_;
  double spread_;
  /// A leg is apart from the traffic only beyond this distance.
  double margin_;
  Traffic traffic_;
  /// Null for a route that is no evidence.
  std::vector<std::unique_ptr<Route>> routes_;
  /// The routes that are evidence, and the points half way between their ends.
  IndexList by_middle_;
  BoxTree middles_;
};

}  // namespace trajkit::deviations
