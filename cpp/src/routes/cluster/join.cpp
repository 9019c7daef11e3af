#include <algorithm>
#include <tuple>
#include <utility>

#include "routes/cluster/offsets.hpp"
#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// A group is tried against this many of its nearest.
constexpr Index tried_neighbours = 8;
// Centres that take the same way may be this many radii apart, as when one is a quarter shorter.
constexpr double ends_radii = 0.5;
// A group with at most this share of the other's members may be little over half as long.
constexpr double minor_share = 0.25;
constexpr double minor_ends_radii = 1.3;

/// A cost, and the positions of two groups.
using Link = std::tuple<double, Index, Index>;

/// Each group with its nearest others, cheapest first. `cost(a, b, distance, inner)` may give none.
template <class Cost>
std::vector<Link> links_between(const RouteSet& set, const Groups& groups,
                                const Execution& execution, Cost cost) {
  const NeighbourLists near = NearestRoutes(set.take(centres_of(groups), execution), execution)
                                  .graph(tried_neighbours, execution);
  std::vector<std::vector<Link>> each(groups.size());
  each_task(size_of(groups), execution, [&](Index a, const Execution& inner) {
    for (const auto [distance, b] : near[a]) {
      const std::optional<double> value = cost(groups[a], groups[b], distance, inner);
      if (value) each[a].emplace_back(*value, a, b);
    }
  });
  std::vector<Link> links;
  for (const auto& own : each) links.insert(links.end(), own.begin(), own.end());
  std::sort(links.begin(), links.end());
  return links;
}

/// Moves the members of `from` to `to`.
void absorb(Group& to, Group& from) {
  to.members.insert(to.members.end(), from.members.begin(), from.members.end());
  to.changed = true;
  from.members.clear();
}

bool ends_agree(const RouteSet& set, const Group& small, const Group& large, double distance) {
  const bool minor =
      static_cast<double>(small.size()) <= minor_share * static_cast<double>(large.size());
  return as_length(distance, set, small.centre, set, large.centre) <=
         (minor ? minor_ends_radii : ends_radii) * set.radii[large.centre];
}

}  // namespace

Groups join_same_ways(const RouteSet& set, Groups groups, const Execution& execution) {
  const auto separation = [&](const Group& small, const Group& large, double distance,
                              const Execution& inner) -> std::optional<double> {
    if (small.size() > large.size() || !ends_agree(set, small, large, distance))
      return std::nullopt;
    const double apart =
        set.has_sides(large.centre) && set.has_sides(small.centre)
            ? ReferenceLine(set, large.centre, inner).separation_of(set, small.centre)
            : as_length(distance, set, small.centre, set, large.centre);
    // Resampling cuts each turn of a lap short by its own share of a step.
    const double slack = set.has_laps(large.centre) ? set.routes.step().value_or(0) / 2 : 0;
    if (apart > (same_way_radii * set.radii[large.centre]) + slack) return std::nullopt;
    return apart;
  };
  const std::vector<Link> links = links_between(set, groups, execution, separation);

  IndexList parents = numbers_below(size_of(groups));
  run_serially("clustering", execution, [&](Checkpoint& checkpoint) {
    for (const auto& [cost, a, b] : links) {
      Index small = root_of(parents, a);
      Index large = root_of(parents, b);
      if (small == large) continue;
      if (groups[small].size() > groups[large].size()) std::swap(small, large);
      // Either may have grown. Testing again keeps a chain of links from leading far.
      checkpoint.spend(100 * set.routes.count(groups[large].centre));
      const double distance =
          distance_within(set, groups[small].centre, groups[large].centre, execution);
      if (!ends_agree(set, groups[small], groups[large], distance)) continue;
      parents[small] = large;
      absorb(groups[large], groups[small]);
    }
  });
  return with_centres(set, std::move(groups), execution);
}

Groups join_to_count(const RouteSet& set, Groups groups, Index count, const Execution& execution) {
  const auto cost_of = [](const Group& a, const Group& b, double distance, const Execution&) {
    return std::optional(distance * static_cast<double>(std::min(a.size(), b.size())));
  };
  while (size_of(groups) > count) {
    const std::vector<Link> links = links_between(set, groups, execution, cost_of);
    // A round uses only its cheapest links, since each changes the costs of those around it.
    const Index budget = (size_of(groups) - count + 1) / 2;
    for (Index k = 0; k < budget; ++k) {
      auto [cost, small, large] = links[k];
      if (groups[small].size() > groups[large].size()) std::swap(small, large);
      if (groups[small].changed || groups[small].members.empty()) continue;
      absorb(groups[large], groups[small]);
    }
    groups = with_centres(set, std::move(groups), execution);
  }
  return groups;
}

}  // namespace trajkit::clustering
