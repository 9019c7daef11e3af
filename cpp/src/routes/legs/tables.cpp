#include "routes/legs/tables.hpp"

#include <algorithm>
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

std::vector<Routes::Stay> stays_of(const Logs& logs, std::vector<Halt> halts,
                                   const Settings& settings, bool joins_stays) {
  const VectorView times = logs.set().times();
  const auto is_unknown = [&](const Halt& halt) {
    return !(times[halt.first] <= times[halt.last]);
  };
  halts.erase(std::remove_if(halts.begin(), halts.end(), is_unknown), halts.end());
  const auto rank = [&](const Halt& halt) {
    return std::tuple(halt.vehicle, times[halt.first], times[halt.last], halt.log, halt.first);
  };
  std::sort(halts.begin(), halts.end(),
            [&](const Halt& a, const Halt& b) { return rank(a) < rank(b); });
  std::vector<Routes::Stay> stays;
  for (Index k = 0; k < size_of(halts);) {
    const Halt& first = halts[k];
    const double start = times[first.first];
    double end = times[first.last];
    for (++k; joins_stays && k < size_of(halts) && halts[k].log != halts[k - 1].log &&
              halts[k].vehicle == first.vehicle &&
              (halts[k].position - first.position).norm() <= same_spot_share * settings.scale;
         ++k) {
      end = std::max(end, times[halts[k].last]);
    }
    if (end == start || end - start < settings.min_stay.value_or(0)) continue;
    const Point<2> at = coordinates_of(first.position, logs.set().frame());
    stays.push_back(
        {logs.source(first.log), settings.places.find(first.position), at[0], at[1], start, end});
  }
  return stays;
}

}  // namespace

Routes tabulate(const Logs& logs, const Cutting& cutting, const IndexList& labels,
                const IndexList& typical, const RouteModel& model, const Settings& settings,
                bool joins_stays) {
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
    found.legs.push_back({source, from.row - start, to.row - start, legs[i].vehicle, 0, labels[i],
                          from.place, to.place, legs[i].length, time_at(from.row), time_at(to.row),
                          !legs[i].is_closed()});
  }

  for (const KnownRoute& route : model.contents->routes) {
    found.routes.push_back({route.places[0], route.places[1], -1});
  }
  for (Index k = 0; k < size_of(typical); ++k) {
    found.routes[size_of(found.routes) - size_of(typical) + k].typical_leg = positions[typical[k]];
  }
  for (const Area& area : settings.places.all()) {
    const Point<2> at = coordinates_of(area.centre, set.frame());
    found.places.push_back({at[0], at[1], area.radius});
  }
  found.stays = stays_of(logs, cutting.halts, settings, joins_stays);
  found.flows = summarise(found.legs, found.routes, found.places);
  found.model = model;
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
