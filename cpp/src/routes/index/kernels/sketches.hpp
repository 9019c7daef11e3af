#pragma once

// Lower bounds for the index. They work on sketches: points projected on a plane, as floats.
#include "core/kernel.hpp"

namespace trajkit::kernels {

/// The outline of a trajectory is six marks: the means of its quarters, and its two ends.
inline constexpr int quarters = 4;
inline constexpr int marks = quarters + 2;
inline constexpr int outline_floats = 2 * marks;

/// A trajectory is also cut into beads of this many points.
inline constexpr Index bead_points = 4;

struct Bead {
  float x, y;  ///< their mean
  /// Each of them from there, in grains.
  std::int8_t dx[bead_points];
  std::int8_t dy[bead_points];
};

/// Where a query would have the marks of a candidate, for each of several ranges of offsets.
struct alignas(64) Targets {
  static constexpr int ranges = padding;
  float low[outline_floats][ranges];
  float high[outline_floats][ranges];
  float weight[marks][ranges];
  float base[ranges];
};

/// The points of a query before an index, or from it on.
struct Overhangs {
  const float* x;  ///< their mean
  const float* y;
  const float* count;
  const float* scatter;  ///< the sum of squares about the mean
};

/// The means of a candidate's beads, to be slid along a query. All arrays of the query are padded.
struct Slide {
  const Bead* beads;
  Index bead_count;
  const float* x;  ///< the mean of a bead of the query from each index on
  const float* y;
  Index first_offset;  ///< where the candidate starts on the query; negative if it is the longer
  Index last_offset;

  /// The weight on AP if the candidate is the shorter, and else 0.
  float weight;
  Index size;
  const float* ends;  ///< the first and the last point
  Overhangs head;
  Overhangs tail;
};

/// The points of a query, to be laid on a run of beads.
struct Overlay {
  /// From index 1 - `bead_points` to as far past the end, where the weight is 0 and not 1.
  const float* x;
  const float* y;
  const float* weight;
  float grain;
  /// The beads may also move up to a point either way, as under `cbmed`.
  bool continuous;
  /// A share of the size of the sums, which is taken off for their rounding.
  float rounding;
};

/// Bead k starts at index `first_index + k * bead_points` of the query.
struct Strand {
  const Bead* beads;
  Index count;
  Index first_index;
  /// Every `stride`-th bead is judged, outwards from this one, which is known to be near.
  Index middle;
  Index stride;
  /// Whether the beads just outside may be read.
  bool has_before, has_after;
};

struct SketchKernels {
  /// For each of `count` boxes, whose corners lie `stride` floats apart: the least, over the
  /// ranges, of the base plus the weighted squared gaps between the box and the targets.
  void (*bound_outlines)(const Targets&, const float* low, const float* high, Index stride,
                         Index count, float* bounds);
  /// A bound on the least cost over the offsets. It may stop early at any value above `limit`.
  float (*bound_beads)(const Slide&, float limit);
  /// Whether the cost of one window, point by point, may be at most `limit`.
  bool (*may_fit)(const Overlay&, const Strand&, float limit);

  TRAJKIT_KERNEL_VARIANTS(SketchKernels);
};

}  // namespace trajkit::kernels
