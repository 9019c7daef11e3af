#include "routes/legs/tables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "core/memory.hpp"
#include "routes/geometry/storage.hpp"

namespace trajkit::legs {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
// One log goes on where the last of its vehicle stopped if it begins within this share of the
// scale.
constexpr double same_spot_share = 0.1;

Point<2> coordinates_of(const Point<3>& position, Frame frame) {
  return frame == Frame::planar ? position.head<2>()
                                : earth::degrees(earth::normal_under(position));
}

/// With linear interpolation, as in NumPy and in spreadsheets.
double percentile(std::vector<double> values, double share) {
  if (values.empty()) return unknown;
  const double rank = share * static_cast<double>(values.size() - 1);
  const double below = value_at_rank(values, static_cast<Index>(rank));
  const double above = value_at_rank(values, static_cast<Index>(std::ceil(rank)));
  return below + ((rank - std::floor(rank)) * (above - below));
}

/// Fills `trips` and `rows` from `legs`.
std::pair<Trajectories, Indices> copy_legs(const Logs& logs, const std::vector<Routes::Leg>& legs,
                                           const Execution& execution) {
  const Trajectories& set = logs.set();
  const auto each_row = [&](const Routes::Leg& leg, auto body) {
    const Index start = set.offsets()[leg.source];
    for (Index row = start + leg.first; row <= start + leg.last; ++row) {
      if (!logs.is_wild(row)) body(row);
    }
  };
  Indices offsets = Indices::Zero(size_of(legs) + 1);
  for (Index k = 0; k < size_of(legs); ++k) {
    offsets[k + 1] = offsets[k];
    each_row(legs[k], [&](Index) { ++offsets[k + 1]; });
  }
  Storage copy = Storage::like(set, std::move(offsets));
  const auto count = static_cast<double>(copy.points.rows());
  auto rows = allocate<Indices>(count, 1, "the rows of the legs", "take fewer logs");
  const double work = 10 * count / static_cast<double>(legs.size() + 1);
  parallel_each("copying", size_of(legs), work, execution, [&](Index k, Checkpoint&) {
    Index to = copy.offsets[k];
    each_row(legs[k], [&](Index row) {
      copy.points.row(to) = set.points().row(row);
      if (set.has_times()) copy.times[to] = set.times()[row];
      rows[to++] = row;
    });
  });
  return {std::move(copy).finish(set.frame(), std::nullopt), std::move(rows)};
}

/// `members` are positions among the legs of `found`.
Routes::Route describe(const Routes& found, const IndexList& members, Index typical,
                       IndexList vehicles) {
  std::sort(vehicles.begin(), vehicles.end());
  const Index distinct = std::unique(vehicles.begin(), vehicles.end()) - vehicles.begin();
  std::vector<double> lengths;
  std::vector<double> durations;
  double first_seen = unknown;
  double last_seen = unknown;
  for (const Index k : members) {
    double start = unknown;
    double end = unknown;
    if (found.trips.has_times()) {
      start = found.trips.times()[found.trips.offsets()[k]];
      end = found.trips.times()[found.trips.offsets()[k + 1] - 1];
    }
    first_seen = std::fmin(first_seen, start);
    last_seen = std::fmax(last_seen, end);
    if (found.legs[k].cut_short) continue;
    lengths.push_back(found.legs[k].length);
    if (!std::isnan(end - start)) durations.push_back(end - start);
  }
  return {found.legs[typical].from,
          found.legs[typical].to,
          size_of(members),
          distinct,
          typical,
          percentile(lengths, 0.5),
          percentile(durations, 0.5),
          percentile(durations, 0.9),
          first_seen,
          last_seen};
}

std::vector<Routes::Flow> flows_of(const std::vector<Routes::Leg>& legs) {
  std::map<std::pair<Index, Index>, std::map<Index, Index>> counts;
  for (const Routes::Leg& leg : legs) {
    if (leg.from >= 0 && leg.to >= 0) ++counts[{leg.from, leg.to}][leg.route];
  }
  std::vector<Routes::Flow> flows;
  for (const auto& [ends, by_route] : counts) {
    double total = 0;
    for (const auto& [route, count] : by_route) total += static_cast<double>(count);
    for (const auto& [route, count] : by_route) {
      flows.push_back({ends.first, ends.second, route, count, static_cast<double>(count) / total});
    }
  }
  std::sort(flows.begin(), flows.end(), [](const Routes::Flow& a, const Routes::Flow& b) {
    return std::tie(a.from, a.to, b.legs, a.route) < std::tie(b.from, b.to, a.legs, b.route);
  });
  return flows;
}

/// A stay goes on from the end of one log to the start of the vehicle's next.
std::vector<Routes::Stay> stays_of(const Logs& logs, std::vector<Halt> halts, const Areas& places,
                                   const IndexList& vehicles, const Settings& settings) {
  std::sort(halts.begin(), halts.end(), [&](const Halt& a, const Halt& b) {
    return std::tie(vehicles[a.log], a.start, a.end, a.log) <
           std::tie(vehicles[b.log], b.start, b.end, b.log);
  });
  std::vector<Routes::Stay> stays;
  for (Index k = 0; k < size_of(halts);) {
    const Halt& first = halts[k];
    double end = first.end;
    for (++k; k < size_of(halts) && halts[k].log != halts[k - 1].log &&
              vehicles[halts[k].log] == vehicles[first.log] &&
              (halts[k].position - first.position).norm() <= same_spot_share * settings.scale;
         ++k) {
      end = std::max(end, halts[k].end);
    }
    if (end == first.start || end - first.start < settings.min_stay.value_or(0)) continue;
    const Point<2> at = coordinates_of(first.position, logs.set().frame());
    stays.push_back(
        {logs.source(first.log), places.find(first.position), at[0], at[1], first.start, end});
  }
  return stays;
}

}  // namespace

