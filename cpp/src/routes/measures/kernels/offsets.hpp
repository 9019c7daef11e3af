#pragma once

// The kernels that find the best offset of one SIT along another.
//
// A "part" is the shorter trajectory of a pair (P, m points), a "route" the longer (Q, n points).
// A cost is a sum of squares, E(s) + weight * AP(s), before any root or scale.

#include "core/kernel.hpp"

namespace trajkit::kernels {

/// Rounding in `Route::prefix` grows with n squared, and up to here stays below that of a float.
inline constexpr Index max_filtered_size = 4096;

/// A coarse copy of a trajectory has two points for each whole block of this many: the mean and the
/// slope of the straight line through it, scaled so that two copies are as far apart as their
/// lines. Only parts of `min_coarsened_size` points or more have one; shorter sums are all
/// overhead.
inline constexpr Index coarse_block = 16;
inline constexpr Index min_coarsened_size = 96;

struct Route {
  const double* points;
  Index size;
  double longest_squared;  ///< the largest squared segment length
  double sum_squared;      ///< the sum of the squared segment lengths

  /// Row r is the coarse copy of the points from r on. Its data is null if there are none.
  Table coarse;
  double coarse_error;  ///< the most that rounding moves a line of it against a part's

  /// Rows 0 to D - 1 are a mean and row D the sum of squares about it. Column s of `head` covers
  /// Q[0, s), relative to the first point. Column j - `tail_start` of `tail` covers Q[j, n),
  /// relative to the last.
  Table head;
  Table tail;
  Index tail_start;

  /// Column j sums over i < j, with q = Q[i] - `centre`: D rows of q, D of i * q, one of |q|^2.
  /// Its data is null if `OffsetFilter` is not to be used.
  Table prefix;
  double centre[3];
  double half_extent[3];  ///< no |q| is larger on that axis

  /// For a route that is to be scanned, else null: a padded row of q / `unit` for each axis.
  const float* axes;
  double unit;  ///< the largest half extent
};

/// The rows of `Parts::summaries`. Each half of a part is fitted with a straight line.
/// Vectors take three rows, of which 2-D parts use two.
namespace summary {
inline constexpr int first = 0;          ///< the first point
inline constexpr int last = 3;           ///< the last point, less the first
inline constexpr int means = 6;          ///< of each half, less the first point
inline constexpr int slopes = 12;        ///< of each half, a point
inline constexpr int scatter = 18;       ///< the sum of squares about the two means
inline constexpr int residual = 19;      ///< the norm of the residuals from the two lines
inline constexpr int segment_norm = 20;  ///< the norm of the segment vectors
inline constexpr int rows = 21;
}  // namespace summary

/// Parts of one size, a column of `summaries` each.
struct Parts {
  const double* const* points;
  const double* const* coarse;
  Index count;
  Index size;
  Table summaries;
};

/// One part by itself.
struct Part {
  const double* points;
  const double* coarse;
  Index size;
  double segment_norm;  ///< as in `summary`
};

struct Objective {
  double weight;    ///< on AP; 0 for `bmed` and `cbmed`
  bool continuous;  ///< offsets are real numbers
};

/// Offsets `first` to `last` are still open. They lie between `left` and `right`, at which
/// E + AP is known to be no less than the totals.
struct Span {
  Index left, right, first, last;
  double left_total, right_total;
};

/// Rows of floats in the offset filter's table, at most.
inline constexpr Index filter_rows = 18;
/// Room for that table, for an eighth as much again, and for a vector of bounds at each offset.
inline constexpr Index workspace_rows = filter_rows + 3 + padding;

struct Workspace {
  Span* spans;    ///< room for n / 2 + 2
  float* floats;  ///< for a filtered route: workspace_rows * (n + padding), on 64 bytes
  /// `spend(checkpoint, work)` is called now and then, and may throw.
  void (*spend)(void*, Index);
  void* checkpoint;
};

/// The least cost strictly between two neighbouring offsets, or infinity if it lies at either.
struct FractionalMinimum {
  double cost;
  double fraction;
};

/// A cost becomes sqrt(cost / divisor) * factor.
struct Scale {
  double divisor;
  double factor;
};

struct OffsetSearch {
  /// The least cost of each part over all offsets, scaled. `values` is padded.
  void (*distances)(const Route&, const Parts&, Objective, Scale, const Workspace&, double* values);
  /// The least cost of one part, unscaled, or `ceiling` if none is lower.
  double (*least_cost)(const Route&, const Part&, Objective, double ceiling, const Workspace&);
  double (*cost_at)(const Route&, const double* part, Index size, double weight, Index offset);
  FractionalMinimum (*cost_after)(const Route&, const double* part, Index size, Index offset);
};

struct OffsetKernels {
  OffsetSearch planar;   ///< for 2-D points
  OffsetSearch spatial;  ///< for 3-D points

  /// For portable code only.
  [[nodiscard]] const OffsetSearch& in(int dimensions) const {
    return dimensions == 2 ? planar : spatial;
  }

  TRAJKIT_KERNEL_VARIANTS(OffsetKernels);
};

}  // namespace trajkit::kernels
