#pragma once

// The kernel for matrix products.

#include "core/kernel.hpp"

namespace trajkit::kernels {

/// Two vectors of the widest kind. The columns of a product must be a multiple of this.
inline constexpr Index column_block = 32;

/// Up to a width that the kernel takes.
static constexpr Index padded(Index columns) {
  return (columns + column_block - 1) / column_block * column_block;
}

/// One more cache line in each row keeps a column from crowding into a few sets of the cache.
inline constexpr Index row_padding = 16;

/// out = left * right + bias + addend, all row-major. The rows of `left` may overlap, as in a
/// convolution.
struct Product {
  const float* left;
  Index left_stride;
  const float* right;
  Index right_stride;
  float* out;
  Index out_stride;
  Index rows, depth, columns;
  const float* bias = nullptr;    ///< one for each column
  bool rectify = false;           ///< negative results become 0
  const float* addend = nullptr;  ///< laid out as `out`, and maybe the same
};

struct ProductKernel {
  /// A row's result does not depend on the rows that it is computed with.
  void (*multiply)(const Product&);

  TRAJKIT_KERNEL_VARIANTS(ProductKernel);
};

}  // namespace trajkit::kernels
