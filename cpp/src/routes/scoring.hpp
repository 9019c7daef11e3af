#pragma once

#include <cmath>

#include "kernels/offsets.hpp"
#include "trajkit/arrays.hpp"
#include "trajkit/measure.hpp"

namespace trajkit {

inline kernels::Objective objective_of(const Measure& measure) {
  return {measure.metric == Metric::pbmed ? measure.alignment_weight : 0,
          measure.metric == Metric::cbmed};
}

/// What turns a cost into the measure's value, for sizes m <= n.
inline kernels::Scale scale_of(const Measure& measure, Index m, Index n) {
  if (measure.metric != Metric::pbmed) return {static_cast<double>(m), 1};
  const double ratio = static_cast<double>(n) / static_cast<double>(m);
  const double exponent = measure.length_exponent;
  return {static_cast<double>(n), exponent == 1 ? ratio : std::pow(ratio, exponent)};
}

}  // namespace trajkit
