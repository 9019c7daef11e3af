#pragma once

#include <vector>

#include "routes/deviations/box_tree.hpp"
#include "routes/deviations/track.hpp"

namespace trajkit::deviations {

/// A polyline through two or more stations, on which fixes are located.
class CentreLine {
 public:
  /// The point of the line that a fix belongs to.
  struct Foot {
    Index edge = 0;
    double share = 0;  ///< of the edge
    /// The distance to the nearest point of the line.
    double offset = 0;
    /// The line runs the other way there.
    bool is_against = false;

    [[nodiscard]] double position() const { return static_cast<double>(edge) + share; }
    [[nodiscard]] Index station() const { return edge + (share < 0.5 ? 0 : 1); }
  };

  explicit CentreLine(std::vector<Point<3>> stations);

  [[nodiscard]] const std::vector<Point<3>>& stations() const { return stations_; }
  [[nodiscard]] double length() const { return along_.back(); }
  [[nodiscard]] double along(const Foot& foot) const {
    return along_[foot.edge] + (foot.share * (along_[foot.edge + 1] - along_[foot.edge]));
  }
  [[nodiscard]] Point<3> point(const Foot& foot) const {
    return stations_[foot.edge] + (foot.share * edge(foot.edge));
  }

  [[nodiscard]] bool is_end(const Foot& foot) const {
    return foot.station() == 0 || foot.station() + 1 == size_of(stations_);
  }

  /// The nearest point for each fix. Where the line takes one road both ways, it is on the pass
  /// that heads as the track does, if that is at most `slack` farther.
  [[nodiscard]] std::vector<Foot> locate(const Track& track, double slack) const;

 private:
  [[nodiscard]] Point<3> edge(Index k) const { return stations_[k + 1] - stations_[k]; }
  /// Improves on `best`, whose offset is squared, among edges that do not run against `heading`.
  [[nodiscard]] Foot nearest(const Point<3>& point, const Point<3>& heading, Foot best) const;

  std::vector<Point<3>> stations_;
  std::vector<double> along_;
  BoxTree tree_;
};

/// Two passes of a line take one road within this share of the scale.
inline constexpr double same_road_share = 0.02;

}  // namespace trajkit::deviations
