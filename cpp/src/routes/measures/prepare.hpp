#pragma once

#include <optional>

#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// Reversing a SIT does not give the SIT of the reversed route: their points differ, and drift apart
// at every turn. So for `either_direction`, a route is also resampled from its last point.

/// The SITs of `given` from their last points, at the step of `forward`, which are those from the
/// first. Where the metric could not compare one in place of the forward SIT, it is that reversed.
Trajectories resample_backward(const Trajectories& given, const Trajectories& forward,
                               Metric metric, const Execution& execution);

/// The same if the measure asks for it, and `given` is not resampled already.
std::optional<Trajectories> backward_for(const Measure& measure, const Trajectories& given,
                                         const Trajectories& forward, const Execution& execution);

/// The measure for one direction.
inline Measure one_way(Measure measure) {
  measure.either_direction = false;
  return measure;
}

/// Both arguments of a comparison at the step that the measure asks for, in their own frame.
struct Prepared {
  Trajectories a;
  Trajectories b;
  std::optional<double> step;
  /// Each as `backward_for` gives it. The distance is the least of either form of `a` against
  /// either form of `b`.
  std::optional<Trajectories> backward_a;
  std::optional<Trajectories> backward_b;

  /// For `a` against `b`. Where a backward set is missing, the kernels try resampled points in
  /// reverse instead.
  [[nodiscard]] Measure forward(const Measure& measure) const {
    return backward_a && backward_b ? one_way(measure) : measure;
  }
};

/// The one set of `pdist`, as both arguments.
Prepared prepare(const Trajectories& set, const Measure& measure, const Execution& execution);

/// An automatic step comes from `references` alone.
Prepared prepare(const Trajectories& queries, const Trajectories& references,
                 const Measure& measure, const Execution& execution);

/// Two sets of one trajectory each. An automatic step comes from both.
Prepared prepare_pair(const Trajectories& a, const Trajectories& b, const Measure& measure,
                      const Execution& execution);

}  // namespace trajkit
