#pragma once

// The points that are measured: a planar set's own, and Earth-centred ones for lon/lat.

#include <vector>

#include "core/parallel_for.hpp"
#include "routes/geometry/earth.hpp"
#include "routes/geometry/kernels/places.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// Point `row` of a trajectory in any frame; z is 0 in the plane.
inline Point<3> cartesian_point(const MatrixView& points, Index row, Frame frame) {
  const double third = points.cols() == 3 && frame != Frame::lonlat ? points(row, 2) : 0;
  if (frame == Frame::planar) return {points(row, 0), points(row, 1), third};
  return earth::position(points(row, 0), points(row, 1), third);
}

inline int measured_dimensions(Frame frame, int dimensions) {
  return frame == Frame::planar ? dimensions : 3;
}

using SpatialPoints = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;

/// `cartesian_point` for runs of points, with the same bits.
class Converter {
 public:
  Converter(Frame frame, int dimensions, const Execution& execution);

  [[nodiscard]] int dimensions() const { return dimensions_; }

  void write(const MatrixView& points, double* to) const;
  /// Planar points as they are, and others in `scratch`, which grows as needed.
  MatrixView operator()(const MatrixView& points, Matrix& scratch) const;
  /// With three columns in any frame; z is 0 in the plane.
  [[nodiscard]] SpatialPoints in_space(const MatrixView& points) const;

 private:
  Frame frame_;
  int dimensions_;
  const kernels::PlaceKernel* kernel_;
};

/// A planar set with the same step. It is the set itself if that is planar, else it has no times.
Trajectories to_cartesian(const Trajectories& set, const Execution& execution);

/// A planar copy of the chosen trajectories, with the same step and no times.
Trajectories to_cartesian(const Trajectories& set, const std::vector<Index>& chosen,
                          const Execution& execution);

/// For each point, its distance from the one before, or 0 for the first of a trajectory.
Vector step_lengths(const Trajectories& set, const Execution& execution);

}  // namespace trajkit
