#pragma once

#include <optional>

#include "trajkit/arrays.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Where the shorter of two routes (m points after resampling) lies on the longer (n points).
struct Match {
  double distance = 0;
  std::optional<double> step;
  /// The first argument is the longer route. With equal counts, the second is taken as longer.
  bool swapped = false;
  /// The shorter route runs against the longer.
  bool reversed = false;
  /// The point of the longer route at which the match starts. Whole, except under `cbmed`.
  double offset = 0;
  /// The distance along the resampled longer route to either end of the match; start <= end.
  double start = 0;
  double end = 0;
  /// The longer route's times there, if it has times.
  std::optional<double> start_time;
  std::optional<double> end_time;
  /// For each of the m points of the shorter route, in its own order: the distance to its partner.
  Vector deviations;
  /// The measure at each whole offset from 0 to n - m, in the direction that won.
  Vector costs;
  /// The resampled points that were matched, each in the order and the frame of its route.
  Matrix shorter_points;
  Matrix longer_points;
};

/// Matches two sets of one trajectory each. Ties go to the forward direction and the first offset.
/// Nothing is pruned, so the cost is m * (n - m + 1). A classical metric is an error.
Match match(const Trajectories& a, const Trajectories& b, const Measure& measure = {Metric::bmed},
            const Execution& execution = {});

}  // namespace trajkit
