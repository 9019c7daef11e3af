#pragma once

#include <map>
#include <vector>

#include "core/index_list.hpp"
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
};

/// The edges of a ring, sorted into horizontal bands so that a point is tested against few of them.
class EdgeBands {
 public:
  explicit EdgeBands(const std::vector<Point<2>>& ring);

  /// Includes all that span that y. Edge k starts at vertex k.
  [[nodiscard]] const IndexList& edges_at(double y) const { return bands_[band_of(y)]; }
  [[nodiscard]] Index most_edges() const;

 private:
  [[nodiscard]] Index band_of(double y) const;

  double low_ = 0, height_ = 0;
  std::vector<IndexList> bands_;
};

/// The extents of places.
class Areas {
 public:
  explicit Areas(std::vector<Area> areas);

  /// From `RouteOptions::places`. A single point gets that radius.
  static Areas given(const Trajectories& places, double radius);

  [[nodiscard]] const std::vector<Area>& all() const { return areas_; }
  /// The most that a point is tested against in one polygon.
  [[nodiscard]] Index most_edges() const { return most_edges_; }
  /// Of those that contain the point, the circle with the nearest centre, or else the smallest
  /// polygon; or -1.
  [[nodiscard]] Index find(const Point<3>& point) const;

 private:
  [[nodiscard]] bool contains(Index place, const Point<3>& point) const;

  std::vector<Area> areas_;
  std::vector<EdgeBands> edges_;
  /// One for each octave of radius.
  std::map<int, Grid> grids_;
  Index most_edges_ = 0;
};

}  // namespace trajkit::legs
