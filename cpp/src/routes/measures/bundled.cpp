#include "routes/measures/bundled.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/memory.hpp"
#include "routes/geometry/order.hpp"

namespace trajkit {
namespace {

/// The largest gap, or squared distance, that is a match. Testing against it gives what testing the
/// rounded root against epsilon would, even at a tie.
double threshold_of(const Measure& measure, bool is_excluded) {
  if (!measure.epsilon) return 0;
  const double epsilon = *measure.epsilon;
  const double limit = is_excluded ? std::nextafter(epsilon, 0) : epsilon;
  if (measure.per_axis) return limit;
  const auto next = [](double value) {
    return std::nextafter(value, std::numeric_limits<double>::infinity());
  };
  double squared = limit * limit;
  while (std::sqrt(squared) > limit) squared = std::nextafter(squared, 0);
  while (std::sqrt(next(squared)) <= limit) squared = next(squared);
  return squared;
}

Index window_of(const Measure& measure, Index m, Index n) {
  const auto longer = static_cast<double>(std::max(m, n));
  const double asked = measure.window.value_or(longer);
  // A share that makes a whole number but for rounding, as 0.29 of 100 does, gives that number.
  return static_cast<Index>(asked < 1 ? asked * longer * (1 + 1e-12) : std::min(asked, longer));
}

}  // namespace

Bundled::Bundled(const Channels& set, const Measure& measure,
                 const kernels::ClassicalMeasure& kernel, Checkpoint& checkpoint,
                 const Index* members, Index count)
    : set_(set),
      measure_(measure),
      checkpoint_(checkpoint),
      members_(members),
      count_(count),
      lanes_(kernel.lanes),
      compare_(set.dimensions() == 2 ? kernel.planar : kernel.spatial),
      is_linear_((kernel.traits & kernels::needs_equal_counts) != 0) {
  for (Index lane = 0; lane < lanes_; ++lane) {
    job_.bundle.sizes[lane] = member(lane).rows();
    job_.bundle.size = std::max(job_.bundle.size, member(lane).rows());
  }
  forward_ = pack(false);
  if (measure.either_direction && (kernel.traits & kernels::ignores_direction) == 0)
    backward_ = pack(true);
  scratch_ = allocate_points(3 * (job_.bundle.size + 1), lanes_);
  job_.scratch = scratch_.data();
  job_.windowed = measure.window.has_value();
  job_.normalize = measure.normalize;
  job_.per_axis = measure.per_axis;
  job_.threshold = threshold_of(measure, (kernel.traits & kernels::excludes_epsilon) != 0);
  job_.spend = [](void* to, Index work) { static_cast<Checkpoint*>(to)->spend(work); };
  job_.checkpoint = &checkpoint;
}

/// Spare lanes repeat the last member.
MatrixView Bundled::member(Index lane) const { return set_[members_[std::min(lane, count_ - 1)]]; }

Matrix Bundled::pack(bool reversed) const {
  constexpr Index points_at_once = 4096;
  const Index channels = set_.channels(), size = job_.bundle.size, lanes = lanes_;
  Matrix packed = allocate_points(size * channels, lanes);
  for (Index lane = 0; lane < lanes; ++lane) {
    const MatrixView points = member(lane);
    const Index last = points.rows() - 1;
    double* to = packed.data() + lane;
    for (Index j = 0; j < size; ++j) {
      const double* from =
          points.row(reversed ? std::max<Index>(last - j, 0) : std::min(j, last)).data();
      for (Index c = 0; c < channels; ++c, to += lanes) *to = from[c];
      if (j % points_at_once == 0) checkpoint_.spend(10 * std::min(points_at_once, size));
    }
  }
  return packed;
}

Bundled::Values Bundled::compare(const kernels::Line& line, const Matrix& packed) {
  job_.line = line;
  job_.bundle.values = packed.data();
  Values values{};
  compare_(job_, values.data());
  checkpoint_.spend(20 + (line.size * (is_linear_ ? 1 : job_.bundle.size)));
  return values;
}

Bundled::Values Bundled::distances_to(const MatrixView& other) {
  for (Index lane = 0; measure_.window && lane < lanes_; ++lane) {
    job_.windows[lane] = window_of(measure_, other.rows(), job_.bundle.sizes[lane]);
  }
  const kernels::Line line{other.data(), other.cols(), other.rows()};
  Values values = compare(line, forward_);
  if (backward_.size() == 0) return values;

  // The one that sorts first is reversed, whichever side it is on.
  std::array<bool, kernels::max_lanes> is_first{};
  for (Index lane = 0; lane < lanes_; ++lane) is_first[lane] = precedes(member(lane), other);
  const kernels::Line turned{other.row(other.rows() - 1).data(), -other.cols(), other.rows()};
  for (const bool members : {true, false}) {
    if (std::count(is_first.begin(), is_first.begin() + lanes_, members) == 0) continue;
    const Values second = members ? compare(line, backward_) : compare(turned, forward_);
    for (Index lane = 0; lane < lanes_; ++lane) {
      if (is_first[lane] == members) values[lane] = std::min(values[lane], second[lane]);
    }
  }
  return values;
}

}  // namespace trajkit
