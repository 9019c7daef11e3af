#pragma once

#include <algorithm>
#include <array>

#include "routes/geometry/point.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit::index {

/// The plane that sketches are drawn on. No two points are farther apart on it than in space, so a
/// cost there is a lower bound, whichever plane it is. A good one only makes the bounds tight.
struct Plane {
  std::array<double, 3> origin;
  std::array<std::array<double, 3>, 2> axes;  ///< at right angles, and of length 1 / `unit`
  double unit;

  /// No cost in floats can overflow within this many units. Clamping moves no points apart.
  static constexpr double reach = 1e9;

  /// Through the middle of a sample of the points, along their two widest axes.
  static Plane of(const Trajectories& set);

  /// A measured point of 2 or 3 coordinates.
  [[nodiscard]] Point<2> project(const double* point, Index dimensions) const {
    const double x = point[0] - origin[0];
    const double y = point[1] - origin[1];
    const double z = dimensions == 3 ? point[2] - origin[2] : 0;
    const auto along = [&](const std::array<double, 3>& axis) {
      return std::min(std::max((x * axis[0]) + (y * axis[1]) + (z * axis[2]), -reach), reach);
    };
    return {along(axes[0]), along(axes[1])};
  }
};

}  // namespace trajkit::index
