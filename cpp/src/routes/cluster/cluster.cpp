// The stages of clustering, in their order. docs/internals/clustering.md gives their reasons.

#include "trajkit/cluster.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/text.hpp"
#include "routes/cluster/stages.hpp"
#include "routes/cluster/tasks.hpp"

namespace trajkit {
namespace clustering {
namespace {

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
  std::vector<char> is_cluster(groups.size());
  each_task(groups.size(), execution, [&](Index g, const Execution& inner) {
    Index size = 0;
    for (const Index i : groups[g].members) size += routes.copies[i];
    const Index i = groups[g].members.front();
    const Index j = groups[g].members.back();
    is_cluster[g] =
        static_cast<char>(size >= min_cluster_size ||
                          (size == 2 && as_length(distance_within(set, i, j, inner), set, i, set,
                                                  j) <= same_way_radii * set.radii[i]));
  });
  Groups clusters;
  Groups odd;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    (is_cluster[g] != 0 ? clusters : odd).push_back(std::move(groups[g]));
  }
  groups = std::move(clusters);
  return odd;
}

/// At most `spare` of the odd groups that are far from every cluster: the largest, then the
/// farthest.
Groups remote_groups(const RouteSet& set, const Groups& odd, const Groups& clusters, Index spare,
                     const Execution& execution) {
  const IndexList centres = centres_of(clusters);
  const NeighbourLists nearest = NearestRoutes(set.take(centres, execution), execution)
                                     .search(set.take(centres_of(odd), execution), 1, execution);
  std::vector<std::tuple<Index, double, std::size_t>> ranked;
  for (std::size_t g = 0; g < odd.size(); ++g) {
    const Index centre = centres[nearest[g][0].index];
    const double length = as_length(nearest[g][0].distance, set, odd[g].centre, set, centre);
    if (length > remote_radii * set.radii[centre]) ranked.emplace_back(-odd[g].size(), -length, g);
  }
  std::sort(ranked.begin(), ranked.end());
  Groups remote;
  for (const auto& entry : ranked) {
    if (size_of(remote) < spare) remote.push_back(odd[std::get<2>(entry)]);
  }
  return remote;
}

/// For each of `queries`, the nearest of `references`.
IndexList nearest_of(const RouteSet& set, const IndexList& queries, const IndexList& references,
                     const Execution& execution) {
  IndexList nearest;
  if (queries.empty()) return nearest;
  const NearestRoutes search(set.take(references, execution), execution);
  for (const auto& found : search.search(set.take(queries, execution), 1, execution)) {
    nearest.push_back(references[found[0].index]);
  }
  return nearest;
}

/// The members of the groups, grouped again by `ClusterOptions::method`.
Groups by_other_method(const RouteSet& set, const Groups& groups, const ClusterOptions& options,
                       std::optional<Index> count, const Execution& execution) {
  const IndexList members = all_members(groups);
  const IndexList sample = pick(members, evenly_spaced(size_of(members), max_method_routes));
  const auto size = size_of(sample);
  IndexList labels = labels_of(set, groups);
  const Indices found = options.method(distances_within(set.take(sample, execution), execution),
                                       IndicesView(labels.data(), set.size())(sample), count);
  require(found.size() == size && found.minCoeff() >= -1 && found.maxCoeff() < size,
          "the method must give each of its ", size, " routes a label below that number, or -1");
  for (Index k = 0; k < size; ++k) labels[sample[k]] = found[k];
  IndexList rest;
  std::set_difference(members.begin(), members.end(), sample.begin(), sample.end(),
                      std::back_inserter(rest));
  const IndexList nearest = nearest_of(set, rest, sample, execution);
  for (std::size_t k = 0; k < rest.size(); ++k) labels[rest[k]] = labels[nearest[k]];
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

  const IndexList labels = labels_of(set, groups);
  IndexList rest;
  for (Index i = 0; i < set.size() && !groups.empty(); ++i) {
    if (labels[i] < 0) rest.push_back(i);
  }
  const IndexList nearest = nearest_of(set, rest, all_members(groups), execution);
  for (std::size_t k = 0; k < rest.size(); ++k)
    groups[labels[nearest[k]]].members.push_back(rest[k]);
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
}  // namespace clustering

Clustering cluster(const Trajectories& trajectories, const ClusterOptions& options,
                   const Execution& execution) {
  using namespace clustering;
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
  return distances_within(clustering::RouteSet::of(trajectories, options, execution), execution);
}

}  // namespace trajkit
