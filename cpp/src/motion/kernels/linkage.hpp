#pragma once

// The kernels of agglomerative clustering. Counts are multiples of `column_block`.

#include "motion/network/kernels/products.hpp"

namespace trajkit::kernels {

/// Two groups that become one, with their costs of merging with each of `count` groups.
struct LinkageUpdate {
  float* kept;  ///< becomes the costs of the new group
  const float* absorbed;
  const float* sizes;
  Index count;
  float kept_size, absorbed_size, cost;
};

struct LinkageKernel {
  /// The first index where `values` + `mask` is least. The mask is 0, or infinite to exclude one.
  Index (*argmin)(const float* values, const float* mask, Index count);

  /// Lance and Williams' update for Ward's method. Infinite costs stay so.
  void (*ward)(const LinkageUpdate&);

  /// The same for average linkage.
  void (*average)(const LinkageUpdate&);

  TRAJKIT_KERNEL_VARIANTS(LinkageKernel);
};

}  // namespace trajkit::kernels
