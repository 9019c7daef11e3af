#pragma once

// The stages of `cluster`, and the groups that they hand on.

#include <optional>
#include <utility>
#include <vector>

#include "routes/cluster/nearest_routes.hpp"

namespace trajkit::clustering {

/// A candidate cluster.
struct Group {
  IndexList members;
  /// Lanes that were parted from one group share it. It is the first member of that group.
  Index road = 0;
  /// The medoid of a small sample of the members.
  Index centre = 0;
  /// The members have changed since the centre was found, and may be in any order.
  bool changed = true;
  /// It has been searched for lanes since it last changed.
  bool searched = false;

  [[nodiscard]] Index size() const { return size_of(members); }
};

using Groups = std::vector<Group>;

/// The one with the least sum of distances to the others, within a sample of at most that size.
Index medoid_of(const RouteSet& set, const IndexList& members, Index sample_size,
                const Execution& execution);

/// Drops the groups that are empty. Those that changed get their members sorted, and new centres.
Groups with_centres(const RouteSet& set, Groups groups, const Execution& execution);

/// A group for each label from 0 that occurs.
Groups groups_of(const RouteSet& set, const Indices& labels, const Execution& execution);

/// For each route, the position of its group, or -1.
Indices labels_of(const RouteSet& set, const Groups& groups);

IndexList centres_of(const Groups& groups);

/// The find of union-find, with path halving.
inline Index root_of(IndexList& parents, Index i) {
  for (; parents[i] != i; i = parents[i]) parents[i] = parents[parents[i]];
  return i;
}

/// Labels for the parts of the neighbour graph that have a small normalised cut between them. That
/// is the objective of spectral clustering. Here it is reached by merging, which needs no count and
/// no eigenvectors, and takes time n log n. A route with no neighbour alike has a label of its own.
Indices cut_graph(const DistinctRoutes& routes, const NeighbourLists& neighbours,
                  const Execution& execution);

/// Routes that run this close, in radii, take the same way: 2% of the length of a straight route.
/// Scores on the made junctions are level from 0.05 to 0.07, and lower at 0.09.
inline constexpr double same_way_radii = 0.07;

/// Joins groups whose centres take the same way. A neighbour graph cuts a dense road at chance
/// gaps, and by where tracks happen to start and stop. A group that is small beside the other may
/// differ more in its ends: it is a few tracks that were lost early, not a route of its own.
Groups join_same_ways(const RouteSet& set, Groups groups, const Execution& execution);

/// Joins groups until `count` are left: first those whose members have least to move, in all, from
/// the centre of the smaller to that of the larger.
Groups join_to_count(const RouteSet& set, Groups groups, Index count, const Execution& execution);

// Both take sorted values, in which differences of about `resolution` or less mean nothing.

/// The number of values below a valley in their density, if there is a significant one.
std::optional<Index> find_valley(const Vector& sorted, double resolution);

/// The best cut of two or more values, whether or not there is a valley: how much better two
/// Gaussians fit than one, in nats, and the number of values below it.
std::pair<double, Index> best_cut(const Vector& sorted, double resolution);

// Both place the members of a group on a line, and cut that. The line runs across the road, so that
// its lanes come apart. Where a route has no sides, it runs between two members that are far apart.

/// Cuts groups at every significant valley in density.
Groups divide_at_valleys(const RouteSet& set, Groups groups, const Execution& execution);

/// Cuts the groups that are most like two until there are `count`. They have that many members.
Groups divide_to_count(const RouteSet& set, Groups groups, Index count, const Execution& execution);

/// Numbers the groups, and finds medoids and outlier scores. Copies get the same label and score.
Clustering summarise(const DistinctRoutes& routes, const NeighbourLists& neighbours, Groups groups,
                     const Execution& execution);

}  // namespace trajkit::clustering
