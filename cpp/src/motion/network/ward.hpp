#pragma once

#include "motion/dendrogram.hpp"

namespace trajkit::motion {

/// Ward's dendrogram over the rows of a matrix. Here and in `nearest_rows` the rows must be
/// centred, since distances come from their products.
Dendrogram ward(const FloatMatrix& points, const Execution& execution);

/// For each row of `points`, the nearest row of `among`.
Indices nearest_rows(const FloatMatrix& points, const FloatMatrix& among,
                     const Execution& execution);

}  // namespace trajkit::motion
