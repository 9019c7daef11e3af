#pragma once

#include "routes/legs/logs.hpp"

namespace trajkit::legs {

/// A leg as a fixed number of points at equal distances along it.
struct Shape {
  static constexpr int size = 48;
  using Points = Eigen::Array<float, size, 3>;

  Point<3> start;
  double length = 0;
  /// The farthest that it gets from its start.
  double extent = 0;
  /// From the start, in units of the length, so that floats hold them at any scale.
  Points points;

  /// Of the fixes from `first` to `last`, which are not all at one point.
  static Shape of(const Fixes& fixes, Index first, Index last);

  [[nodiscard]] Point<3> point(Index k) const {
    return start + (length * points.row(k).transpose().matrix().cast<double>());
  }
  /// Its points as those of `other` are given: from that one's start, and in units of its length.
  [[nodiscard]] Points seen_from(const Shape& other) const;
};

/// The root mean square distance between corresponding points, as a share of the extent of
/// `reference`. A distance along the way counts less than one across it.
double separation(const Shape& shape, const Shape& reference);

/// How a shape lies on a line. Offsets are in tolerances.
class Overlay {
 public:
  Overlay(const Shape& shape, const Shape& line, double tolerance);

  /// Of its first point (`side` 0) or its last (1).
  [[nodiscard]] double end_offset(int side) const;

  struct Overlap {
    /// The share of its length that is within the tolerance, and heads the same way.
    double share = 0;
    /// The mean, with that of each point cut off at 1.
    double offset = 1;
  };
  /// It gives up, with no overlap, once the share cannot reach `least`.
  [[nodiscard]] Overlap overlap(double least) const;

 private:
  /// From the edges that do not run against `heading`.
  [[nodiscard]] double offset_of(int point, const Eigen::Array3f& heading) const;

  Shape::Points points_;
  const Shape::Points& line_;
  /// The last has no length.
  Shape::Points edges_;
  Eigen::Array<float, Shape::size, 1> per_square_;
  double per_tolerance_;
};

}  // namespace trajkit::legs
