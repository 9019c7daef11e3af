#pragma once

// What the table of classical measures says of a metric.

#include <string_view>
#include <vector>

#include "routes/measures/kernels/classical.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/measure.hpp"

namespace trajkit {

std::string_view name_of(Metric metric);

/// The entry of a classical metric, with the kernels for that instruction set.
const kernels::ClassicalMeasure& classical_measure(Metric metric, const Execution& execution);

/// The same with the narrowest kernels.
const kernels::ClassicalMeasure& classical_measure(Metric metric);

/// False for a metric that is not classical.
bool has_trait(Metric metric, kernels::Trait trait);

/// The names of the classical metrics that have all these traits.
std::vector<std::string_view> classical_names(unsigned traits = 0);

/// What `per_point` gives. It is a length for a metric that is not classical.
kernels::Unit unit_of(Metric metric);

/// A distance without its growth with the number of points, of which the longer trajectory has
/// `count`.
double per_point(const Measure& measure, double distance, kernels::Index count);

}  // namespace trajkit
