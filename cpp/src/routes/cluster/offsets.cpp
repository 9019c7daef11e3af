#include "routes/cluster/offsets.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

namespace trajkit::clustering {
namespace {

// A heading is taken over this many points to either side, which smooths jitter.
constexpr Index heading_reach = 2;
// For each point of a route, its partner on the line may advance by this many.
constexpr Index max_advance = 3;

}  // namespace

ReferenceLine::ReferenceLine(const RouteSet& set, Index i, const Execution& execution)
    : converter_(set.routes.frame(), set.routes.dimensions(), execution),
      points_(converter_.in_space(set.routes[i])),
      frames_(points_.rows()) {
  const bool planar = set.routes.frame() == Frame::planar;
  const Index last = points_.rows() - 1;
  for (Index j = 0; j <= last; ++j) {
    Point<3> ahead = points_.row(std::min(j + heading_reach, last)) -
                     points_.row(std::max<Index>(j - heading_reach, 0));
    ahead.normalize();
    Point<3> side = ahead.cross(planar ? Point<3>::UnitZ().eval() : Point<3>(points_.row(j)));
    // Where it climbs straight up, any side will do.
    side = side.isZero(0) ? Point<3>::UnitX() : side.normalized();
    frames_[j] << ahead.transpose(), side.transpose(), side.cross(ahead).transpose();
  }
}

Offsets ReferenceLine::offsets_of(const RouteSet& set, Index i) const {
  SpatialPoints route = converter_.in_space(set.routes[i]);
  const Index size = points_.rows();
  const auto gap = [&](Index row, Index j) {
    return (route.row(row) - points_.row(j)).squaredNorm();
  };
  if (const Index last = route.rows() - 1;
      set.measure.either_direction &&
      gap(0, size - 1) + gap(last, 0) < gap(0, 0) + gap(last, size - 1)) {
    route.colwise().reverseInPlace();
  }

  Offsets offsets = Offsets::Zero();
  Eigen::Array<double, stretches, 1> counts = Eigen::Array<double, stretches, 1>::Zero();
  // The first partner leaves room for most of the route, so a loop is not entered at its end.
  Index reach = std::max<Index>(size - route.rows(), 0) + (size / 4);
  const double step = set.routes.step().value_or(0);
  Index partner = 0;
  for (Index row = 0; row < route.rows(); ++row, reach = max_advance) {
    double least = gap(row, partner);
    for (Index j = partner + 1, end = std::min(j + reach, size); j < end; ++j) {
      if (gap(row, j) < least) least = gap(row, partner = j);
    }
    // Inside a corner, the nearest point jumps from one side of it to the other.
    const Index beyond =
        std::min(partner + static_cast<Index>(2 * std::sqrt(least) / step), size - 1);
    if (gap(row, beyond) < least) partner = beyond;
    const Point<3> local = frames_[partner] * (route.row(row) - points_.row(partner)).transpose();
    if ((partner == 0 || partner == size - 1) && std::abs(local.x()) > step) continue;
    offsets.row(partner * stretches / size) += local.tail<2>();
    ++counts[partner * stretches / size];
  }

  Offsets means;
  for (Index k = 0; k < stretches; ++k) {
    Index source = k;
    for (Index away = 1; away < stretches && counts[source] == 0; ++away) {
      const Index before = std::max<Index>(k - away, 0);
      source = counts[before] > 0 ? before : std::min<Index>(k + away, stretches - 1);
    }
    means.row(k) = offsets.row(source) / std::max(counts[source], 1.0);
  }
  return means;
}

double ReferenceLine::separation_of(const RouteSet& set, Index i) const {
  return offsets_of(set, i).norm() / std::sqrt(stretches);
}

}  // namespace trajkit::clustering
