#pragma once

#include "routes/measures/kernels/classical.hpp"
#include "routes/measures/kernels/offsets.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"
namespace trajkit {

// All ignore `measure.step`. With an `OffsetSearch` the points must be planar; a `ClassicalMeasure`
// takes any frame.

/// Writes the size * (size - 1) / 2 values of SciPy's condensed form.
void fill_condensed(const Trajectories& set, const Measure& measure,
                    const kernels::OffsetSearch& kernels, const Execution& execution,
                    double* values);
void fill_condensed(const Trajectories& set, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values);

/// Writes a row of `columns.size()` values for each of `rows`.
void fill_rectangle(const Trajectories& rows, const Trajectories& columns, const Measure& measure,
                    const kernels::OffsetSearch& kernels, const Execution& execution,
                    double* values);
void fill_rectangle(const Trajectories& rows, const Trajectories& columns, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values);

}  // namespace trajkit
