#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/point.hpp"

namespace trajkit {

/// One trajectory as a curve through measured points. On the Earth, long edges follow the surface.
class Polyline {
 public:
  /// `offset` is the distance from the start of that edge.
  struct Place {
    Index edge = 0;
    double offset = 0;
  };

  /// On the Earth, it runs at most about `sag` metres under the surface.
  Polyline(Frame frame, double sag);

  /// Becomes the trajectory with these measured points. `times` may be null.
  void assign(const MatrixView& points, const double* times, Checkpoint& checkpoint);

  /// The last edge is the last point, and has no length.
  [[nodiscard]] Index edges() const { return static_cast<Index>(edges_.size()); }
  [[nodiscard]] double length() const { return edges_.back().along; }
  [[nodiscard]] double length(Index edge) const { return edges_[edge].length; }
  /// A unit vector, or 0 where the edge has no length.
  [[nodiscard]] const Point<3>& direction(Index edge) const { return edges_[edge].direction; }

  [[nodiscard]] Place end() const { return {edges() - 1, 0}; }
  /// It is looked for from that edge on, and is the last of places that coincide.
  [[nodiscard]] Place place_at(double along, Index edge) const {
    while (edge + 1 < edges() && edges_[edge + 1].along <= along) ++edge;
    return {edge, std::clamp(along - edges_[edge].along, 0.0, length(edge))};
  }
  /// To a point, between two offsets of an edge.
  [[nodiscard]] Place nearest(const Point<3>& point, Index edge, double low, double high) const {
    return {edge, std::min(std::max((point - edges_[edge].start).dot(direction(edge)), low), high)};
  }
  [[nodiscard]] double along(Place place) const { return edges_[place.edge].along + place.offset; }
  [[nodiscard]] Point<3> position(Place place) const {
    return edges_[place.edge].start + (place.offset * direction(place.edge));
  }
  /// NaN if it is unknown.
  [[nodiscard]] double time(Place place) const;

  /// The rule of SIT: moves on to the first place that is `chord` away in a straight line. If there
  /// is none, it returns false and stays.
  bool advance(Place& place, double chord) const {
    if (place.offset + chord <= length(place.edge)) {
      place.offset += chord;
      return true;
    }
    const Point<3> from = position(place);
    const double reach = chord * chord * (1 - rounding);
    for (Index edge = place.edge; edge + 1 < edges(); ++edge) {
      if ((edges_[edge + 1].start - from).squaredNorm() < reach) continue;
      const Point<3> gap = from - edges_[edge].start;
      const double foot = gap.dot(direction(edge));
      const double aside = (gap - (foot * direction(edge))).squaredNorm();
      const double exit = foot + std::sqrt(std::max((chord * chord) - aside, 0.0));
      place = {edge, std::min(exit, length(edge))};
      return true;
    }
    return false;
  }

 private:
  // A vertex whose squared distance is short of the chord's by this share counts as reached.
  static constexpr double rounding = 1e-9;

  struct Edge {
    Point<3> start;
    Point<3> direction;
    double length;
    double along;
    double time;
  };

  void extend(const Point<3>& to, double time);

  double longest_edge_;
  std::vector<Edge> edges_;
};

}  // namespace trajkit
