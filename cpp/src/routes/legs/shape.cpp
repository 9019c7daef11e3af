#include "routes/legs/shape.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace trajkit::legs {
namespace {

// Fixes that are closer together than this share of the extent are jitter, and add no length.
constexpr double min_chord = 0.02;
// Noise and corners that are cut shift points along the way, so such a distance counts this much.
constexpr double along_weight = 0.25;

constexpr int edge_count = Shape::size - 1;
using PerPoint = Eigen::Array<float, Shape::size, 1>;

/// From each point to the next. The last has no length.
Shape::Points edges_of(const Shape::Points& points) {
  Shape::Points edges;
  edges.topRows<edge_count>() = points.bottomRows<edge_count>() - points.topRows<edge_count>();
  edges.bottomRows<1>().setZero();
  return edges;
}

auto dots(const Shape::Points& a, const Shape::Points& b) {
  return (a.col(0) * b.col(0)) + (a.col(1) * b.col(1)) + (a.col(2) * b.col(2));
}

}  // namespace

Shape Shape::of(const Fixes& fixes, Index first, Index last) {
  double squared_extent = 0;
  for (Index k = first; k <= last; ++k) {
    squared_extent =
        std::max(squared_extent, (fixes.points[k] - fixes.points[first]).squaredNorm());
  }
  // Each fix that is kept, and the length up to it.
  std::vector<std::pair<Index, double>> corners{{first, 0}};
  corners.reserve(std::min<Index>(last - first + 1, 4 * size));
  for (Index k = first + 1; k <= last; ++k) {
    const double squared = (fixes.points[k] - fixes.points[corners.back().first]).squaredNorm();
    if (squared <= (k < last ? min_chord * min_chord * squared_extent : 0)) continue;
    corners.emplace_back(k, corners.back().second + std::sqrt(squared));
  }
  Shape shape{fixes.points[first], corners.back().second, std::sqrt(squared_extent), {}};
  const double per_length = 1 / shape.length;
  for (Index k = 0, edge = 0; k < size; ++k) {
    const double goal = shape.length * (1.0 / edge_count) * static_cast<double>(k);
    while (edge + 2 < size_of(corners) && corners[edge + 1].second < goal) ++edge;
    const auto [from, start] = corners[edge];
    const auto [to, end] = corners[edge + 1];
    const double share = goal < end ? (goal - start) / (end - start) : 1;
    const Point<3> point =
        fixes.points[from] - shape.start + (share * (fixes.points[to] - fixes.points[from]));
    shape.points.row(k) = (point * per_length).cast<float>();
  }
  return shape;
}

Shape::Points Shape::seen_from(const Shape& other) const {
  const Point<3> shift = (start - other.start) / other.length;
  const auto ratio = static_cast<float>(length / other.length);
  Points seen;
  for (int axis = 0; axis < 3; ++axis) {
    seen.col(axis) = (points.col(axis) * ratio) + static_cast<float>(shift[axis]);
  }
  return seen;
}

double separation(const Shape& shape, const Shape& reference) {
  const Shape::Points gaps = shape.seen_from(reference) - reference.points;
  const Shape::Points edges = edges_of(reference.points);
  // No edge is longer than 1 / edge_count.
  const auto discount =
      static_cast<float>((1 - (along_weight * along_weight)) * edge_count * edge_count);
  const double mean = (dots(gaps, gaps) - (discount * dots(gaps, edges).square())).mean();
  return std::sqrt(std::max(mean, 0.0)) * reference.length / reference.extent;
}

Overlay::Overlay(const Shape& shape, const Shape& line, double tolerance)
    : points_(shape.seen_from(line)),
      line_(line.points),
      edges_(edges_of(line_)),
      per_square_(dots(edges_, edges_).max(1e-12F).inverse()),
      per_tolerance_(line.length / tolerance) {}

double Overlay::offset_of(int point, const Eigen::Array3f& heading) const {
  const auto gap = [&](int axis) { return points_(point, axis) - line_.col(axis); };
  const auto edge = [&](int axis) { return edges_.col(axis); };
  const PerPoint feet =
      (((gap(0) * edge(0)) + (gap(1) * edge(1)) + (gap(2) * edge(2))) * per_square_)
          .max(0.0F)
          .min(1.0F);
  const auto square = [&](int axis) { return (gap(axis) - (feet * edge(axis))).square(); };
  const auto along = (edge(0) * heading[0]) + (edge(1) * heading[1]) + (edge(2) * heading[2]);
  // An edge that heads the other way is as good as infinitely far.
  const float least = (square(0) + square(1) + square(2) - (1e12F * along.min(0.0F))).minCoeff();
  return std::sqrt(least) * per_tolerance_;
}

double Overlay::end_offset(int side) const {
  return offset_of(side * edge_count, Eigen::Array3f::Zero());
}

Overlay::Overlap Overlay::overlap(double least) const {
  constexpr int probes = Shape::size / 2;
  double misses = 0;
  double offsets = 0;
  for (int turn = 0; turn < probes; ++turn) {
    // Points from all over the shape come first, so that a poor overlap shows soon.
    const int k = 2 * (turn * 11 % probes);
    const double offset = offset_of(k + (k < probes ? 0 : 1), points_.row(k + 1) - points_.row(k));
    offsets += std::min(offset, 1.0);
    misses += offset <= 1 ? 0 : 1;
    if (misses > (1 - least) * probes) return {};
  }
  return {1 - (misses / probes), offsets / probes};
}

}  // namespace trajkit::legs
