#include "routes/measures/tables.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "core/memory.hpp"
#include "routes/geometry/point.hpp"

namespace trajkit {
namespace {

Matrix padded_table(Index rows, Index columns) {
  Matrix table(rows, columns + kernels::padding);
  table.rightCols(kernels::padding).setZero();
  return table;
}

kernels::Table view(const Matrix& table) { return {table.data(), table.cols()}; }

/// The running mean and sum of squares of 0 to `count` points from either end of a route: the rows
/// of `Route::head`, and then those of `Route::tail`.
template <int D>
Matrix overhang_table(const MatrixView& points, Index count, Checkpoint& checkpoint) {
  // A lane for each end.
  using Ends = Eigen::Array2d;
  constexpr Index points_at_once = 1024;
  Matrix table = padded_table(2 * (D + 1), count + 1);
  const Index stride = table.cols();
  double* const head = table.data();
  double* const tail = &table(D + 1, count);
  const auto put = [&](int row, Index k, const Ends& values) {
    head[(row * stride) + k] = values[0];
    tail[(row * stride) - k] = values[1];
  };
  const double* first = points.data();
  const double* last = points.row(points.rows() - 1).data();
  std::array<Ends, D> origin, sum, mean;
  for (int d = 0; d < D; ++d) {
    origin[d] = {first[d], last[d]};
    put(d, 0, sum[d] = mean[d] = Ends::Zero());
  }
  Ends scatter = Ends::Zero();
  put(D, 0, scatter);
  for (Index k = 0; k < count; ++k) {
    const double share = 1 / static_cast<double>(k + 1);
    Ends squared = Ends::Zero();
    for (int d = 0; d < D; ++d) {
      const Ends next = Ends(first[(k * D) + d], last[d - (k * D)]) - origin[d];
      squared += (next - mean[d]).square();
      sum[d] += next;
      put(d, k + 1, mean[d] = share * sum[d]);
    }
    put(D, k + 1, scatter += static_cast<double>(k) * share * squared);
    if (k % points_at_once == 0) checkpoint.spend(10 * std::min(count, points_at_once));
  }
  return table;
}

template <int D>
Matrix prefix_table(const MatrixView& points, kernels::Route& route) {
  Point<D> low = point<D>(points, 0);
  Point<D> high = low;
  for (Index i = 1; i < points.rows(); ++i) {
    low = low.cwiseMin(point<D>(points, i));
    high = high.cwiseMax(point<D>(points, i));
  }
  const Point<D> centre = 0.5 * (low + high);
  for (int d = 0; d < D; ++d) {
    route.centre[d] = centre[d];
    route.half_extent[d] = std::max(high[d] - centre[d], centre[d] - low[d]);
  }
  Matrix table = padded_table((2 * D) + 1, points.rows() + 1);
  Point<(2 * D) + 1> sums = Point<(2 * D) + 1>::Zero();
  table.col(0) = sums;
  for (Index i = 0; i < points.rows(); ++i) {
    const Point<D> q = point<D>(points, i) - centre;
    for (int d = 0; d < D; ++d) {
      table(d, i + 1) = sums[d] += q[d];
      table(D + d, i + 1) = sums[D + d] += static_cast<double>(i) * q[d];
    }
    table(2 * D, i + 1) = sums[2 * D] += q.squaredNorm();
  }
  return table;
}

/// Whether neighbouring points are hardly nearer to each other than any two.
bool is_noise(const kernels::Route& route, const Matrix& prefix, int dimensions) {
  constexpr Index min_size = 16;
  const auto totals = prefix.col(route.size);
  const double scatter = totals[totals.size() - 1] -
                         (totals.head(dimensions).squaredNorm() / static_cast<double>(route.size));
  return route.size >= min_size && scatter > 1e-200 && route.sum_squared > 0.5 * scatter;
}

std::vector<float> axes_table(const MatrixView& points, kernels::Route& route) {
  route.unit = *std::max_element(route.half_extent, route.half_extent + points.cols());
  const Index stride = points.rows() + kernels::padding;
  std::vector<float> axes(points.cols() * stride);
  for (Index d = 0; d < points.cols(); ++d) {
    for (Index i = 0; i < points.rows(); ++i)
      axes[(d * stride) + i] = static_cast<float>((points(i, d) - route.centre[d]) / route.unit);
  }
  return axes;
}

struct SegmentSquares {
  double largest = 0;
  double sum = 0;
};

template <int D>
SegmentSquares segment_squares(const MatrixView& points, Checkpoint& checkpoint) {
  SegmentSquares squares;
  for (Index i = 1; i < points.rows(); ++i) {
    const double squared = (point<D>(points, i) - point<D>(points, i - 1)).squaredNorm();
    squares.largest = std::max(squares.largest, squared);
    squares.sum += squared;
    checkpoint.spend(2);
  }
  return squares;
}

template <int D>
void summarise_in(const MatrixView& part, Matrix& summaries, Index column, Checkpoint& checkpoint) {
  namespace summary = kernels::summary;
  const auto put = [&](int row, const Point<D>& value) {
    for (int d = 0; d < D; ++d) summaries(row + d, column) = value[d];
  };
  const Index m = part.rows();
  summaries.col(column).setZero();
  summaries(summary::segment_norm, column) = segment_norm_of(part, checkpoint);
  if (m > kernels::max_filtered_size) return;

  const Point<D> first = point<D>(part, 0);
  put(summary::first, first);
  put(summary::last, point<D>(part, m - 1) - first);
  double scatter = 0;
  double residual = 0;
  for (int half = 0; half < 2; ++half) {
    const Index begin = half == 0 ? 0 : m / 2;
    const Index end = half == 0 ? m / 2 : m;
    const auto size = static_cast<double>(end - begin);
    if (size < 2) continue;
    const double middle = 0.5 * static_cast<double>(begin + end - 1);
    Point<D> mean = Point<D>::Zero();
    Point<D> slope = Point<D>::Zero();
    for (Index i = begin; i < end; ++i) {
      const Point<D> p = point<D>(part, i) - first;
      mean += p;
      slope += (static_cast<double>(i) - middle) * p;
    }
    mean /= size;
    slope *= 12 / (size * ((size * size) - 1));
    for (Index i = begin; i < end; ++i) {
      const Point<D> centred = point<D>(part, i) - first - mean;
      scatter += centred.squaredNorm();
      residual += (centred - ((static_cast<double>(i) - middle) * slope)).squaredNorm();
    }
    put(summary::means + (3 * half), mean);
    put(summary::slopes + (3 * half), slope);
  }
  summaries(summary::scatter, column) = scatter;
  summaries(summary::residual, column) = std::sqrt(residual);
}

}  // namespace

RouteTables::RouteTables(const MatrixView& points, Index shortest_part, Index longest_part,
                         bool filtered, Checkpoint& checkpoint)
    : route_{} {
  route_.points = points.data();
  route_.size = points.rows();
  route_.tail_start = shortest_part;
  if (coarse_size(longest_part) > 0) {
    coarse_.resize(kernels::coarse_block, coarse_size(points.rows()) * points.cols());
    for (Index r = 0; r < kernels::coarse_block; ++r) {
      coarsen({points.row(r).data(), points.rows() - r, points.cols()}, &coarse_(r, 0), checkpoint);
    }
    route_.coarse = view(coarse_);
    route_.coarse_error = 4 * kernels::coarse_block * std::numeric_limits<double>::epsilon() *
                          points.cwiseAbs().maxCoeff();
  }
  with_dimensions(points.cols(), [&](auto dimensions) {
    constexpr int D = decltype(dimensions)::value;
    const SegmentSquares squares = segment_squares<D>(points, checkpoint);
    route_.longest_squared = squares.largest;
    route_.sum_squared = squares.sum;
    overhang_ = overhang_table<D>(points, points.rows() - shortest_part, checkpoint);
    route_.head = view(overhang_);
    route_.tail = {&overhang_(D + 1, 0), overhang_.cols()};
    if (filtered && points.rows() <= kernels::max_filtered_size) {
      prefix_ = prefix_table<D>(points, route_);
      route_.prefix = view(prefix_);
      if (is_noise(route_, prefix_, D)) {
        axes_ = axes_table(points, route_);
        route_.axes = axes_.data();
      }
    }
  });
}

void require_table_memory(Index size, int routes) {
  const double bytes = table_bytes_per_point * static_cast<double>(size) * routes;
  if (bytes <= always_fits) return;
  require_memory(bytes, "comparing a trajectory of " + std::to_string(size) + " points",
                 "use a larger step");
}

void coarsen(const MatrixView& points, double* coarse, Checkpoint& checkpoint) {
  with_dimensions(points.cols(), [&](auto dimensions) {
    constexpr int D = decltype(dimensions)::value;
    constexpr auto size = static_cast<double>(kernels::coarse_block);
    const double per_sum = 1 / std::sqrt(size);
    const double per_moment = std::sqrt(12 / (size * ((size * size) - 1)));
    for (Index b = 0; b < points.rows() / kernels::coarse_block; ++b) {
      Point<D> sum = Point<D>::Zero();
      Point<D> moment = Point<D>::Zero();
      for (Index i = 0; i < kernels::coarse_block; ++i) {
        const Point<D> p = point<D>(points, (b * kernels::coarse_block) + i);
        sum += p;
        moment += (static_cast<double>(i) - (0.5 * (size - 1))) * p;
      }
      Eigen::Map<Point<D>>(coarse + (2 * b * D)) = per_sum * sum;
      Eigen::Map<Point<D>>(coarse + (((2 * b) + 1) * D)) = per_moment * moment;
      checkpoint.spend(30);
    }
  });
}

double segment_norm_of(const MatrixView& part, Checkpoint& checkpoint) {
  return std::sqrt(
      (part.cols() == 2 ? segment_squares<2> : segment_squares<3>)(part, checkpoint).sum);
}

void summarise(const MatrixView& part, Matrix& summaries, Index column, Checkpoint& checkpoint) {
  (part.cols() == 2 ? summarise_in<2> : summarise_in<3>)(part, summaries, column, checkpoint);
}

}  // namespace trajkit
