#pragma once

// The stages of `cluster`. Each has a source file of its own.

#include "routes/cluster/group.hpp"
#include "routes/cluster/nearest_routes.hpp"

namespace trajkit::clustering {

/// Labels for the parts of the neighbour graph that have a small normalised cut between them. That
/// is the objective of spectral clustering. Here it is reached by merging, which needs no count and
/// no eigenvectors, and takes time n log n. A route with no neighbour alike has a label of its own.
IndexList cut_graph(const DistinctRoutes& routes, const NeighbourLists& neighbours,
                    const Execution& execution);

/// Routes that run this close, in radii, take the same way: 2% of the length of a straight route.
/// Scores on the made junctions are level from 0.05 to 0.1.
inline constexpr double same_way_radii = 0.07;

/// Joins groups whose centres take the same way. A neighbour graph cuts a dense road at chance
/// gaps, and by where tracks happen to start and stop. A group that is small beside the other may
/// differ more in its ends: it is a few tracks that were lost early, not a route of its own.
Groups join_same_ways(const RouteSet& set, Groups groups, const Execution& execution);

/// Joins groups until `count` are left: first those whose members have least to move, in all, from
/// the centre of the smaller to that of the larger.
Groups join_to_count(const RouteSet& set, Groups groups, Index count, const Execution& execution);

// Both place the members of a group on a line, and cut that. The line runs across the road, so that
// its lanes come apart. Where a route has no sides, it runs between two members that are far apart.

/// Cuts groups at every significant valley in density.
Groups divide_at_valleys(const RouteSet& set, Groups groups, const Execution& execution);

/// Cuts the groups that are most like two until there are `count`. They have that many members.
Groups divide_to_count(const RouteSet& set, Groups groups, Index count, const Execution& execution);

/// Numbers the groups, finds their medoids and the outlier scores, and gives every copy its share.
Clustering summarise(const DistinctRoutes& routes, const NeighbourLists& neighbours, Groups groups,
                     const Execution& execution);

}  // namespace trajkit::clustering
