#include "routes/legs/tables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "routes/legs/summary.hpp"

namespace trajkit::legs {
namespace {

// One log goes on where the last of its vehicle stopped if it begins within this share of the
// scale.
constexpr double same_spot_share = 0.1;

Point<2> coordinates_of(const Point<3>& position, Frame frame) {
  return frame == Frame::planar ? position.head<2>()
                                : earth::degrees(earth::normal_under(position));
}

void number_legs(std::vector<Routes::Leg>& legs) {
  std::vector<std::tuple<Index, double, Index>> order;
  order.reserve(legs.size());
  for (Index k = 0; k < size_of(legs); ++k) {
    order.emplace_back(legs[k].vehicle, std::isnan(legs[k].start) ? HUGE_VAL : legs[k].start, k);
  }
  std::sort(order.begin(), order.end());
  const Routes::Leg* last = nullptr;
  for (const auto& [vehicle, start, k] : order) {
    legs[k].number = last != nullptr && last->vehicle == vehicle ? last->number + 1 : 1;
    last = &legs[k];
  }
}

/// A stay goes on from the end of one log to the start of the vehicle's next.
std::vector<Routes::Stay> stays_of(const Logs& logs, std::vector<Halt> halts, const Areas& places,
                                   const Settings& settings) {
  std::sort(halts.begin(), halts.end(), [&](const Halt& a, const Halt& b) {
    return std::tie(a.vehicle, a.start, a.end, a.log) < std::tie(b.vehicle, b.start, b.end, b.log);
  });
  std::vector<Routes::Stay> stays;
  for (Index k = 0; k < size_of(halts);) {
    const Halt& first = halts[k];
    double end = first.end;
    for (++k; k < size_of(halts) && halts[k].log != halts[k - 1].log &&
              halts[k].vehicle == first.vehicle &&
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
                const Settings& settings) {
  const std::vector<Leg>& legs = cutting.legs;
  const Trajectories& set = logs.set();
  IndexList order = numbers_below(size_of(legs));
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return legs[a].ends[0].row < legs[b].ends[0].row; });
  const auto time_at = [&](Index row) {
    return set.has_times() ? set.times()[row] : std::numeric_limits<double>::quiet_NaN();
  };
  IndexList positions(legs.size());
  Routes found;
  found.legs.reserve(legs.size());
  for (const Index i : order) {
    const auto& [from, to] = legs[i].ends;
    const Index source = logs.source(legs[i].log);
    const Index start = set.offsets()[source];
    positions[i] = size_of(found.legs);
    found.legs.push_back({source, from.row - start, to.row - start, legs[i].vehicle, 0, -1,
                          from.place, to.place, legs[i].length, time_at(from.row), time_at(to.row),
                          !legs[i].is_closed()});
  }
  number_legs(found.legs);

  for (const Group& route : routes) {
    for (const Index i : route.members) found.legs[positions[i]].route = size_of(found.routes);
    found.routes.push_back({route.places[0], route.places[1], positions[route.typical]});
  }
  for (const Area& area : places.all()) {
    const Point<2> at = coordinates_of(area.centre, set.frame());
    found.places.push_back({at[0], at[1], area.radius});
  }
  found.stays = stays_of(logs, cutting.halts, places, settings);
  found.flows = summarise(found.legs, found.routes, found.places);
  found.scale = settings.scale;

  std::vector<bool> has_leg(set.size());
  for (const Routes::Leg& leg : found.legs) has_leg[leg.source] = true;
  for (Index i = 0; i < set.size(); ++i) {
    if (!has_leg[i]) ++(set.count(i) == 1 ? found.one_fix_logs : found.still_logs);
  }
  found.wild_rows = logs.wild_rows();
  return found;
}

}  // namespace trajkit::legs
