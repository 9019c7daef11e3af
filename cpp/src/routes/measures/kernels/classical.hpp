#pragma once

// The contract of the classical measures, which have a file each in classical/. They are compiled
// without fused multiply-adds, so that neither the order of a pair nor the instruction set can
// change a bit of a value, or tip a match at the threshold.
//
// One call compares a "line" with a "bundle" of trajectories, one in each vector lane. A point has
// D coordinates, and then what its measure has worked out about it: together, its channels.

#include "core/kernel.hpp"
#include "trajkit/metric.hpp"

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
  bool windowed, normalize, per_axis;
  double threshold;          ///< points match up to this squared distance, or this gap on each axis
  Index windows[max_lanes];  ///< the largest |i - j| of each lane; 0 past the last
  double* scratch;           ///< 3 * (bundle.size + 1) values for each lane
  void (*spend)(void*, Index);  ///< called now and then with `checkpoint`, and may throw
  void* checkpoint;
};

/// Writes a value for each lane. Swapping a pair changes no bit of it.
using Compare = void (*)(const Comparison&, double* values);

/// The options that a measure takes, and what it needs of its input.
enum Trait : std::uint8_t {
  takes_window = 1,
  takes_normalize = 2,
  /// Points get a further channel: the distance from the gap.
  takes_gap = 4,
  /// It takes `per_axis` too.
  needs_epsilon = 8,
  /// Points that are exactly `epsilon` apart do not match.
  excludes_epsilon = 16,
  /// Points pair one to one, in linear time.
  needs_equal_counts = 32,
  ignores_direction = 64,
  /// Points get further channels: the segment to the next point, the same over its squared length,
  /// and 1 if the point counts towards a mean, else 0. The last point's segment is zero.
  uses_segments = 128,
};

/// How a value grows with the larger count of points, unless it is normalised.
enum class Growth : std::uint8_t { none, root, linear };

/// What a value is once that growth is divided out.
enum class Unit : std::uint8_t {
  length,           ///< a typical distance between points
  unmatched_share,  ///< from 0 to 1; below 1, some point matches
  none,
};

struct ClassicalMeasure {
  Index lanes;
  Compare planar, spatial;  ///< for 2-D and 3-D points
  Unit unit;
  Growth growth;
  unsigned traits = 0;
};

/// A measure's file defines `table::<name>::TRAJKIT_INSTRUCTION_SET`.
namespace table {
#define TRAJKIT_DECLARE_MEASURE(name)          \
  struct name {                                \
    TRAJKIT_KERNEL_VARIANTS(ClassicalMeasure); \
  };
TRAJKIT_CLASSICAL_METRICS(TRAJKIT_DECLARE_MEASURE)
}  // namespace table

}  // namespace trajkit::kernels
