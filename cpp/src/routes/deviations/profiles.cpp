#include "routes/deviations/profiles.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "routes/deviations/traffic.hpp"

namespace trajkit {
namespace deviations {
namespace {

// A route tells of the typical spread from this many legs on.
constexpr double min_spread_legs = 5;
// As shares of the scale: the least typical spread, and what it is if no route tells of it.
constexpr double min_spread_share = 0.001;
constexpr double assumed_spread_share = 0.01;
// Beyond it, squares of lengths overflow.
constexpr double max_length = 1e150;

}  // namespace

Timing timing_of(const Track& track, const std::vector<CentreLine::Foot>& feet,
                 const Eigen::Ref<const Matrix>& stations, double scale) {
  const auto is_on = [&](const CentreLine::Foot& foot) {
    return foot.offset <= (same_road_share * scale) + (2 * stations(foot.station(), spread_column));
  };
  Timing timing;
  for (Index k = 1; k < track.size(); ++k) {
    if (!is_on(feet[k - 1]) || !is_on(feet[k])) continue;
    const Index middle = (feet[k - 1].station() + feet[k].station()) / 2;
    const double taken = track.times[k] - track.times[k - 1];
    const double usual = track.step(k) * stations(middle, pace_column);
    if (std::isfinite(taken + usual)) timing = {timing.taken + taken, timing.usual + usual};
  }
  return timing;
}

void check_legs(const Trajectories& legs, const Indices& labels, const RouteProfiles& profiles) {
  check_profiles(profiles);
  require(labels.size() == legs.size(), "there are ", labels.size(), " labels for ", legs.size(),
          " legs");
  if (legs.size() == 0) return;
  require(labels.minCoeff() >= -1, "a label is ", labels.minCoeff(), "; none may be below -1");
  require(legs.frame() == profiles.frame, "the legs are not in the frame of the profiles");
  require(profiles.scale > 0, "the scale of the profiles is 0; give that of the routes");
}

double typical_spread(const RouteProfiles& profiles) {
  std::vector<double> spreads;
  for (Index route = 0; route < profiles.routes.rows(); ++route) {
    if (profiles.routes(route, legs_column) < min_spread_legs) continue;
    for (Index k = profiles.offsets[route]; k < profiles.offsets[route + 1]; ++k) {
      spreads.push_back(profiles.stations(k, spread_column));
    }
  }
  if (spreads.empty()) return assumed_spread_share * profiles.scale;
  return std::max(quantile(spreads, 0.5), min_spread_share * profiles.scale);
}

}  // namespace deviations

void check_profiles(const RouteProfiles& profiles) {
  using namespace deviations;
  const auto& [frame, scale, offsets, stations, routes, cells] = profiles;
  require(frame <= Frame::lonlat_elevation, "the profiles have an unknown frame");
  require(scale == 0 || (scale > 1 / max_length && scale < max_length),
          "the scale of the profiles is ", scale);
  require(stations.cols() == 5 && routes.cols() == 2 && offsets.size() == routes.rows() + 1 &&
              offsets[0] == 0 && offsets[routes.rows()] == stations.rows(),
          "the arrays of the profiles do not agree in size");
  for (Index route = 0; route < routes.rows(); ++route) {
    require(offsets[route + 1] >= offsets[route] && offsets[route + 1] - offsets[route] != 1,
            "the profile of route ", route, " has a wrong number of stations");
  }
  require(routes.allFinite() && (routes.array() >= 0).all(),
          "a route of the profiles has a count or a deviation that is negative or not finite");
  require((stations.leftCols<4>().array().abs() < max_length).all() &&
              !(stations.rightCols<2>().array() < 0).any() &&
              !stations.col(pace_column).array().isInf().any(),
          "a station of the profiles has a point, a spread or a pace that is out of range");
  const auto coordinates = cells.leftCols<3>().array();
  const auto headings = cells.rightCols<2>().array();
  require((coordinates >= -max_cell && coordinates <= max_cell).all() &&
              (headings >= 0 && headings <= all_headings).all(),
          "a cell of the profiles is out of range");
}

}  // namespace trajkit
