#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/order_statistics.hpp"
#include "routes/geometry/earth.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// The fixes of one trajectory, with rough lengths that cost no trigonometry a pair. On the Earth
/// they are within 1% between near fixes, and of the right size between any.
class Log {
 public:
  Log(const Trajectories& set, Index i)
      : points_(set[i]),
        times_(set.has_times() ? set.times().data() + set.offsets()[i] : nullptr),
        on_earth_(set.frame() != Frame::planar),
        widths_(on_earth_ ? points_.rows() : 0),
        steps_(points_.rows() - 1) {
    for (Index j = 0; j < widths_.size(); ++j) widths_[j] = cosine(points_(j, 1) * radians);
    for (Index j = 0; j < steps_.size(); ++j) steps_[j] = distance(j, j + 1);
  }

  [[nodiscard]] Index size() const { return points_.rows(); }
  [[nodiscard]] bool on_earth() const { return on_earth_; }

  [[nodiscard]] double distance(Index a, Index b) const {
    if (!on_earth_) return (points_.row(a) - points_.row(b)).norm();
    double east = std::abs(points_(a, 0) - points_(b, 0));
    while (east > 180) east = std::abs(east - 360);
    const double north = points_(a, 1) - points_(b, 1);
    return earth::equatorial_radius * radians *
           std::sqrt((east * east * widths_[a] * widths_[b]) + (north * north));
  }

  /// From fix j to the next.
  [[nodiscard]] double step(Index j) const { return steps_[j]; }

  /// NaN if either time is unknown.
  [[nodiscard]] double duration(Index a, Index b) const {
    return times_ == nullptr ? std::numeric_limits<double>::quiet_NaN() : times_[b] - times_[a];
  }

 private:
  static constexpr double radians = static_cast<double>(EIGEN_PI) / 180;

  /// Good to 1e-6 up to a right angle, and never negative there.
  static double cosine(double x) {
    const double s = x * x;
    return 1 -
           (s / 2 *
            (1 - (s / 12 * (1 - (s / 30 * (1 - (s / 56 * (1 - (s / 90 * (1 - (s / 132)))))))))));
  }

  MatrixView points_;
  const double* times_;
  bool on_earth_;
  Vector widths_;
  Vector steps_;
};

/// What a log's steps are usually like: the value that three quarters of the positive ones do not
/// pass, or 0 if there are none. It passes over pauses and outliers, but not over bursts.
/// `of(j)` is called for j below `count`, or for an even spread of them.
template <class Value>
double usual(Index count, Value of) {
  // Odd, so as not to fall in step with fixes that come in pairs.
  const Index stride = (count / 1024) | 1;
  std::vector<double> values;
  values.reserve((count / stride) + 1);
  for (const Index by : {stride, Index{1}}) {
    values.clear();
    for (Index j = 0; j < count; j += by) {
      if (const double value = of(j); value > 0) values.push_back(value);
    }
    if (by == 1 || values.size() >= 64) break;
  }
  return values.empty() ? 0 : quantile(values, 0.75);
}

}  // namespace trajkit
