#include "routes/geometry/polyline.hpp"

#include <limits>

#include "core/memory.hpp"
#include "routes/geometry/kernels/exit.hpp"

namespace trajkit {

// In metres. SIT follows the surface no closer.
constexpr double min_sag = 0.02;
constexpr Index max_pieces = 1024;

Polyline::Polyline(Frame frame, double sag)
    : longest_edge_(frame == Frame::planar
                        ? INFINITY
                        : std::sqrt(8 * earth::polar_radius * std::max(sag, min_sag))) {}

void Polyline::assign(const MatrixView& points, const double* times, Checkpoint& checkpoint) {
  const auto time_of = [&](Index row) {
    return times == nullptr ? std::numeric_limits<double>::quiet_NaN() : times[row];
  };
  edges_.clear();
  for (Index row = 0; row < points.rows(); ++row) {
    const Point<3> to = cartesian_point(points, row, Frame::planar);
    if (row > 0 && (to - edges_.back().start).squaredNorm() > longest_edge_ * longest_edge_) {
      const Index pieces = earth::pieces_of(edges_.back().start, to, longest_edge_, max_pieces);
      Matrix arc(pieces + 1, 3);
      arc.row(0) = edges_.back().start;
      arc.row(pieces) = to;
      earth::follow_surface(arc, 0, pieces);
      for (Index k = 1; k < pieces; ++k) {
        const double share = static_cast<double>(k) / static_cast<double>(pieces);
        extend(arc.row(k), kernels::interpolate(time_of(row - 1), time_of(row), share));
      }
      checkpoint.spend(200 * pieces);
    }
    extend(to, time_of(row));
    checkpoint.spend(10);
  }
}

void Polyline::extend(const Point<3>& to, double time) {
  if (edges_.size() == edges_.capacity()) {
    require_memory(2 * static_cast<double>(edges_.size() * sizeof(Edge)),
                   "a trajectory of so many points", "split it");
  }
  double along = 0;
  if (!edges_.empty()) {
    Edge& last = edges_.back();
    last.length = (to - last.start).norm();
    if (last.length > 0) last.direction = (to - last.start) / last.length;
    along = last.along + last.length;
  }
  edges_.push_back({to, Point<3>::Zero(), 0, along, time});
}

double Polyline::time(Place place) const {
  const Edge& edge = edges_[place.edge];
  if (place.offset == 0) return edge.time;
  return kernels::interpolate(edge.time, edges_[place.edge + 1].time, place.offset / edge.length);
}

}  // namespace trajkit
