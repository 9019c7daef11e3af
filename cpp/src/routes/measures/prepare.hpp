#pragma once

#include <optional>

#include "routes/measures/backward.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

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
