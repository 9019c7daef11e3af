#pragma once

#include "routes/legs/logs.hpp"

namespace trajkit::legs {

/// A leg as a fixed number of points at equal distances along it.
struct Shape {
  static constexpr int size = 48;
  using Points = Eigen::Array<float, size, 3>;

  Point<3> start;
  double length = 0;
  /// From the start, in units of the length, so that floats hold them at any scale.
  Points points;

  /// Of the fixes from `first` to `last`, which get `extent` away from the first.
  static Shape of(const Fixes& fixes, Index first, Index last, double extent);

  [[nodiscard]] Point<3> point(Index k) const {
    return start + (length * points.row(k).transpose().matrix().cast<double>());
  }
  /// Its points as those of `other` are given: from that one's start, and in units of its length.
  [[nodiscard]] Points seen_from(const Shape& other) const;
};

/// The root mean square distance between corresponding points, as a share of the length of
/// `reference`. A distance along the way counts less than one across it.
double separation(const Shape& shape, const Shape& reference);

/// How a shape lies on a line.
struct Overlap {
  /// The share of its length that is within the tolerance, and heads the same way.
  double share = 0;
  /// The mean distance, with that of each point cut off at the tolerance, in tolerances.
  double offset = 1;
};

/// It gives up, with no overlap, once the share cannot reach `least`.
Overlap overlap(const Shape& shape, const Shape& line, double tolerance, double least);

}  // namespace trajkit::legs
