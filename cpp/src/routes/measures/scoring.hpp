#pragma once

#include <cmath>

#include "routes/geometry/kernels/exit.hpp"
#include "routes/measures/kernels/offsets.hpp"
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

inline double distance_of(double cost, kernels::Scale scale) {
  return std::sqrt(cost / scale.divisor) * scale.factor;
}

/// Above every cost whose value is at most `value`.
inline double cost_above(double value, kernels::Scale scale) {
  const double root = value / scale.factor;
  return (root * root * scale.divisor * (1 + 1e-12)) + 1e-300;
}

/// At a fraction of the way from one value to the next, which is not read if that is 0.
inline double value_after(const double* values, double fraction) {
  return fraction == 0 ? values[0] : kernels::interpolate(values[0], values[1], fraction);
}

}  // namespace trajkit
