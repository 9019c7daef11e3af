#pragma once

// What the classical kernels share: a point in every lane, and the walk down a line in strips.

#include "core/simd.hpp"
#include "routes/measures/kernels/classical.hpp"

namespace trajkit::kernels {
namespace {

static_assert(double_lanes <= max_lanes);

inline Doubles all(double value) { return value - Doubles{}; }

template <int Channels>
struct Lanes {
  Doubles at[Channels];

  /// Point i of the line, the same in each lane.
  static Lanes of(const Line& line, Index i) {
    Lanes point;
    for (int c = 0; c < Channels; ++c) point.at[c] = all(line.first[(i * line.stride) + c]);
    return point;
  }

  static Lanes of(const Bundle& bundle, Index j) {
    Lanes point;
    for (int c = 0; c < Channels; ++c) {
      point.at[c] = load(bundle.values + (((j * Channels) + c) * double_lanes));
    }
    return point;
  }
};

template <int D, int Channels>
Doubles squared_distance(const Lanes<Channels>& p, const Lanes<Channels>& q) {
  Doubles sum = (p.at[0] - q.at[0]) * (p.at[0] - q.at[0]);
  for (int axis = 1; axis < D; ++axis) sum += (p.at[axis] - q.at[axis]) * (p.at[axis] - q.at[axis]);
  return sum;
}

inline Doubles as_doubles(const Index* values) {
  Doubles result{};
  for (Index lane = 0; lane < double_lanes; ++lane) {
    result[lane] = static_cast<double>(values[lane]);
  }
  return result;
}

/// Entry j of the scratch row.
template <class Cell>
double* cell_at(const Comparison& job, Index j) {
  return job.scratch + (j * static_cast<Index>(sizeof(Cell) / sizeof(double)));
}

template <int Count>
struct Rows {
  static constexpr int count = Count;
};

/// Calls `strip(Rows<n>{}, i)` for points i to i + n of the line, until all are done. The rows of a
/// strip share the loads of the bundle, and one's wait for its last cell is filled by the others.
template <int Height, class Strip>
void in_strips(const Comparison& job, Strip strip) {
  constexpr Index work_between_calls = 1 << 16;
  Index work = 0;
  Index i = 0;
  for (; i + Height <= job.line.size; i += Height) {
    strip(Rows<Height>{}, i);
    work += Height * job.bundle.size;
    if (work > work_between_calls) {
      job.spend(job.checkpoint, work);
      work = 0;
    }
  }
  for (; i < job.line.size; ++i) strip(Rows<1>{}, i);
}

}  // namespace
}  // namespace trajkit::kernels
