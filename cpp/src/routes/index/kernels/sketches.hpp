#pragma once

// Lower bounds for the index. They work on *sketches*: the points projected on a plane, as floats.
// Each bound rests on Σ|a - b|² ≥ k |mean a - mean b|² for any k pairs of points. A cost is a sum
// of squares, as in measures/kernels/offsets.hpp, and the *overhang* is the part of it that is AP.
#include "core/kernel.hpp"

namespace trajkit::kernels {

/// The *descriptor* of a trajectory is six key points: the means of its quarters, which are its
/// piecewise aggregate approximation (PAA), and its two ends.
inline constexpr int quarters = 4;
inline constexpr int key_point_count = quarters + 2;
inline constexpr int descriptor_floats = 2 * key_point_count;

/// A trajectory is also cut into *blocks* of this many consecutive points.
inline constexpr Index block_points = 4;

struct Block {
  float x, y;  ///< their mean
  /// Each point less the mean, quantised to multiples of `IndexMetadata::quantum`.
  std::int8_t dx[block_points];
  std::int8_t dy[block_points];
};

/// For each of several ranges of offsets, the intervals in which the query's counterpart of each
/// key point lies.
struct alignas(64) Envelope {
  static constexpr int ranges = padding;
  float low[descriptor_floats][ranges];
  float high[descriptor_floats][ranges];
  float weight[key_point_count][ranges];
  float base[ranges];
};

/// The points of a query that a shorter candidate leaves over: those before an index, or from it
/// on.
struct Overhangs {
  const float* x;  ///< their mean
  const float* y;
  const float* count;
  const float* scatter;  ///< the sum of squares about the mean
};

/// The means of a candidate's blocks, to be compared with a query at a range of offsets. All arrays
/// of the query are padded.
struct BlockMeans {
  const Block* blocks;
  Index block_count;
  const float* x;  ///< the mean of a block of the query from each index on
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

/// The points of a query, to be compared with a `BlockWindow`.
struct QueryPoints {
  /// From index 1 - `block_points` to as far past the end, where the weight is 0 and not 1.
  const float* x;
  const float* y;
  const float* weight;
  float quantum;
  /// The blocks may also move up to a point either way, as under `cbmed`.
  bool continuous;
  /// The relative rounding error of the sums.
  float rounding;
};

/// Block k starts at index `first_index + k * block_points` of the query.
struct BlockWindow {
  const Block* blocks;
  Index count;
  Index first_index;
  /// Every `stride`-th block is compared, outwards from this one, which is known to be near.
  Index middle;
  Index stride;
  /// Whether the blocks just outside may be read.
  bool has_before, has_after;
};

struct SketchKernels {
  /// For each of `count` boxes, whose corners lie `stride` floats apart: the least, over the
  /// ranges, of the base plus the weighted squared gaps between the box and the envelope.
  void (*bound_descriptors)(const Envelope&, const float* low, const float* high, Index stride,
                            Index count, float* bounds);
  /// A bound on the least cost over the offsets. It may stop early at any value above `limit`.
  float (*bound_blocks)(const BlockMeans&, float limit);
  /// Whether the cost of one window, point by point, may be at most `limit`.
  bool (*may_fit)(const QueryPoints&, const BlockWindow&, float limit);

  TRAJKIT_KERNEL_VARIANTS(SketchKernels);
};

}  // namespace trajkit::kernels
