#include "routes/legs/shape.hpp"

#include <algorithm>
#include <cmath>

namespace trajkit::legs {
namespace {

// Fixes that are closer together than this share of the extent are jitter, and add no length.
constexpr double min_chord = 0.02;
// Noise and corners that are cut shift points along the way, so such a distance counts this much.
constexpr double along_weight = 0.25;

constexpr int edge_count = Shape::size - 1;
using PerEdge = Eigen::Array<float, edge_count, 1>;
using Edges = Eigen::Array<float, edge_count, 3>;

Edges edges_of(const Shape::Points& points) {
  return points.bottomRows<edge_count>() - points.topRows<edge_count>();
}

template <class A, class B>
PerEdge dots(const A& a, const B& b) {
  return (a.col(0) * b.col(0)) + (a.col(1) * b.col(1)) + (a.col(2) * b.col(2));
}

}  // namespace

Shape Shape::of(const Fixes& fixes, Index first, Index last, double extent) {
  IndexList corners{first};
  std::vector<double> along{0};
  for (Index k = first + 1; k <= last; ++k) {
    const double chord = fixes.distance(corners.back(), k);
    if (chord == 0 || (chord < min_chord * extent && k < last)) continue;
    corners.push_back(k);
    along.push_back(along.back() + chord);
  }
  Shape shape{fixes.points[first], along.back(), {}};
  for (Index k = 0, edge = 0; k < size; ++k) {
    const double goal = shape.length * static_cast<double>(k) / edge_count;
    while (edge + 2 < size_of(along) && along[edge + 1] < goal) ++edge;
    const Point<3>& from = fixes.points[corners[edge]];
    const double share = std::min((goal - along[edge]) / (along[edge + 1] - along[edge]), 1.0);
    const Point<3> point = from - shape.start + (share * (fixes.points[corners[edge + 1]] - from));
    shape.points.row(k) = (point / shape.length).cast<float>();
  }
  return shape;
}

Shape::Points Shape::seen_from(const Shape& other) const {
  const Eigen::Array3f shift = ((start - other.start) / other.length).cast<float>();
  return (points * static_cast<float>(length / other.length)).rowwise() + shift.transpose();
}

double separation(const Shape& shape, const Shape& reference) {
  const Edges gaps = (shape.seen_from(reference) - reference.points).bottomRows<edge_count>();
  // No edge is longer than 1 / edge_count.
  const PerEdge along = dots(gaps, edges_of(reference.points)) * edge_count;
  const float discount = 1 - (along_weight * along_weight);
  return std::sqrt(std::max((dots(gaps, gaps) - (discount * along.square())).mean(), 0.0F));
}

Overlap overlap(const Shape& shape, const Shape& line, double tolerance, double least) {
  const Shape::Points points = shape.seen_from(line);
  const Edges edges = edges_of(line.points);
  const PerEdge per_square = dots(edges, edges).max(1e-12F).inverse();
  const auto limit = static_cast<float>(tolerance / line.length);
  Index misses = 0;
  double offsets = 0;
  for (int turn = 0; turn < Shape::size; ++turn) {
    // Points from all over the shape come first, so that a poor overlap shows soon.
    const int k = turn * 19 % Shape::size;
    const Eigen::Array3f heading =
        points.row(std::min(k + 1, edge_count)) - points.row(std::max(k - 1, 0));
    Edges gaps = (-line.points.topRows<edge_count>()).rowwise() + points.row(k);
    const PerEdge feet = (dots(gaps, edges) * per_square).max(0.0F).min(1.0F);
    gaps -= edges.colwise() * feet;
    const PerEdge against =
        -((edges.col(0) * heading[0]) + (edges.col(1) * heading[1]) + (edges.col(2) * heading[2]));
    // An edge that heads the other way is as good as infinitely far.
    const float distance = std::sqrt((dots(gaps, gaps) + (1e12F * against.max(0.0F))).minCoeff());
    offsets += std::min(distance / limit, 1.0F);
    misses += distance <= limit ? 0 : 1;
    if (static_cast<double>(misses) > (1 - least) * Shape::size) return {};
  }
  return {1 - (static_cast<double>(misses) / Shape::size), offsets / Shape::size};
}

}  // namespace trajkit::legs
