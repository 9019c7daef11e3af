#pragma once

// What all kernels share. A kernel is an inner loop that is compiled once for each instruction set,
// from a file in a `kernels` folder. Its header holds plain data only: an inline function that both
// the kernel and portable code used could reach the linker in its AVX form.

#include <cstdint>

/// Declares, inside a struct of function pointers, its instance for each instruction set. The
/// kernel file defines `Kernel::TRAJKIT_INSTRUCTION_SET`, and `kernel_for` in dispatch.hpp picks
/// one. Only the tests build `wide`: AVX-512's vector width in baseline instructions.
#define TRAJKIT_KERNEL_VARIANTS(Kernel) static const Kernel baseline, avx2, avx512, wide

namespace trajkit::kernels {

using Index = std::int64_t;

/// Floats in the widest vector. Every table row is readable for this many entries past its end.
inline constexpr Index padding = 16;

/// Rows of equal length.
struct Table {
  const double* data;
  Index stride;
};

}  // namespace trajkit::kernels
