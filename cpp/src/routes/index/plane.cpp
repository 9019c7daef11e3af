#include <Eigen/Eigenvalues>

#include "core/order_statistics.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/index/contents.hpp"

namespace trajkit::index {
namespace {

constexpr Index sample_size = 1024;
// The farthest tenth of the sample does not tilt the plane.
constexpr double kept_share = 0.9;

double at_share(Vector values, double share) {
  return value_at_rank(values, static_cast<Index>(share * static_cast<double>(values.size())));
}

}  // namespace

Plane Plane::of(const Trajectories& set) {
  Plane plane{{}, {{{1, 0, 0}, {0, 1, 0}}}, 1};
  const Index count = std::min(set.count(), sample_size);
  if (count == 0) return plane;
  Matrix sample(count, 3);
  for (Index i = 0; i < count; ++i) {
    sample.row(i) = cartesian_point(set.points(), set.count() * i / count, set.frame());
  }
  for (int d = 0; d < 3; ++d) {
    plane.origin[d] = at_share(sample.col(d), 0.5);
    sample.col(d).array() -= plane.origin[d];
  }
  const Vector norms = sample.rowwise().norm();
  const double spread = at_share(norms, kept_share);
  plane.unit = std::max({spread, set.step().value_or(0), 1 / max_coordinate});

  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (Index i = 0; i < count; ++i) {
    const Point<3> offset = point<3>(&sample(i, 0)) / plane.unit;
    if (norms[i] <= spread) scatter += offset * offset.transpose();
  }
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  if (measured_dimensions(set.frame(), set.dimensions()) == 3) {
    axes =
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(scatter).eigenvectors().rowwise().reverse();
  }
  for (int axis = 0; axis < 2; ++axis) {
    for (int d = 0; d < 3; ++d) plane.axes[axis][d] = axes(d, axis) / plane.unit;
  }
  return plane;
}

}  // namespace trajkit::index
