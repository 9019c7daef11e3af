#pragma once

#include <array>
#include <cstddef>

#include "trajkit/execution.hpp"

namespace trajkit {

/// The position in `instruction_sets()` of the set that was asked for, or else of the widest.
std::size_t instruction_set_index(const Execution& execution);

/// A struct of kernels (see kernel.hpp), as compiled for that instruction set.
template <class Kernel>
const auto& kernel_for(const Execution& execution) {
#ifdef __x86_64__
  const std::array variants{&Kernel::baseline, &Kernel::avx2, &Kernel::avx512};
#else
  const std::array variants{&Kernel::baseline};
#endif
  return *variants[instruction_set_index(execution)];
}

}  // namespace trajkit
