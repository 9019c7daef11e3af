#include "routes/index/segment.hpp"

namespace trajkit::index {

// The step is this many tolerances, so that jitter lengthens nothing. But the segment's shape takes
// this many chords across its extent, and more than that many in all add time and no accuracy.
constexpr double step_tolerances = 2;
constexpr double min_chords = 16;
constexpr double max_chords = 128;
// A route is filtered by its distance from this many points. More gained nothing in a made city.
constexpr Index max_cells = 9;
// A length under this share of the coordinates is rounding.
constexpr double rounding = 1e-13;
// The surface rises over a chord by less than this times its square, in metres.
constexpr double bulge_per_square = 1 / (3 * earth::polar_radius);

Segment::Segment(const Polyline& line, double tolerance, Checkpoint& checkpoint)
    : samples_{{line.position({}), 0}}, tolerance_(tolerance) {
  for (Index i = 0; i < line.edges(); ++i) {
    extent_ = std::max(extent_, (line.position({i, 0}) - samples_[0].point).norm());
  }
  const double least = rounding * (samples_[0].point.norm() + extent_);
  tolerance_ += least;
  if (extent_ > min_chords * least) sample(line, checkpoint);
  for (Sample& own : samples_) own.max_gap = gap_limit(own.along);
  add_cells();
}

void Segment::sample(const Polyline& line, Checkpoint& checkpoint) {
  step_ = std::max(std::min(step_tolerances * tolerance_, extent_ / min_chords),
                   line.length() / max_chords);
  step_ = std::min(step_, extent_ / 3);
  for (Polyline::Place place; line.advance(place, step_);) {
    samples_.push_back({line.position(place), samples_.back().along + step_});
    checkpoint.spend(30);
  }
  // The end takes the place of the last, so that no two are less than a step apart along the line.
  samples_.pop_back();
  const Point<3> end = line.position(line.end());
  samples_.push_back({end, samples_.back().along + (end - samples_.back().point).norm()});
  for (Index i = 0; i < size(); ++i) {
    const double around =
        samples_[std::min(i + 1, size() - 1)].along - samples_[std::max<Index>(i - 1, 0)].along;
    samples_[i].weight = around / (2 * length());
  }
}

// The gap that would use up the tolerance if segment and route ran straight towards each other from
// there. So it rules out no pass of `cbmed`.
double Segment::gap_limit(double along) const {
  const auto squares = [](double gap, double scratch) {
    const double last = std::max(gap - (2 * scratch), 0.0);
    return (gap - last) * ((gap * gap) + (gap * last) + (last * last)) / 6;
  };
  double low = tolerance_;
  double high = tolerance_ + (2 * length());
  for (int halving = 0; halving < 12; ++halving) {
    const double gap = (low + high) / 2;
    const double least = squares(gap, along) + squares(gap, length() - along);
    (least > tolerance_ * tolerance_ * length() ? high : low) = gap;
  }
  return high;
}

void Segment::add_cells() {
  const Index count = std::min(size(), max_cells);
  const auto middle = [&](Index k) { return k * (size() - 1) / std::max<Index>(count - 1, 1); };
  const auto edge = [&](Index k) {
    return k == 0 ? 0 : k == count ? size() : ((middle(k - 1) + middle(k)) / 2) + 1;
  };
  // From both ends inwards, since a route that turns off is farthest away there.
  for (Index turn = 0; turn < count; ++turn) {
    const Index k = turn % 2 == 0 ? turn / 2 : count - 1 - (turn / 2);
    cells_.push_back({edge(k), middle(k), edge(k + 1)});
  }
}

bool Segment::may_pass(const MatrixView& route, Frame frame) const {
  struct Edge {
    Point<3> start, change;
    double per_square;
  };
  const auto squared_gap = [](const Edge& edge, const Point<3>& point) {
    const Point<3> gap = point - edge.start;
    return (gap - (std::clamp(gap.dot(edge.change) * edge.per_square, 0.0, 1.0) * edge.change))
        .squaredNorm();
  };
  const Point<3>& middle = (*this)[size() / 2];
  const double reach = radius() + (rounding * middle.norm());
  std::vector<Edge> near;
  near.reserve(32);
  double bulge = 0;
  for (Index row = 0; row < route.rows(); ++row) {
    const Point<3> start = cartesian_point(route, std::max<Index>(row - 1, 0), Frame::planar);
    const Point<3> change = cartesian_point(route, row, Frame::planar) - start;
    const double square = change.squaredNorm();
    const Edge edge{start, change, square > 0 ? 1 / square : 0};
    const double own_bulge = frame == Frame::planar ? 0 : square * bulge_per_square;
    if (squared_gap(edge, middle) > (reach + own_bulge) * (reach + own_bulge)) continue;
    near.push_back(edge);
    bulge = std::max(bulge, own_bulge);
  }
  return !near.empty() && may_pass([&](Index i) {
    double least = INFINITY;
    for (const Edge& edge : near) least = std::min(least, squared_gap(edge, (*this)[i]));
    return std::sqrt(least) - bulge - (rounding * (*this)[i].norm());
  });
}

}  // namespace trajkit::index
