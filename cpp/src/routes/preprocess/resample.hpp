#pragma once

#include "trajkit/resample.hpp"

namespace trajkit {

/// `resample`, but refused at the outset unless there is also memory to compare the result.
Trajectories resample_to_compare(const Trajectories& trajectories, double step,
                                 const Execution& execution);

}  // namespace trajkit
