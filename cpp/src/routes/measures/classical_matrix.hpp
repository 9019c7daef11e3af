#pragma once

#include "routes/measures/kernels/classical.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// As in pair_matrix.hpp, but for the classical measures, and for sets in any frame.

void fill_condensed(const Trajectories& set, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values);

void fill_rectangle(const Trajectories& rows, const Trajectories& columns, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values);

}  // namespace trajkit
