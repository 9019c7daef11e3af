#pragma once

// The contract of the kernels for the classical measures.
//
// One call compares a "line" with a "bundle" of trajectories, one in each vector lane. A point has
// D coordinates, and then what its measure has worked out about it: together, its channels.

#include "routes/measures/kernels/offsets.hpp"

namespace trajkit::kernels {

inline constexpr Index max_lanes = 8;

struct Line {
  const double* first;
  Index stride;  ///< from one point to the next; negative to run backwards
  Index size;
};

struct Bundle {
  /// By point, then channel, then lane. A shorter trajectory repeats its last point.
  const double* values;
  Index size;
  Index sizes[max_lanes];
};

struct Comparison {
  Line line;
  Bundle bundle;
  double threshold;          ///< points match up to this squared distance, or this gap on each axis
  Index windows[max_lanes];  ///< the largest |i - j| of each lane; 0 past the last
  double* scratch;           ///< 2 * (bundle.size + 1) values for each lane
  void (*spend)(void*, Index);  ///< called now and then with `checkpoint`, and may throw
  void* checkpoint;
};

/// Writes a value for each lane. Swapping a pair changes no bit of it.
using Compare = void (*)(const Comparison&, double* values);

struct Comparers {
  Compare euclidean, frechet, hausdorff;
  Compare dtw[2][2];   ///< by window, and by division by the alignment's length
  Compare lcss[2][2];  ///< by window, and by matching on each axis; the subsequence's length
  Compare edr[2];      ///< by matching on each axis; m + n less the count of edits
  /// A further channel: the distance from the gap.
  Compare erp;
  /// Further channels: the segment to the next point, the same over its squared length, and 1 if
  /// the point counts towards the mean, else 0. The last point's segment is zero.
  Compare sspd;
};

struct ClassicalKernels {
  Index lanes;
  Comparers planar;   ///< for 2-D points
  Comparers spatial;  ///< for 3-D points

  TRAJKIT_KERNEL_VARIANTS(ClassicalKernels);
};

}  // namespace trajkit::kernels
