// The file of a model: a signature, a version, the fields in the order below, and a checksum.
// A change to any `visit` needs a new version, a reader for the old one, and a fixture.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/files.hpp"
#include "routes/index/section.hpp"
#include "routes/legs/archive.hpp"
#include "routes/legs/model.hpp"
#include "trajkit/route_model.hpp"

namespace trajkit::legs {
namespace {

constexpr std::string_view signature = "trajkit routes\n";
constexpr char format_version = 1;

/// The model's fields as plain values, and the tables.
struct Stored {
  Model model;
  Index frame = 0;
  std::vector<Area> places;
  std::vector<Point<3>> spots;
  std::vector<Approach> approaches;
  Matrix points;
  Indices offsets;
  Routes tables;
};

}  // namespace

// These are found by their arguments, and so are in the namespace of `Archive`.

static void visit(Archive& archive, Area& area) {
  archive(area.centre, area.radius, area.ring, area.axes);
}

static void visit(Archive& archive, Approach& own) { archive(own.spot, own.direction, own.vote); }

static void visit(Archive& archive, End& end) {
  archive(end.position, end.is_closed, end.place, end.spread);
}

static void visit(Archive& archive, Leg& leg) {
  Shape shape = leg.shape ? *leg.shape : Shape{};
  archive(leg.ends, shape.start, shape.length, shape.extent, shape.points);
  leg.shape = std::make_shared<Shape>(shape);
}

static void visit(Archive& archive, KnownRoute& route) { archive(route.places, route.legs); }

static void visit(Archive& archive, KnownRoad& road) {
  archive(road.route, road.width, road.typical);
}

static void visit(Archive& archive, Routes::Route& route) {
  archive(route.from, route.to, route.legs, route.vehicles, route.length, route.median_duration,
          route.p90_duration, route.first_seen, route.last_seen);
  route.typical_leg = -1;
}

static void visit(Archive& archive, Routes::Place& place) {
  archive(place.x, place.y, place.radius, place.departures, place.arrivals);
}

static void visit(Archive& archive, Routes::Flow& flow) {
  archive(flow.from, flow.to, flow.route, flow.legs, flow.share);
}

namespace {

void visit_all(Archive& archive, Stored& stored) {
  Model& model = stored.model;
  Settings& settings = model.settings;
  archive(stored.frame, settings.scale, settings.place_radius, settings.is_radius_given,
          settings.are_places_given, settings.are_trips, settings.min_stay, model.second);
  archive(stored.places, stored.spots, stored.approaches);
  archive(model.routes, model.roads, model.left_over, stored.points, stored.offsets);
  archive(stored.tables.routes, stored.tables.places, stored.tables.flows,
          stored.tables.attachment);
  bool has_profiles = stored.tables.profiles.has_value();
  archive(has_profiles);
  if (!has_profiles) return;
  RouteProfiles& profiles =
      stored.tables.profiles ? *stored.tables.profiles : stored.tables.profiles.emplace();
  archive(profiles.scale, profiles.offsets, profiles.stations, profiles.routes, profiles.cells);
}

bool is_length(double value) { return value >= 0 && value <= 1e6 * max_coordinate; }

bool is_positive(std::optional<double> value) {
  return !value || (*value > 0 && std::isfinite(*value));
}

template <class Values>
bool are_bounded(const Values& values, double limit = 1e6 * max_coordinate) {
  return (values.array().abs().template cast<double>() <= limit).all();
}

template <class Values, class Test>
bool all(const Values& values, Test test) {
  return std::all_of(values.begin(), values.end(), test);
}

/// Whatever a file holds, no call reads out of bounds or meets a NaN where it needs an order.
void check(const Archive& archive, const Stored& stored) {
  const Model& model = stored.model;
  const Settings& settings = model.settings;
  const auto is_place = [&](Index place) { return place >= -1 && place < size_of(stored.places); };
  const auto is_route = [&](Index route) { return route >= 0 && route < size_of(model.routes); };
  const auto is_end = [&](const End& end) {
    return are_bounded(end.position) && is_place(end.place) && is_length(end.spread);
  };
  const auto is_leg = [&](const Leg& leg) {
    const Shape& shape = *leg.shape;
    return all(leg.ends, is_end) && are_bounded(shape.start) && are_bounded(shape.points, 2) &&
           is_length(shape.length) && shape.extent > 0 && shape.extent <= 2 * shape.length;
  };
  archive.check(is_length(settings.scale) && is_length(settings.place_radius) &&
                    is_positive(settings.min_stay) && is_positive(model.second),
                "its settings are out of range");
  archive.check(all(stored.places,
                    [](const Area& area) {
                      return are_bounded(area.centre) && is_length(area.radius) &&
                             are_bounded(area.axes, 2) && all(area.ring, [](const Point<2>& point) {
                               return are_bounded(point);
                             });
                    }),
                "a place is out of range");
  archive.check(all(stored.spots, [](const Point<3>& spot) { return are_bounded(spot); }) &&
                    all(stored.approaches,
                        [&](const Approach& own) {
                          return own.spot >= 0 && own.spot < size_of(stored.spots) &&
                                 are_bounded(own.direction, 2) && is_length(own.vote);
                        }),
                "a vote is out of range");
  archive.check(all(model.routes,
                    [&](const KnownRoute& route) {
                      return all(route.places, is_place) && is_length(route.legs);
                    }) &&
                    all(model.roads,
                        [&](const KnownRoad& road) {
                          return is_route(road.route) && is_length(road.width) &&
                                 is_leg(road.typical);
                        }) &&
                    all(model.left_over, is_leg),
                "a route is out of range");
  archive.check(
      stored.frame >= 0 && stored.frame <= 2 && stored.offsets.size() == size_of(model.routes) + 1,
      "its lines do not match its routes");
  const Routes& tables = stored.tables;
  archive.check(tables.routes.size() == model.routes.size() &&
                    tables.places.size() == stored.places.size() &&
                    all(tables.routes,
                        [&](const Routes::Route& route) {
                          return is_place(route.from) && is_place(route.to);
                        }) &&
                    all(tables.flows,
                        [&](const Routes::Flow& flow) {
                          return is_place(flow.from) && is_place(flow.to) &&
                                 (flow.route == -1 || is_route(flow.route));
                        }),
                "its tables do not match its routes");
}

}  // namespace
}  // namespace trajkit::legs

