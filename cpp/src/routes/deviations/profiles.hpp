#pragma once

#include <vector>

#include "routes/deviations/centre_line.hpp"
#include "trajkit/deviations.hpp"

namespace trajkit::deviations {

/// The columns of `RouteProfiles::stations` after the point, and those of `RouteProfiles::routes`.
inline constexpr Index spread_column = 3;
inline constexpr Index pace_column = 4;
inline constexpr Index legs_column = 0;
inline constexpr Index duration_column = 1;

inline MatrixView stations_of(const RouteProfiles& profiles, Index route) {
  const Index first = profiles.offsets[route];
  return {profiles.stations.data() + (5 * first), profiles.offsets[route + 1] - first, 5};
}

/// The time that a track took for its steps along a route, and the usual time for those.
struct Timing {
  double taken = 0, usual = 0;
};

Timing timing_of(const Track& track, const std::vector<CentreLine::Foot>& feet,
                 const Eigen::Ref<const Matrix>& stations, double scale);

/// The profiles are sound, and the legs and their labels suit them.
void check_legs(const Trajectories& legs, const Indices& labels, const RouteProfiles& profiles);

/// The spread of a typical route, where that is known from enough legs.
double typical_spread(const RouteProfiles& profiles);

}  // namespace trajkit::deviations
