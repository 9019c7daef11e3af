#include "routes/legs/areas.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "routes/geometry/cartesian.hpp"

namespace trajkit::legs {
namespace {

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

EdgeBands::EdgeBands(const std::vector<Point<2>>& ring) : bands_(1) {
  const Index count = size_of(ring);
  const auto span_of = [&](Index k) {
    return std::minmax({ring[k].y(), ring[(k + 1) % count].y()});
  };
  Eigen::AlignedBox2d box;
  double climb = 0;
  for (Index k = 0; k < count; ++k) {
    box.extend(ring[k]);
    climb += span_of(k).second - span_of(k).first;
  }
  if (climb > 0) {
    low_ = box.min().y();
    height_ = box.sizes().y();
    // A band is as high as the mean edge, so all bands hold about twice as many as there are edges.
    bands_.resize(1 + static_cast<Index>(static_cast<double>(count) * (height_ / climb)));
  }
  for (Index k = 0; k < count; ++k) {
    const auto [low, high] = span_of(k);
    for (Index band = band_of(low); band <= band_of(high); ++band) bands_[band].push_back(k);
  }
}

Index EdgeBands::most_edges() const {
  Index most = 0;
  for (const IndexList& band : bands_) most = std::max(most, size_of(band));
  return most;
}

Index EdgeBands::band_of(double y) const {
  const Index last = size_of(bands_) - 1;
  if (!(y > low_)) return 0;
  if (y - low_ >= height_) return last;
  return std::min(last, static_cast<Index>((y - low_) / height_ * static_cast<double>(last + 1)));
}

// By the even-odd rule, so one ring may hold holes and several parts.
bool Areas::contains(Index place, const Point<3>& point) const {
  const auto& [centre, radius, ring, axes] = areas_[place];
  if ((point - centre).squaredNorm() > radius * radius) return false;
  const Point<2> flat = axes * (point - centre);
  bool is_inside = ring.empty();
  for (const Index k : edges_[place].edges_at(flat.y())) {
    Point<2> low = ring[k];
    Point<2> high = ring[(k + 1) % size_of(ring)];
    if (low.y() > high.y()) std::swap(low, high);
    if (flat.y() < low.y() || flat.y() >= high.y()) continue;
    is_inside ^=
        (flat.x() - low.x()) * (high.y() - low.y()) < (high.x() - low.x()) * (flat.y() - low.y());
  }
  return is_inside;
}

Areas::Areas(std::vector<Area> areas) : areas_(std::move(areas)) {
  for (Index i = 0; i < size_of(areas_); ++i) {
    const Area& area = areas_[i];
    const int octave = std::ilogb(std::max(area.radius, std::numeric_limits<double>::min()));
    grids_.try_emplace(octave, std::ldexp(4.0, octave))
        .first->second.add(i, area.centre, area.radius);
    most_edges_ = std::max(most_edges_, edges_.emplace_back(area.ring).most_edges());
  }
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
  std::tuple<bool, double, Index> best{true, std::numeric_limits<double>::infinity(), -1};
  for (const auto& [octave, grid] : grids_) {
    for (const Index i : grid.near(point)) {
      const Area& area = areas_[i];
      const bool is_polygon = !area.ring.empty();
      const std::tuple own{is_polygon,
                           is_polygon ? area.radius : (area.centre - point).squaredNorm(), i};
      if (own < best && contains(i, point)) best = own;
    }
  }
  return std::get<Index>(best);
}

}  // namespace trajkit::legs
