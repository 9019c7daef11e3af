#include "routes/index/query_sketch.hpp"

#include "core/memory.hpp"
#include "routes/measures/scoring.hpp"

namespace trajkit::index {

// Each is several times the true figure.
constexpr double float_rounding = 0x1p-21;
constexpr double double_rounding = 1e-14;
constexpr double bytes_per_point = 160;

QuerySketch::QuerySketch(const MatrixView& points, bool reversed, const IndexMetadata& metadata,
                         const Measure& measure, Checkpoint& checkpoint)
    : metadata_(metadata),
      measure_(measure),
      size_(points.rows()),
      weight_(objective_of(measure).weight),
      unit_(metadata.plane.unit) {
  require_memory(bytes_per_point * static_cast<double>(size_), "a query of so many points",
                 "use a larger step");
  std::vector<Point<2>> flat(size_);
  sums_.assign(size_ + 1, Point<2>::Zero());
  double squared_stride = 0;
  double on_plane = 0;
  double in_space = 0;
  for (Index i = 0; i < size_; ++i) {
    const double* at = points.row(reversed ? size_ - 1 - i : i).data();
    flat[i] = metadata.plane.project(at, points.cols());
    sums_[i + 1] = sums_[i] + flat[i];
    on_plane = std::max(on_plane, flat[i].cwiseAbs().maxCoeff());
    double squared = 0;
    for (Index d = 0; d < points.cols(); ++d) {
      in_space = std::max(in_space, std::abs(at[d] - metadata.plane.origin[d]));
      const double advance = points(i, d) - points(std::max<Index>(i - 1, 0), d);
      squared += advance * advance;
    }
    squared_stride = std::max(squared_stride, squared);
    checkpoint.spend(30);
  }
  first_ = flat.front();
  last_ = flat.back();
  stride_ = std::max(std::sqrt(squared_stride), metadata.longest_segment) / unit_ * (1 + 1e-6);
  error_ = (((float_rounding * (on_plane + std::min(stride_, Plane::reach))) + 1e-15) * unit_) +
           (double_rounding * in_space);
  near_edge_ = on_plane > 0.5 * Plane::reach || stride_ > 1e-6 * Plane::reach;

  const Index columns = size_ + (2 * margin()) + 1 + kernels::padding;
  table_.resize(weight_ > 0 ? 10 : 2, columns);
  for (Index column = 0; column < columns; ++column) {
    const Index begin = column - margin();
    table_.col(column).head<2>() = mean(begin, begin + kernels::block_points).cast<float>();
    checkpoint.spend(5);
  }
  if (weight_ == 0) return;
  table_.bottomRows(8).middleCols(size_, kernels::padding + 1).setZero();
  tabulate_overhangs(flat, false);
  tabulate_overhangs(flat, true);
}

void QuerySketch::tabulate_overhangs(const std::vector<Point<2>>& flat, bool from_end) {
  Point<2> centre = Point<2>::Zero();
  double scatter = 0;
  for (Index count = 0;; ++count) {
    table_.col(from_end ? size_ - count : count).segment<4>(from_end ? 6 : 2) =
        Point<4>(centre.x(), centre.y(), static_cast<double>(count), scatter).cast<float>();
    if (count == size_) return;
    const Point<2> gap = flat[from_end ? size_ - 1 - count : count] - centre;
    const double share = 1 / static_cast<double>(count + 1);
    scatter += static_cast<double>(count) * share * gap.squaredNorm();
    centre += share * gap;
  }
}

double QuerySketch::per_cost(Index shortest, Index longest) const {
  const auto at = [&](Index size) {
    const kernels::Scale scale = scale_of(measure_, std::min(size, size_), std::max(size, size_));
    return scale.factor * scale.factor / scale.divisor;
  };
  if (longest <= shortest) return at(shortest);
  // It is monotone on either side of the query's own size.
  return std::min({at(shortest), at(longest), at(std::clamp(size_, shortest, longest))});
}

double QuerySketch::dip(Index points) const {
  const double length = stride_ * unit_;
  return continuous() ? 0.25 * static_cast<double>(points) * length * length : 0;
}

// Only the sums over blocks grow with the size, by an addition for each eight.
double QuerySketch::rounding() const {
  return float_rounding * (32 + (static_cast<double>(size_) / 8));
}

CostBound QuerySketch::cost_bound(Index shortest, Index longest) const {
  const Index pairs = std::min(longest, size_);
  const double terms =
      static_cast<double>(pairs) + (weight_ * static_cast<double>(std::max(longest, size_)));
  // (root - error)^2 >= (1 - h) root^2 - error^2 / h for any h. This one is best at a stride a
  // point.
  const double h = std::min(error_ / (error_ + (stride_ * unit_)), 0.5);
  const double least = per_cost(shortest, longest);
  return {least * unit_ * unit_ * (1 - h) / (1 + rounding()),
          least * ((terms * error_ * (error_ / h)) + dip(pairs))};
}

float QuerySketch::max_window_cost(double distance, Index shortest, Index whole) const {
  const double cost = (distance * distance / per_cost(shortest, metadata_.longest)) + dip(whole);
  const double error =
      (2 * error_ / unit_) + metadata_.quantisation_error + (near_edge_ ? stride_ : 0);
  const double root = (std::sqrt(cost) / unit_) +
                      (error * std::sqrt(static_cast<double>(whole > 0 ? whole : size_)));
  return root < 1e18 ? static_cast<float>(root * root * (1 + rounding())) : INFINITY;
}

}  // namespace trajkit::index
