#include "trajkit/find_routes.hpp"

#include <algorithm>
#include <utility>

#include "routes/geometry/checks.hpp"
#include "routes/legs/places.hpp"
#include "routes/legs/tables.hpp"

namespace trajkit {
namespace legs {
namespace {

// The radius of a place, as a share of the scale.
constexpr double place_share = 0.025;
constexpr double singles = 0;

void check(const Trajectories& logs, const RouteOptions& options) {
  require(!logs.step(), "the set is resampled; find routes in the fixes as they were recorded");
  check_positive("min_stay", options.min_stay);
  check_positive("place_radius", options.place_radius);
  require(!options.min_stay || logs.has_times() || logs.size() == 0,
          "min_stay needs times, and there are none");
  require(options.vehicles.empty() || size_of(options.vehicles) == logs.size(),
          "vehicles must have one entry for each log, or none");
  if (!options.places) return;
  const Trajectories& places = *options.places;
  require(places.size() > 0, "places is empty; leave it out to have them found");
  if (logs.size() > 0) check_same_space(places, logs, "the places are", "the logs are");
  for (Index i = 0; i < places.size(); ++i) {
    require(places.count(i) != 2, "place ", i,
            " has two points; it must be one point, or a polygon of three or more");
  }
}

/// The groups that recur, from the busiest down.
Groups routes_among(Groups groups, std::vector<Leg>& legs, const std::vector<Point<3>>& centres) {
  IndexList closed(centres.size(), 0);
  for (const Leg& leg : legs) {
    for (const End& end : leg.ends) closed[end.place] += end.is_closed ? 1 : 0;
  }
  IndexList sizes;
  for (const Group& group : groups) sizes.push_back(group.size());
  Groups routes;
  for (const Index k : by_falling(sizes)) {
    const Leg& leg = legs[groups[k].typical];
    const Index known = (closed[leg.ends[0].place] > 1) + (closed[leg.ends[1].place] > 1);
    if (sizes[k] == 0 || (sizes[k] == 1 && known < 3 - singles)) continue;
    routes.push_back(std::move(groups[k]));
  }
  return routes;
}

}  // namespace
}  // namespace legs

Routes find_routes(const Trajectories& logs, const RouteOptions& options,
                   const Execution& execution) {
  using namespace legs;
  check(logs, options);
  const Logs ordered(logs, options.second, execution);
  const Scales scales = estimate_scales(ordered, execution);
  Settings settings{scales.fleet, options.place_radius.value_or(place_share * scales.fleet),
                    options.min_stay, std::nullopt};
  if (options.places) settings.places = Areas::given(*options.places, settings.place_radius);
  Cutting cutting = cut_logs(ordered, scales, settings, execution);

  IndexList vehicles(logs.size());
  for (Index log = 0; log < logs.size(); ++log) {
    const Index source = ordered.source(log);
    vehicles[log] = options.vehicles.empty() ? source : options.vehicles[source];
  }
  IndexList vehicles_of_legs;
  vehicles_of_legs.reserve(cutting.legs.size());
  for (const Leg& leg : cutting.legs) vehicles_of_legs.push_back(vehicles[leg.log]);

  const std::vector<Point<3>> centres = gather_ends(cutting.legs, settings, execution);
  Groups groups = group_by_ends(cutting.legs, execution);
  groups =
      join_by_overlap(cutting.legs, std::move(groups), vehicles_of_legs, settings.scale, execution);
  const Groups routes = routes_among(std::move(groups), cutting.legs, centres);
  const Areas places = settle_places(cutting.legs, routes, centres, settings);
  for (const Group& route : routes) {
    for (const Index i : route.members) {
      for (int side = 0; side < 2; ++side) {
        End& end = cutting.legs[i].ends[side];
        end.is_closed = end.is_closed || end.place == cutting.legs[route.typical].ends[side].place;
      }
    }
  }
  return tabulate(ordered, cutting, routes, places, vehicles, settings, execution);
}

}  // namespace trajkit
