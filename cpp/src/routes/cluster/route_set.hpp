#pragma once

#include <optional>

#include "core/index_list.hpp"
#include "core/parallel_for.hpp"
#include "trajkit/cluster.hpp"

namespace trajkit::clustering {

/// Calls `body(i, inner)` for each i below `count`, in parallel. Calls that it makes with `inner`
/// stay on its thread, and stop when the whole is stopped.
template <class Body>
void each_task(Index count, const Execution& execution, Body body) {
  // In rough nanoseconds, for a few dozen distances.
  constexpr double task_work = 3e4;
  const Job job{"clustering", count, task_work * static_cast<double>(count)};
  // Many short loops in a row would else never report.
  if (execution.on_progress) execution.on_progress(job.stage, 0);
  parallel_for(job, execution, [&](Index task, Checkpoint& checkpoint) {
    const auto poll = [&](std::string_view, double) { checkpoint.spend(Checkpoint::interval + 1); };
    body(task, Execution{1, execution.instruction_set, poll});
  });
}

/// The same points, with no times, and marked as having that step.
Trajectories points_of(const Trajectories& set, std::optional<double> step);

/// Routes at their step, with the measure that they are clustered under.
struct RouteSet {
  Trajectories routes;
  /// The radius of gyration of each. Every threshold on a distance is a multiple of one of these,
  /// so that no decision depends on the unit or on the rest of the set.
  Vector radii;
  /// With `lanes_and_laps` only: see `lap_signatures`.
  std::optional<Trajectories> signatures;
  Measure measure;

  /// Resamples as the options say. With `either_direction`, each is first turned to head one way.
  static RouteSet of(const Trajectories& trajectories, const ClusterOptions& options,
                     const Execution& execution);

  [[nodiscard]] RouteSet take(const IndexList& chosen, const Execution& execution) const;

  [[nodiscard]] Index size() const { return routes.size(); }
  [[nodiscard]] bool has_laps(Index i) const { return signatures && signatures->count(i) > 1; }
  /// Whether sideways offsets from route i mean something. Laps lie on top of each other.
  [[nodiscard]] bool has_sides(Index i) const { return signatures && !has_laps(i); }
  /// Those that have laps.
  [[nodiscard]] IndexList with_laps() const;
};

/// A polyline for each resampled route that retraces most of itself, as a ferry's does. It tells
/// where the route goes, whatever its phase and its number of laps: the root mean square distance
/// between two is a sliced Wasserstein distance between the routes' points. It also tells the two
/// directions round a loop apart, unless `either_direction`. Any other route gets one point.
Trajectories lap_signatures(const RouteSet& set, const Execution& execution);

/// A row for each of `a`. Two routes with laps get the lesser of their distance and that of their
/// signatures.
Matrix distances_between(const RouteSet& a, const RouteSet& b, const Execution& execution);
Matrix distances_within(const RouteSet& set, const Execution& execution);
double distance_within(const RouteSet& set, Index i, Index j, const Execution& execution);

/// The distance from route i of `a` to route j of `b` as a length for each point, whatever the
/// measure sums or counts, so that it can be set against a radius.
double as_length(double distance, const RouteSet& a, Index i, const RouteSet& b, Index j);

/// Whether two routes at that distance may be neighbours in a cluster.
bool are_alike(double distance, const RouteSet& a, Index i, const RouteSet& b, Index j,
               double slack = 1);

/// The distinct routes that have two points or more, in an order that depends on their points
/// alone.
struct DistinctRoutes {
  RouteSet set;
  /// For each given route, its position in `set`, or -1.
  IndexList position_of;
  /// For each of `set`: the first given route with its points, and how many have them.
  IndexList first;
  IndexList copies;
};

/// As many copies are kept apart as it takes to have `least` routes.
DistinctRoutes distinct_routes(const RouteSet& given, Index least, const Execution& execution);

}  // namespace trajkit::clustering
