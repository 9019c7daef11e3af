#pragma once

// The contract of the kernel for hierarchies.
// Counts are multiples of `column_block`.

#include "motion/network/kernels/products.hpp"

namespace trajkit::kernels {

/// Two groups that become one, with their costs of merging with each of `count` groups.
struct Merger {
  float* kept;  ///< becomes the costs of the new group
  const float* absorbed;
  const float* sizes;
  Index count;
  float kept_size, absorbed_size, cost;
};

struct MergeKernel {
  /// The first place where `values` + `bars` is least. A bar is 0, or infinite to rule a place out.
  Index (*least)(const float* values, const float* bars, Index count);

  /// Lance and Williams' update for Ward's method. Infinite costs stay so.
  void (*merge)(const Merger&);

  /// The same for average linkage.
  void (*average)(const Merger&);

  TRAJKIT_KERNEL_VARIANTS(MergeKernel);
};

}  // namespace trajkit::kernels
