#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "trajkit/arrays.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

struct ClusterOptions {
  /// Without it the count is found, and routes that are like no others get the label -1. With it,
  /// they join the cluster of their nearest neighbour.
  std::optional<Index> n_clusters = std::nullopt;
  Measure measure = {};
  /// For `pbmed` with a step: part lanes by their sideways offsets, and take routes that go back
  /// and forth as alike whatever their number of laps. It is Python's `metric="auto"`.
  bool lanes_and_laps = true;
  /// Another method, such as a linkage. It gets the square matrix of up to `max_method_routes`
  /// routes that are not odd, their labels under the default method, and the count of clusters
  /// that is left for them, if one was given. It returns labels, which may be -1 if none was.
  /// Every other route takes the label of its nearest among those.
  std::function<Indices(const Matrix&, const Indices&, std::optional<Index>)> method = nullptr;
};

inline constexpr Index max_method_routes = 3000;

struct Clustering {
  /// For each trajectory: its cluster, numbered from 0 by falling size, or -1.
  Indices labels;
  /// For each cluster: the member with the least sum of distances to the others, judged on a sample
  /// of 256 in a larger cluster.
  Indices medoids;
  /// For each cluster: the lowest label among the lanes of its road, which may be its own.
  Indices roads;
  /// For each trajectory: the mean distance to its three nearest others, copies aside, over the
  /// median of that in its cluster, or in all clusters if that is larger. Infinite if it is too
  /// short, or if there is no cluster.
  Vector outlier_scores;
  std::optional<double> step;
  /// The number of trajectories that got -1 for being shorter than the step.
  Index too_short = 0;
};

/// Groups routes that are alike; docs/internals/clustering.md has the method. The partition does
/// not depend on the order of the trajectories. It costs little more than `RouteIndex::graph` of
/// 12 neighbours, and memory grows in step with the resampled points.
Clustering cluster(const Trajectories& trajectories, const ClusterOptions& options = {},
                   const Execution& execution = {});

/// The square matrix of the distances that `cluster` works on.
Matrix cluster_distances(const Trajectories& trajectories, const ClusterOptions& options = {},
                         const Execution& execution = {});

/// Labels new trajectories by a clustering. It is immutable, and copies share their memory.
class ClusterAssigner {
 public:
  /// Takes the arguments of `cluster` and its result. It indexes a copy of the clusters' members.
  ClusterAssigner(const Trajectories& trajectories, const ClusterOptions& options,
                  const Clustering& clustering, const Execution& execution = {});

  /// The label of each one's nearest member, or -1 if it is like none. Among the lanes of a road,
  /// the nearest is the one with the least sideways offset.
  [[nodiscard]] Indices assign(const Trajectories& trajectories,
                               const Execution& execution = {}) const;

 private:
  struct Members;
  std::shared_ptr<const Members> members_;
};

}  // namespace trajkit
