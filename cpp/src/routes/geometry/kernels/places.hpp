#pragma once

#include "core/kernel.hpp"

namespace trajkit::kernels {

struct PlaceKernel {
  /// Rows of longitude, latitude and perhaps a third column, which may be a height that counts,
  /// become rows of three Earth-centred coordinates.
  void (*convert)(const double* degrees, Index rows, Index columns, bool heights, double* places);

  /// Replaces Earth-centred points, a row for each axis, with the unit normals under them. The rows
  /// are filled up to a whole vector.
  void (*to_normals)(double* x, double* y, double* z, Index count);

  TRAJKIT_KERNEL_VARIANTS(PlaceKernel);
};

}  // namespace trajkit::kernels