namespace trajkit {

std::string to_bytes(const Routes& routes) {
  using namespace legs;
  const Trajectories& lines = routes.model.lines();
  const Model& model = *routes.model.contents;
  const Settings& settings = model.settings;
  Stored stored{model,
                static_cast<Index>(lines.frame()),
                settings.places.all(),
                settings.votes.spots(),
                settings.votes.approaches(),
                lines.points(),
                lines.offsets(),
                {}};
  stored.tables.routes = routes.routes;
  stored.tables.places = routes.places;
  stored.tables.flows = routes.flows;
  stored.tables.attachment = routes.attachment;
  stored.tables.profiles = routes.profiles;
  check(Archive({}, "the routes cannot be saved: "), stored);
  Archive archive;
  visit_all(archive, stored);
  std::string bytes = std::string(signature) + format_version + archive.written();
  const std::uint64_t sum = index::checksum(bytes, 0);
  return bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

Routes parse_routes(std::string_view bytes, const std::string& name) {
  using namespace legs;
  require(!bytes.empty() && bytes.substr(0, signature.size()) == signature.substr(0, bytes.size()),
          name, " is not a trajkit model of routes");
  const std::string damaged = name + " is damaged: ";
  std::uint64_t sum = 0;
  require(bytes.size() > signature.size() + sizeof sum, damaged, "it is cut short");
  const int version = static_cast<unsigned char>(bytes[signature.size()]);
  require(version <= format_version, name, " has format version ", version,
          ", but this trajkit reads up to ", int{format_version},
          "; upgrade it, unless the file is damaged");
  std::memcpy(&sum, bytes.data() + bytes.size() - sizeof sum, sizeof sum);
  bytes.remove_suffix(sizeof sum);
  require(sum == index::checksum(bytes, 0), damaged,
          "it is cut short, or does not match its checksum");

  Archive archive(bytes.substr(signature.size() + 1), damaged);
  Stored stored;
  visit_all(archive, stored);
  archive.check(archive.is_at_end(), "it has bytes left over");
  check(archive, stored);
  Model& model = stored.model;
  try {
    model.lines = Trajectories(stored.points, stored.offsets, static_cast<Frame>(stored.frame));
    if (std::optional<RouteProfiles>& profiles = stored.tables.profiles) {
      profiles->frame = model.lines.frame();
      check_profiles(*profiles);
    }
  } catch (const std::invalid_argument& error) {
    archive.check(false, error.what());
  }
  model.settings.places = Areas(std::move(stored.places));
  model.settings.votes = Votes(spot_radius * model.settings.scale);
  for (const Point<3>& spot : stored.spots) model.settings.votes.add(spot);
  for (const Approach& approach : stored.approaches) model.settings.votes.add(approach);
  stored.tables.scale = model.settings.scale;
  stored.tables.model = {std::make_shared<SharedModel>(std::move(model))};
  return std::move(stored.tables);
}

void save_routes(const Routes& routes, const std::filesystem::path& path) {
  const std::string bytes = to_bytes(routes);
  replace_file(path, [&](const ByteSink& sink) { sink(bytes); });
}

Routes open_routes(const std::filesystem::path& path) {
  Index size = 0;
  const std::shared_ptr<const char> mapped = map_file(path, "model of routes", size);
  return parse_routes({mapped.get(), static_cast<std::size_t>(size)}, path.string());
}

}  // namespace trajkit