Routes tabulate(const Logs& logs, const Cutting& cutting, const Groups& routes, const Areas& places,
                const IndexList& vehicles, const Settings& settings, const Execution& execution) {
  const std::vector<Leg>& legs = cutting.legs;
  const Trajectories& set = logs.set();
  IndexList order = numbers_below(size_of(legs));
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return legs[a].ends[0].row < legs[b].ends[0].row; });
  IndexList positions(legs.size());
  std::vector<Routes::Leg> rows;
  rows.reserve(legs.size());
  for (const Index i : order) {
    const auto& [from, to] = legs[i].ends;
    const Index source = logs.source(legs[i].log);
    const Index start = set.offsets()[source];
    positions[i] = size_of(rows);
    rows.push_back({source, from.row - start, to.row - start, -1, from.place, to.place,
                    legs[i].length, !legs[i].is_closed()});
  }
  auto [trips, trip_rows] = copy_legs(logs, rows, execution);
  Routes found{std::move(trips), std::move(trip_rows), std::move(rows), {}, {}, {}, {}};

  for (const Group& route : routes) {
    IndexList own;
    own.reserve(route.members.size());
    for (const Index i : route.members) {
      found.legs[positions[i]].route = size_of(found.routes);
      own.push_back(vehicles[legs[i].log]);
    }
    found.routes.push_back(
        describe(found, pick(positions, route.members), positions[route.typical], std::move(own)));
  }
  for (const Area& area : places.all()) {
    const Point<2> at = coordinates_of(area.centre, set.frame());
    found.places.push_back({at[0], at[1], area.radius, 0, 0});
  }
  for (const Routes::Leg& leg : found.legs) {
    if (leg.from >= 0) ++found.places[leg.from].departures;
    if (leg.to >= 0) ++found.places[leg.to].arrivals;
  }
  found.stays = stays_of(logs, cutting.halts, places, vehicles, settings);
  found.flows = flows_of(found.legs);
  found.scale = settings.scale;

  std::vector<bool> has_leg(set.size());
  for (const Routes::Leg& leg : found.legs) has_leg[leg.source] = true;
  for (Index i = 0; i < set.size(); ++i) {
    if (!has_leg[i]) ++(set.count(i) == 1 ? found.one_fix_logs : found.still_logs);
  }
  for (Index row = 0; row < set.count(); ++row) found.wild_fixes += logs.is_wild(row) ? 1 : 0;
  return found;
}

}  // namespace trajkit::legs
