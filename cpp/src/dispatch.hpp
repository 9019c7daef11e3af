#pragma once

#include "kernels/kernels.hpp"
#include "trajkit/execution.hpp"

namespace trajkit {

/// The kernels of the instruction set that was asked for, or of the widest that runs here.
const kernels::Kernels& pick_kernels(const Execution& execution, int dimensions);

}  // namespace trajkit
