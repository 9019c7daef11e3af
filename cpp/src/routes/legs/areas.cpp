#include "routes/legs/areas.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>
#include <utility>

#include "routes/geometry/cartesian.hpp"

namespace trajkit::legs {
namespace {

double cell_for(const std::vector<Area>& areas) {
  double radius = std::numeric_limits<double>::min();
  for (const Area& area : areas) radius = std::max(radius, area.radius);
  return 2 * radius;
}

Area polygon_of(const MatrixView& vertices, Frame frame) {
  std::vector<Point<3>> points;
  Eigen::AlignedBox3d box;
  for (Index k = 0; k < vertices.rows(); ++k) {
    box.extend(points.emplace_back(cartesian_point(vertices, k, frame)));
  }
  Area area{box.center()};
  if (frame != Frame::planar) {
    const Point<3> up = earth::normal_under(area.centre);
    area.centre = earth::position(up, 0);
    area.axes.row(0) = up.unitOrthogonal();
    area.axes.row(1) = up.cross(up.unitOrthogonal());
  }
  for (const Point<3>& point : points) {
    area.radius = std::max(area.radius, (point - area.centre).norm());
    area.ring.emplace_back(area.axes * (point - area.centre));
  }
  return area;
}

}  // namespace

// By the even-odd rule, so one ring may hold holes and several parts.
bool Area::contains(const Point<3>& point) const {
  if ((point - centre).squaredNorm() > radius * radius) return false;
  const Point<2> flat = axes * (point - centre);
  bool is_inside = ring.empty();
  for (Index k = 0; k < size_of(ring); ++k) {
    Point<2> low = ring[k];
    Point<2> high = ring[(k + 1) % size_of(ring)];
    if (low.y() > high.y()) std::swap(low, high);
    if (flat.y() < low.y() || flat.y() >= high.y()) continue;
    is_inside ^=
        (flat.x() - low.x()) * (high.y() - low.y()) < (high.x() - low.x()) * (flat.y() - low.y());
  }
  return is_inside;
}

Areas::Areas(std::vector<Area> areas) : areas_(std::move(areas)), grid_(cell_for(areas_)) {
  for (Index i = 0; i < size_of(areas_); ++i) grid_.add(i, areas_[i].centre, areas_[i].radius);
}

Areas Areas::given(const Trajectories& places, double radius) {
  const Frame frame = places.frame() == Frame::planar ? Frame::planar : Frame::lonlat;
  std::vector<Area> areas;
  areas.reserve(places.size());
  for (Index i = 0; i < places.size(); ++i) {
    areas.push_back(places.count(i) == 1 ? Area{cartesian_point(places[i], 0, frame), radius}
                                         : polygon_of(places[i], frame));
  }
  return Areas(std::move(areas));
}

Index Areas::find(const Point<3>& point) const {
  Index found = -1;
  double least = std::numeric_limits<double>::infinity();
  for (const Index i : grid_.near(point)) {
    const double squared = (areas_[i].centre - point).squaredNorm();
    if (squared >= least || !areas_[i].contains(point)) continue;
    least = squared;
    found = i;
  }
  return found;
}

}  // namespace trajkit::legs
