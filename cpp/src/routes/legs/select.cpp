#include <map>
#include <set>
#include <utility>

#include "routes/legs/groups.hpp"

namespace trajkit::legs {
namespace {

// A leg that is this many times as long as its extent only wanders, as a ship does at anchor. Nor
// is a single step within a log a route: it may be a receiver that flips between two positions.
constexpr double max_windings = 7;
// A connection is a single leg from or to a place with this many closed ends.
constexpr double min_hub_legs = 3;
// The least distance between its ends, in scales, and as a share of its length.
constexpr double min_connection_scales = 0.7;
constexpr double min_directness = 0.7;
// The least number of connections in a network, and their least share of its legs.
constexpr double min_connections = 20;
constexpr double min_connection_share = 0.1;
// The least share of a network's legs that recur.
constexpr double min_recurring_share = 0.4;

}  // namespace

// Usually a single leg is an exception, and no route. But an airline's network has many more routes
// than one recording shows twice. The share of single legs tells the two cases apart, as in the
// estimate of Good and Turing.
Groups select_routes(const std::vector<Leg>& legs, Groups groups, const Settings& settings) {
  std::map<Index, double> closed_ends;
  for (const Leg& leg : legs) {
    for (const End& end : leg.ends) closed_ends[end.place] += end.is_closed ? 1 : 0;
  }
  IndexList sizes;
  sizes.reserve(groups.size());
  for (const Group& group : groups) sizes.push_back(group.size());

  Groups routes;
  Groups connections;
  std::set<std::pair<Index, Index>> linked;
  double recurring = 0;
  for (const Index k : by_falling(sizes)) {
    const Leg& leg = legs[groups[k].typical];
    const auto& [from, to] = leg.ends;
    const double distance = (to.position - from.position).norm();
    const bool is_hop = !settings.are_trips && to.row - from.row == 1;
    if (is_hop || leg.shape->length > max_windings * leg.shape->extent) continue;
    if (sizes[k] > 1) {
      linked.emplace(from.place, to.place);
      recurring += static_cast<double>(sizes[k]);
      routes.push_back(std::move(groups[k]));
    } else if (std::max(closed_ends[from.place], closed_ends[to.place]) >= min_hub_legs &&
               distance >= min_connection_scales * settings.scale &&
               distance >= min_directness * leg.shape->length &&
               linked.count({from.place, to.place}) == 0) {
      connections.push_back(std::move(groups[k]));
    }
  }
  const auto count = static_cast<double>(legs.size());
  if (recurring >= min_recurring_share * count &&
      static_cast<double>(connections.size()) >=
          std::max<double>(min_connections, min_connection_share * count)) {
    routes.insert(routes.end(), connections.begin(), connections.end());
  }
  return routes;
}

}  // namespace trajkit::legs
