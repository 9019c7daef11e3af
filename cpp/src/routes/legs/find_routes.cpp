#include "trajkit/find_routes.hpp"

#include <algorithm>
#include <utility>

#include "routes/geometry/checks.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/legs/tables.hpp"

namespace trajkit {
namespace legs {
namespace {

void check_places(const Trajectories& places, const Trajectories& logs) {
  require(places.size() > 0, "places is empty; leave it out to have them found");
  if (logs.size() > 0) check_same_space(places, logs, "the places are ", "the logs are ");
  for (Index i = 0; i < places.size(); ++i) {
    require(places.count(i) != 2, "place ", i,
            " has two points; it must be one point, or a polygon of three or more");
  }
}

}  // namespace
}  // namespace legs

Routes find_routes(const Trajectories& logs, const RouteOptions& options,
                   const Execution& execution) {
  using namespace legs;
  check_positive("min_stay", options.min_stay);
  check_positive("place_radius", options.place_radius);
  require(!options.min_stay || logs.has_times() || logs.size() == 0,
          "min_stay needs times, and there are none");
  if (options.places) check_places(*options.places, logs);
  const Logs ordered(logs, options, execution);
  const Scales scales = estimate_scales(ordered, std::nullopt, execution);

  Model model;
  model.second = ordered.second();
  Settings& settings = model.settings;
  settings.scale = scales.fleet;
  settings.place_radius = options.place_radius.value_or(place_share * scales.fleet);
  settings.is_radius_given = options.place_radius.has_value();
  settings.are_places_given = options.places.has_value();
  settings.min_stay = options.min_stay;
  settings.votes = Votes(spot_radius * scales.fleet);
  if (options.places) settings.places = Areas::given(*options.places, settings.place_radius);

  Cutting cutting = learn_cuts(ordered, scales, true, settings, execution);
  IndexList labels(cutting.legs.size(), -1);
  const IndexList typical = learn_routes(ordered, cutting.legs, labels, model, execution);
  const RouteModel learnt{std::make_shared<SharedModel>(std::move(model))};
  return tabulate(ordered, cutting, labels, typical, learnt, learnt.contents->settings, true);
}

Trajectories legs_of(const Trajectories& logs, const Routes& routes) {
  const IndexList& wild = routes.wild_rows;
  IndexList rows;
  Indices offsets = Indices::Zero(size_of(routes.legs) + 1);
  for (Index k = 0; k < size_of(routes.legs); ++k) {
    const Routes::Leg& leg = routes.legs[k];
    require(leg.source >= 0 && leg.source < logs.size() && leg.first >= 0 && leg.first < leg.last &&
                leg.last < logs.count(leg.source),
            "leg ", k, " is not of these logs");
    const Index start = logs.offsets()[leg.source];
    for (Index row = start + leg.first; row <= start + leg.last; ++row) {
      if (!std::binary_search(wild.begin(), wild.end(), row)) rows.push_back(row);
    }
    offsets[k + 1] = size_of(rows);
  }
  Storage copy = Storage::like(logs, std::move(offsets));
  for (Index k = 0; k < size_of(rows); ++k) {
    copy.points.row(k) = logs.points().row(rows[k]);
    if (logs.has_times()) copy.times[k] = logs.times()[rows[k]];
  }
  return std::move(copy).finish(logs.frame(), std::nullopt);
}

}  // namespace trajkit
