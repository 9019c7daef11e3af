#include "routes/legs/summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "core/index_list.hpp"

namespace trajkit::legs {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// With linear interpolation, as in NumPy and in spreadsheets.
double percentile(std::vector<double> values, double share) {
  if (values.empty()) return unknown;
  const double rank = share * static_cast<double>(values.size() - 1);
  const double below = value_at_rank(values, static_cast<Index>(rank));
  const double above = value_at_rank(values, static_cast<Index>(std::ceil(rank)));
  return below + ((rank - std::floor(rank)) * (above - below));
}

void describe(const std::vector<Routes::Leg>& legs, const IndexList& members,
              Routes::Route& route) {
  IndexList vehicles;
  std::vector<double> lengths;
  std::vector<double> durations;
  route.first_seen = route.last_seen = unknown;
  for (const Index k : members) {
    const Routes::Leg& leg = legs[k];
    vehicles.push_back(leg.vehicle);
    route.first_seen = std::fmin(route.first_seen, leg.start);
    route.last_seen = std::fmax(route.last_seen, leg.end);
    if (leg.cut_short) continue;
    lengths.push_back(leg.length);
    if (!std::isnan(leg.end - leg.start)) durations.push_back(leg.end - leg.start);
  }
  std::sort(vehicles.begin(), vehicles.end());
  route.legs = size_of(members);
  route.vehicles = std::unique(vehicles.begin(), vehicles.end()) - vehicles.begin();
  route.length = percentile(lengths, 0.5);
  route.median_duration = percentile(durations, 0.5);
  route.p90_duration = percentile(durations, 0.9);
  if (route.typical_leg >= 0 || members.empty()) return;
  const auto excess = [&](Index k) {
    return lengths.empty() ? -legs[k].length : std::abs(legs[k].length - route.length);
  };
  route.typical_leg = *std::min_element(members.begin(), members.end(),
                                        [&](Index a, Index b) { return excess(a) < excess(b); });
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

}  // namespace

std::vector<Routes::Flow> summarise(std::vector<Routes::Leg>& legs,
                                    std::vector<Routes::Route>& routes,
                                    std::vector<Routes::Place>& places) {
  number_legs(legs);
  for (Routes::Place& place : places) place.departures = place.arrivals = 0;
  std::vector<IndexList> members(routes.size());
  for (Index k = 0; k < size_of(legs); ++k) {
    if (legs[k].route >= 0) members[legs[k].route].push_back(k);
    if (legs[k].from >= 0) ++places[legs[k].from].departures;
    if (legs[k].to >= 0) ++places[legs[k].to].arrivals;
  }
  for (Index k = 0; k < size_of(routes); ++k) describe(legs, members[k], routes[k]);
  return flows_of(legs);
}

}  // namespace trajkit::legs
