#pragma once

#include "routes/cluster/route_set.hpp"
#include "routes/geometry/cartesian.hpp"

namespace trajkit::clustering {

/// Enough stretches to show a change of lane, and few enough to average out jitter.
inline constexpr int stretches = 12;

/// A route's mean offset from each stretch of a reference line: to the side, and upwards.
using Offsets = Eigen::Matrix<double, stretches, 2>;

/// One route as the line from which others are measured at right angles. A distance between whole
/// routes is swayed by where each starts and stops, often by far more than a lane is wide.
/// These offsets are not.
class ReferenceLine {
 public:
  ReferenceLine(const RouteSet& set, Index i, const Execution& execution);

  /// A stretch that the route does not pass takes the offset of the nearest that it does.
  [[nodiscard]] Offsets offsets_of(const RouteSet& set, Index i) const;

  /// The root mean square of those.
  [[nodiscard]] double separation_of(const RouteSet& set, Index i) const;

 private:
  Converter converter_;
  SpatialPoints points_;
  /// At each point, the unit vectors ahead, to the side and upwards, as rows.
  std::vector<Eigen::Matrix3d> frames_;
};

}  // namespace trajkit::clustering
