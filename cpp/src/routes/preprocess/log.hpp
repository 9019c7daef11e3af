#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/order_statistics.hpp"
#include "routes/geometry/cartesian.hpp"
namespace trajkit {

/// The fixes of one trajectory, with the distances between them as `converter` measures them.
class Log {
 public:
  Log(const Trajectories& set, Index i, const Converter& converter)
      : on_earth_(set.frame() != Frame::planar),
        converted_(on_earth_ ? set.count(i) : 0, 3),
        points_(converter(set[i], converted_)),
        times_(set.has_times() ? set.times().data() + set.offsets()[i] : nullptr),
        steps_(points_.rows() - 1) {
    for (Index j = 0; j < steps_.size(); ++j) steps_[j] = distance(j, j + 1);
  }
  Log(const Log&) = delete;

  [[nodiscard]] Index size() const { return points_.rows(); }
  [[nodiscard]] bool on_earth() const { return on_earth_; }

  [[nodiscard]] double distance(Index a, Index b) const {
    if (points_.cols() == 2) return (point<2>(points_, a) - point<2>(points_, b)).norm();
    return (point<3>(points_, a) - point<3>(points_, b)).norm();
  }

  /// From fix j to the next.
  [[nodiscard]] double step(Index j) const { return steps_[j]; }
  [[nodiscard]] double longest_step() const { return steps_.maxCoeff(); }

  /// NaN if either time is unknown.
  [[nodiscard]] double duration(Index a, Index b) const {
    return times_ == nullptr ? std::numeric_limits<double>::quiet_NaN() : times_[b] - times_[a];
  }

 private:
  bool on_earth_;
  Matrix converted_;
  MatrixView points_;
  const double* times_;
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

/// The fixes from `begin` up to `end`.
struct Run {
  Index begin = 0;
  Index end = 0;
};

/// The runs of fixes that lie impossibly far off, in order. `second` is as in `Cleaning`.
std::vector<Run> find_jumps(const Log& log, std::optional<double> second);

}  // namespace trajkit
