#pragma once

#include <vector>

#include "routes/geometry/polyline.hpp"

namespace trajkit::index {

/// What `find` looks for, in one direction: a SIT of its own step, and its last point.
class Segment {
 public:
  Segment(const Polyline& line, double tolerance, Checkpoint& checkpoint);

  [[nodiscard]] Index size() const { return static_cast<Index>(samples_.size()); }
  [[nodiscard]] const Point<3>& operator[](Index i) const { return samples_[i].point; }
  /// 0 for a single point.
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] double length() const { return samples_.back().along; }
  /// How far it gets from its first point.
  [[nodiscard]] double extent() const { return extent_; }
  /// With an allowance for rounding.
  [[nodiscard]] double tolerance() const { return tolerance_; }
  /// The share of the length that point i stands for.
  [[nodiscard]] double weight(Index i) const { return samples_[i].weight; }
  /// In a pass, the route comes at least this near to point i. It is largest at the ends.
  [[nodiscard]] double max_gap(Index i) const { return samples_[i].max_gap; }
  /// A pass comes near each point within this distance of the middle one.
  [[nodiscard]] double radius() const { return max_gap(0) + (length() / 2) + (2 * step_); }

  /// False only if a route has no pass. `distance(i)` is at most that of point i from the route.
  template <class Distance>
  [[nodiscard]] bool may_pass(Distance distance) const {
    double squares = 0;
    for (const Cell& cell : cells_) {
      const double own = distance(cell.middle);
      for (Index i = cell.begin; own > 0 && i < cell.end; ++i) {
        const double gap = own - std::abs(samples_[i].along - samples_[cell.middle].along);
        if (gap > 0) squares += weight(i) * gap * gap;
      }
      if (squares > tolerance_ * tolerance_) return false;
    }
    return true;
  }

  /// The same for a route with these measured points, which on the Earth follows the surface.
  [[nodiscard]] bool may_pass(const MatrixView& route, Frame frame) const;

 private:
  struct Sample {
    Point<3> point;
    double along;
    double weight = 1;
    double max_gap = 0;
  };

  /// The points that are nearer to `middle` than to that of another cell.
  struct Cell {
    Index begin, middle, end;
  };

  void sample(const Polyline& line, Checkpoint& checkpoint);
  [[nodiscard]] double gap_limit(double along) const;
  void add_cells();

  std::vector<Sample> samples_;
  std::vector<Cell> cells_;
  double tolerance_;
  double extent_ = 0;
  double step_ = 0;
};

/// Where a segment lies on a route.
struct Fit {
  double gap = INFINITY;  ///< the root mean square
  Polyline::Place start;
  Polyline::Place end;
  bool reversed = false;
};

/// Adds the best fit of each pass, and of some that overlap a better one.
///
/// Each point of the segment is matched to a later place on the route, by dynamic programming. The
/// route must move on nearly as far as the segment does. It may take longer, as jitter and waits
/// make it, as long as it stays near. Time is linear in the length of the route near the segment.
void add_fits(const Segment& segment, const Polyline& route, std::vector<Fit>& fits,
              Checkpoint& checkpoint);

}  // namespace trajkit::index
