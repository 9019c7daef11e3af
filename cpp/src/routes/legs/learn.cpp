#include <algorithm>
#include <utility>

#include "routes/geometry/storage.hpp"
#include "routes/legs/model.hpp"
#include "routes/legs/places.hpp"

namespace trajkit::legs {
namespace {

// A model keeps this many roads of a route, and this many legs that are on none.
constexpr Index max_known_roads = 8;
constexpr Index max_left_over = 5000;

/// The lines of the model, and then the fixes of those legs.
Trajectories with_lines_of(const Trajectories& lines, const Logs& logs,
                           const std::vector<Leg>& legs, const IndexList& typical) {
  const IndexList& wild = logs.wild_rows();
  IndexList rows;
  Indices offsets(lines.size() + size_of(typical) + 1);
  offsets.head(lines.size() + 1) = lines.offsets();
  for (Index k = 0; k < size_of(typical); ++k) {
    const auto& [from, to] = legs[typical[k]].ends;
    for (Index row = from.row; row <= to.row; ++row) {
      if (!std::binary_search(wild.begin(), wild.end(), row)) rows.push_back(row);
    }
    offsets[lines.size() + k + 1] = lines.count() + size_of(rows);
  }
  Storage all{
      Matrix(lines.count() + size_of(rows), logs.set().dimensions()), std::move(offsets), {}};
  std::copy_n(lines.points().data(), lines.points().size(), all.points.data());
  for (Index k = 0; k < size_of(rows); ++k) {
    all.points.row(lines.count() + k) = logs.set().points().row(rows[k]);
  }
  return std::move(all).finish(logs.set().frame(), std::nullopt);
}

void add_route(const std::vector<Leg>& legs, const Group& route, Model& model) {
  Index count = 0;
  for (const auto [typical, size, width] : route.roads) {
    if (typical != route.typical && (size < 2 || ++count >= max_known_roads)) continue;
    model.roads.push_back({size_of(model.routes), width, legs[typical]});
  }
  model.routes.push_back({route.places, static_cast<double>(route.size())});
}

}  // namespace

IndexList learn_routes(const Logs& logs, std::vector<Leg>& legs, IndexList& labels, Model& model,
                       const Execution& execution) {
  Settings& settings = model.settings;
  IndexList open;
  std::vector<Leg> rest;
  for (Index i = 0; i < size_of(legs); ++i) {
    if (labels[i] >= 0) {
      ++model.routes[labels[i]].legs;
    } else {
      open.push_back(i);
      rest.push_back(std::move(legs[i]));
    }
  }
  for (Leg& leg : std::exchange(model.left_over, {})) {
    // The numbers of vehicles mean nothing from one call to the next.
    leg.vehicle = -1;
    for (End& end : leg.ends) end.place = settings.places.find(end.position);
    rest.push_back(std::move(leg));
  }
  const auto is_new = [&](Index i) { return i < size_of(open); };

  const std::vector<Point<3>> centres = gather_ends(rest, settings, execution);
  Groups routes;
  if (logs.needs_shapes()) {
    routes = join_by_overlap(rest, group_by_ends(rest, execution), settings, execution);
    const auto is_old = [&](const Group& group) {
      return std::none_of(group.members.begin(), group.members.end(), is_new);
    };
    routes.erase(std::remove_if(routes.begin(), routes.end(), is_old), routes.end());
    routes = select_routes(rest, std::move(routes), settings);
  }
  settle_places(rest, routes, centres, settings);

  IndexList typical;
  IndexList own_labels(rest.size(), -1);
  for (const Group& route : routes) {
    for (const Index i : route.members) own_labels[i] = size_of(model.routes);
    add_route(rest, route, model);
    // Only a new leg still has its fixes.
    const Index first = *std::find_if(route.members.begin(), route.members.end(), is_new);
    typical.push_back(open[is_new(route.typical) ? route.typical : first]);
  }
  for (Index k = 0; k < size_of(rest); ++k) {
    const Index i = (k + size_of(open)) % size_of(rest);
    if (own_labels[i] < 0 && rest[i].shape && rest[i].is_closed())
      model.left_over.push_back(rest[i]);
  }
  const Index excess = std::max<Index>(size_of(model.left_over) - max_left_over, 0);
  model.left_over.erase(model.left_over.begin(), model.left_over.begin() + excess);
  for (Index k = 0; k < size_of(open); ++k) {
    legs[open[k]] = std::move(rest[k]);
    labels[open[k]] = own_labels[k];
  }
  model.lines = with_lines_of(model.lines, logs, legs, typical);
  return typical;
}

}  // namespace trajkit::legs
