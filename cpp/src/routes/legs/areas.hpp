#pragma once

#include <map>
#include <vector>

#include "routes/legs/grid.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit::legs {

/// A circle, or a polygon within one.
struct Area {
  Point<3> centre;
  double radius = 0;
  /// The vertices in the plane that `axes` span. A circle has none.
  std::vector<Point<2>> ring = {};  // NOLINT(readability-redundant-member-init)
  Eigen::Matrix<double, 2, 3> axes = Eigen::Matrix<double, 2, 3>::Identity();

  [[nodiscard]] bool contains(const Point<3>& point) const;
};

/// The extents of places.
class Areas {
 public:
  explicit Areas(std::vector<Area> areas);

  /// From `RouteOptions::places`. A single point gets that radius.
  static Areas given(const Trajectories& places, double radius);

  [[nodiscard]] const std::vector<Area>& all() const { return areas_; }
  [[nodiscard]] Index most_vertices() const { return most_vertices_; }
  /// Of those that contain the point, the circle with the nearest centre, or else the smallest
  /// polygon; or -1.
  [[nodiscard]] Index find(const Point<3>& point) const;

 private:
  std::vector<Area> areas_;
  /// One for each octave of radius.
  std::map<int, Grid> grids_;
  Index most_vertices_ = 0;
};

}  // namespace trajkit::legs
