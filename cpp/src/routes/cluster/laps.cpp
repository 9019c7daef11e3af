#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "routes/cluster/route_set.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/each_trajectory.hpp"

namespace trajkit::clustering {
namespace {

// A straight route is 3.5 radii long, and one that goes there and back 6.9, or less at a coarse
// step.
constexpr double min_length_in_radii = 5;
// A route has laps if it passes this share of its points twice, to within so many radii or a step.
// A letter such as "n" retraces a third of itself.
constexpr double retraced_share = 0.7;
constexpr double same_place_radii = 0.15;
constexpr Index probes = 20;
// Along each direction.
constexpr Index quantiles = 12;
constexpr Index signature_size = (2 * quantiles) + 1;

bool retraces_itself(const SpatialPoints& points, double radius, double step) {
  const double reach = std::max(same_place_radii * radius, step);
  const auto least_gap = static_cast<Index>(std::ceil(2 * same_place_radii * radius / step));
  const IndexList rows = evenly_spaced(points.rows(), probes);
  const auto retraced = std::count_if(rows.begin(), rows.end(), [&](Index row) {
    const Eigen::ArrayXd squares = (points.rowwise() - points.row(row)).rowwise().squaredNorm();
    const auto near = squares <= reach * reach;
    return near.head(std::max<Index>(row - least_gap, 0)).any() ||
           near.tail(std::max<Index>(points.rows() - row - least_gap - 1, 0)).any();
  });
  return static_cast<double>(retraced) >= retraced_share * static_cast<double>(rows.size());
}

SpatialPoints signature_of(SpatialPoints points, bool planar, bool either_direction) {
  const Eigen::RowVector3d centre = points.colwise().mean();
  points.rowwise() -= centre;
  // The second set of axes tells apart lines that mirror each other in the first.
  const Eigen::AngleAxisd turn(std::atan(1),
                               Point<3>(planar ? 0 : 2, planar ? 0 : 3, 6).normalized());
  SpatialPoints signature = SpatialPoints::Zero(signature_size, 3);
  for (const Index half : {0, 1}) {
    const Eigen::Matrix3d axes = half == 0 ? Eigen::Matrix3d::Identity() : turn.toRotationMatrix();
    Eigen::MatrixX3d sorted = points * axes;
    for (auto column : sorted.colwise()) std::sort(column.begin(), column.end());
    for (Index k = 0; k < quantiles; ++k) {
      const Index row = ((2 * k) + 1) * points.rows() / (2 * quantiles);
      signature.row((half * quantiles) + k) = sorted.row(row) * axes.transpose();
    }
  }
  // The area that it sweeps for each unit of length, weighted like all other points together. It is
  // 0 for a shuttle, and a radius long for a loop. In the plane it is laid along x.
  Eigen::RowVector3d swept = Eigen::RowVector3d::Zero();
  for (Index row = 1; row < points.rows() && !either_direction; ++row) {
    swept += points.row(row - 1).cross((points.row(row) - points.row(row - 1)).normalized());
  }
  if (planar) std::swap(swept.x(), swept.z());
  signature.bottomRows(1) = swept * std::sqrt(signature_size) / static_cast<double>(points.rows());
  return signature.rowwise() + centre;
}

}  // namespace

Trajectories lap_signatures(const RouteSet& set, const Execution& execution) {
  const Trajectories& routes = set.routes;
  const double step = routes.step().value_or(0);
  const Converter converter(routes.frame(), routes.dimensions(), execution);
  std::vector<Matrix> signatures(routes.size(), Matrix::Zero(1, 3));
  each_trajectory("clustering", routes, 20, execution, [&](Index i, Checkpoint& checkpoint) {
    const double length = step * static_cast<double>(routes.count(i) - 1);
    if (length <= min_length_in_radii * set.radii[i]) return;
    const SpatialPoints points = converter.in_space(routes[i]);
    if (retraces_itself(points, set.radii[i], step)) {
      signatures[i] =
          signature_of(points, converter.dimensions() == 2, set.measure.either_direction);
    }
    checkpoint.spend(200 * points.rows());
  });
  return Trajectories(signatures);
}

}  // namespace trajkit::clustering
