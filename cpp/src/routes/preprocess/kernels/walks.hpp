#pragma once

// The resampling kernel.

#include "core/kernel.hpp"

namespace trajkit::kernels {

/// Enough independent walks to hide the latency of a turn at any vector width.
inline constexpr Index walk_lanes = 16;

/// The rows of a whole set, and of its result.
struct WalkBuffers {
  const double* points;
  const double* times;  ///< or null
  double* out_points;
  double* out_times;
  int dimensions;
  double step_squared;
};

/// The state of a `Walker` in each lane. An idle lane is not `active`, and has an infinite `inner`
/// and any segment and spare output row.
struct alignas(64) Walks {
  Index row[walk_lanes];       ///< the end of the current segment
  Index last_row[walk_lanes];  ///< of the trajectory
  Index active[walk_lanes];    ///< 1 or 0
  Index entered[walk_lanes];   ///< -1 if the anchor is relative to `row` already, else 0
  Index out_row[walk_lanes];
  double scale[walk_lanes];
  double direction[3][walk_lanes];
  double inner[walk_lanes];
  double outer[walk_lanes];
};

struct WalkKernel {
  /// Takes up to `turns` turns. Stops early, with a bit for each, at lanes that are about to land
  /// on a vertex, start a long run or leave their last segment.
  unsigned (*walk)(Walks&, const WalkBuffers&, Index turns);

  TRAJKIT_KERNEL_VARIANTS(WalkKernel);
};

}  // namespace trajkit::kernels
