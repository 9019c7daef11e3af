// The stages of clustering, in their order. docs/internals/clustering.md gives their reasons.

#include "trajkit/cluster.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "routes/cluster/stages.hpp"

namespace trajkit {
namespace {

using namespace clustering;

// Scores on the made junctions and handwriting are level from 10 to 15.
constexpr Index graph_neighbours = 12;
// Tracks that were lost early find their lane only once the lanes are apart.
constexpr Index join_rounds = 2;
// A cluster has this many routes, or two that take the same way.
constexpr Index min_cluster_size = 3;
// Odd routes that lie this many radii from every cluster get any that a given count has to spare.
// The same road in the other direction is at 2.
constexpr double remote_radii = 3;

IndexList all_members(const Groups& groups) {
  IndexList members;
  for (const Group& group : groups)
    members.insert(members.end(), group.members.begin(), group.members.end());
  std::sort(members.begin(), members.end());
  return members;
}

/// Removes the groups that are too small to be clusters, and returns them.
Groups take_odd_groups(const DistinctRoutes& routes, Groups& groups, const Execution& execution) {
  const RouteSet& set = routes.set;
  Groups odd(groups.size());
  each_task(size_of(groups), execution, [&](Index g, const Execution& inner) {
    Index size = 0;
    for (const Index i : groups[g].members) size += routes.copies[i];
    if (size >= min_cluster_size) return;
    const Index i = groups[g].members.front();
    const Index j = groups[g].members.back();
    if (size == 1 || as_length(distance_within(set, i, j, inner), set, i, set, j) >
                         same_way_radii * set.radii[i]) {
      std::swap(odd[g], groups[g]);
    }
  });
  groups = with_centres(set, std::move(groups), execution);
  return with_centres(set, std::move(odd), execution);
}

/// For each of `queries`, the nearest of `references`, which must not be empty.
std::vector<Neighbour> nearest_of(const RouteSet& set, const IndexList& queries,
                                  const IndexList& references, const Execution& execution) {
  std::vector<Neighbour> nearest;
  if (queries.empty()) return nearest;
  const NearestRoutes search(set.take(references, execution), execution);
  for (const auto& found : search.search(set.take(queries, execution), 1, execution)) {
    nearest.push_back({found[0].distance, references[found[0].index]});
  }
  return nearest;
}

/// Gives the rest of `routes` the label of their nearest among `known`. Both lists are sorted.
void spread_labels(const RouteSet& set, Indices& labels, const IndexList& routes,
                   const IndexList& known, const Execution& execution) {
  IndexList rest;
  std::set_difference(routes.begin(), routes.end(), known.begin(), known.end(),
                      std::back_inserter(rest));
  const std::vector<Neighbour> nearest = nearest_of(set, rest, known, execution);
  for (std::size_t k = 0; k < rest.size(); ++k) labels[rest[k]] = labels[nearest[k].index];
}

/// At most `spare` of the odd groups that are far from every cluster: the largest, then the
/// farthest.
Groups remote_groups(const RouteSet& set, const Groups& odd, const Groups& clusters, Index spare,
                     const Execution& execution) {
  if (spare <= 0) return {};
  const auto nearest = nearest_of(set, centres_of(odd), centres_of(clusters), execution);
  std::vector<std::tuple<Index, double, std::size_t>> ranked;
  for (std::size_t g = 0; g < odd.size(); ++g) {
    const auto [distance, centre] = nearest[g];
    const double length = as_length(distance, set, odd[g].centre, set, centre);
    if (length > remote_radii * set.radii[centre]) ranked.emplace_back(-odd[g].size(), -length, g);
  }
  std::sort(ranked.begin(), ranked.end());
  Groups remote;
  for (const auto& entry : ranked) {
    if (size_of(remote) < spare) remote.push_back(odd[std::get<2>(entry)]);
  }
  return remote;
}

/// The members of the groups, grouped again by `ClusterOptions::method`.
Groups by_other_method(const RouteSet& set, const Groups& groups, const ClusterOptions& options,
                       std::optional<Index> count, const Execution& execution) {
  const IndexList members = all_members(groups);
  const IndexList sample = pick(members, evenly_spaced(size_of(members), max_method_routes));
  const auto size = size_of(sample);
  Indices labels = labels_of(set, groups);
  const Indices found = options.method(distances_within(set.take(sample, execution), execution),
                                       labels(sample), count);
  const Index lowest = count ? 0 : -1;
  require(found.size() == size && found.minCoeff() >= lowest && found.maxCoeff() < size,
          "the method must give each of its ", size, " routes a label from ", lowest, " to ",
          size - 1);
  labels(sample) = found;
  spread_labels(set, labels, members, sample, execution);
  return groups_of(set, labels, execution);
}

/// Exactly `n_clusters` groups, with every route in one.
Groups to_count(const RouteSet& set, Groups groups, Groups odd, const ClusterOptions& options,
                const Execution& execution) {
  const Index count = options.n_clusters.value_or(1);
  // If most routes are odd, none is.
  if (size_of(all_members(groups)) < std::max(count, (set.size() + 1) / 2)) {
    groups.insert(groups.end(), odd.begin(), odd.end());
    odd.clear();
  }
  const Groups remote = remote_groups(set, odd, groups, count - size_of(groups), execution);
  const Index left = count - size_of(remote);
  groups = options.method
               ? by_other_method(set, groups, options, left, execution)
               : divide_to_count(set, join_to_count(set, std::move(groups), left, execution), left,
                                 execution);
  groups.insert(groups.end(), remote.begin(), remote.end());

  Indices labels = labels_of(set, groups);
  spread_labels(set, labels, numbers_below(set.size()), all_members(groups), execution);
  std::vector<IndexList> members = members_of(labels);
  for (std::size_t g = 0; g < groups.size(); ++g) groups[g].members = std::move(members[g]);
  return groups;
}

void check_count(Index count, const DistinctRoutes& routes) {
  require(count >= 1, "n_clusters is ", count, "; it must be 1 or more");
  const Index too_short = size_of(routes.position_of) - routes.set.size();
  require(count <= routes.set.size(), "n_clusters is ", count,
          ", above the count of trajectories, which is ", routes.set.size(),
          too_short > 0 ? message(", with ", too_short, " more that are not a step long") : "");
}

}  // namespace

Clustering cluster(const Trajectories& trajectories, const ClusterOptions& options,
                   const Execution& execution) {
  const DistinctRoutes routes = distinct_routes(RouteSet::of(trajectories, options, execution),
                                                options.n_clusters.value_or(0), execution);
  if (options.n_clusters) check_count(*options.n_clusters, routes);
  const RouteSet& set = routes.set;
  const NeighbourLists neighbours =
      NearestRoutes(set, execution).graph(graph_neighbours, execution);

  Groups groups = groups_of(set, cut_graph(routes, neighbours, execution), execution);
  for (int round = 0; round < join_rounds; ++round) {
    groups = divide_at_valleys(set, join_same_ways(set, std::move(groups), execution), execution);
  }
  Groups odd = take_odd_groups(routes, groups, execution);
  if (options.n_clusters) {
    groups = to_count(set, std::move(groups), std::move(odd), options, execution);
  } else if (options.method && !groups.empty()) {
    groups = by_other_method(set, groups, options, std::nullopt, execution);
  }
  return summarise(routes, neighbours, std::move(groups), execution);
}

Matrix cluster_distances(const Trajectories& trajectories, const ClusterOptions& options,
                         const Execution& execution) {
  return distances_within(RouteSet::of(trajectories, options, execution), execution);
}

}  // namespace trajkit
