#pragma once

#include <cmath>

#include "kernels/kernels.hpp"
#include "trajkit/arrays.hpp"
#include "trajkit/measure.hpp"

namespace trajkit {

inline kernels::Objective objective_of(const Measure& measure) {
  return {measure.metric == Metric::pbmed ? measure.alignment_weight : 0,
          measure.metric == Metric::cbmed};
}

/// What turns the root of a cost into the measure's value, for sizes m <= n.
inline double root_scale(const Measure& measure, Index m, Index n) {
  if (measure.metric != Metric::pbmed) return 1 / std::sqrt(static_cast<double>(m));
  const double ratio = static_cast<double>(n) / static_cast<double>(m);
  const double exponent = measure.length_exponent;
  return (exponent == 1 ? ratio : std::pow(ratio, exponent)) / std::sqrt(static_cast<double>(n));
}

}  // namespace trajkit
