#pragma once

#include <optional>

#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Both arguments of a comparison at the step that the measure asks for, in their own frame.
struct Prepared {
  Trajectories a;
  Trajectories b;
  std::optional<double> step;
};

/// The one set of `pdist`.
Trajectories prepare(const Trajectories& set, const Measure& measure, const Execution& execution);

/// An automatic step comes from `references` alone.
Prepared prepare(const Trajectories& queries, const Trajectories& references,
                 const Measure& measure, const Execution& execution);

/// Two sets of one trajectory each. An automatic step comes from both.
Prepared prepare_pair(const Trajectories& a, const Trajectories& b, const Measure& measure,
                      const Execution& execution);

}  // namespace trajkit
