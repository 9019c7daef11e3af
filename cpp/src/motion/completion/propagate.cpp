#include <Eigen/Cholesky>
#include <algorithm>
#include <limits>

#include "motion/stages.hpp"

namespace trajkit::motion {
namespace {

// All were chosen on synthetic scenes and the `tune` halves, where other values changed the error
// little. The displacement is taken over this many frames, or fewer if need be.
constexpr Index max_lag = 4;
constexpr Index min_observations = 6, max_observations = 160;
// Weights are 1 / (d² / v + bandwidth)², for the variance v of the observed positions.
constexpr float bandwidth = 0.1F;
constexpr float step_weight = 16;
constexpr double ridge = 1e-3;
// Far outside the image, a regression would let a track speed up without end.
constexpr double max_speedup = 3;
// An observation is an outlier if its acceleration differs from the median by this many times the
// median difference, plus this many scene units. No point of a rigid body does that.
constexpr float outlier_ratio = 20, outlier_floor = 0.02F;

using Point = Eigen::RowVector2d;
/// A position, and the displacement over the last `lag` frames.
using State = Eigen::RowVector4d;

/// Predicts a step from a state, given the tracks whose next step is seen.
class LocalRegression {
 public:
  void clear() { rows_.clear(); }

  void add(const State& state, const Point& step, double weight) {
    rows_.emplace_back() << state, step, weight;
  }

  [[nodiscard]] Index size() const { return size_of(rows_); }

  /// `lag` is the number of frames that the displacements span.
  void drop_outliers(Index lag) {
    if (size() < 3) return;
    const auto velocity = [&](const Row& row) -> Point {
      return row.segment<2>(2) / std::max<Index>(lag, 1);
    };
    Eigen::MatrixX2f changes(size(), 2);
    for (Index i = 0; i < size(); ++i)
      changes.row(i) = (rows_[i].segment<2>(4) - velocity(rows_[i])).cast<float>();
    changes.rowwise() -= Eigen::RowVector2f(median(changes.col(0)), median(changes.col(1)));
    const Eigen::VectorXf deviations = changes.rowwise().norm();
    const double limit = (outlier_ratio * median(deviations)) + outlier_floor;
    Index kept = 0;
    for (Index i = 0; i < deviations.size(); ++i) {
      // A near point that rushes past is fast already.
      if (deviations[i] <= std::max(limit, velocity(rows_[i]).norm() / 2)) rows_[kept++] = rows_[i];
    }
    rows_.resize(kept);
  }

  void prepare() {
    const Index count = std::min(size(), max_observations);
    origin_ = rows_[0].head<4>();
    table_.resize(count, Eigen::NoChange);
    for (Index i = 0; i < count; ++i) {
      Row row = rows_[i * size() / count];
      row.head<4>() -= origin_;
      table_.row(i) = row.cast<float>();
    }
    const auto variance = [&](Index axis) {
      return (table_.col(axis) - table_.col(axis).mean()).square().mean();
    };
    spread_ = variance(0) + variance(1) + 1e-12F;
    fastest_ = std::sqrt((table_.col(4).square() + table_.col(5).square()).maxCoeff());
  }

  [[nodiscard]] Point step_from(const State& given) {
    const Eigen::RowVector4f state = (given - origin_).cast<float>();
    const auto square = [&](Index axis) { return (table_.col(axis) - state[axis]).square(); };
    weights_ =
        ((square(0) + square(1) + step_weight * (square(2) + square(3))) / spread_) + bandwidth;
    weights_ = table_.col(6) * (weights_.minCoeff() / weights_).square();
    weights_ /= weights_.sum();
    Eigen::Matrix<double, 1, 6> mean;
    centred_.resize(table_.rows(), Eigen::NoChange);
    for (Index i = 0; i < 6; ++i) {
      const float value = (weights_ * table_.col(i)).sum();
      centred_.col(i) = table_.col(i) - value;
      mean[i] = value;
    }
    Eigen::Matrix<double, 6, 4> sums = Eigen::Matrix<double, 6, 4>::Zero();
    for (Index j = 0; j < 4; ++j) {
      for (Index i = j; i < 6; ++i)
        sums(i, j) = (weights_ * centred_.col(i) * centred_.col(j)).sum();
    }
    for (const Index i : {0, 2}) {
      sums.diagonal().segment<2>(i).array() +=
          (ridge * (sums(i, i) + sums(i + 1, i + 1))) + (1e-7 * spread_);
    }
    const Eigen::Vector4d away = (state.cast<double>() - mean.head<4>()).transpose();
    const Point step =
        mean.tail<2>() + (sums.bottomRows<2>() * sums.topRows<4>().llt().solve(away)).transpose();
    return step * std::min(1.0, max_speedup * fastest_ / (step.norm() + 1e-300));
  }

 private:
  using Row = Eigen::Matrix<double, 1, 7>;

  std::vector<Row> rows_;
  State origin_ = State::Zero();
  Eigen::Array<float, Eigen::Dynamic, 7> table_;
  Eigen::Array<float, Eigen::Dynamic, 6> centred_;
  Eigen::ArrayXf weights_;
  float spread_ = 0;
  double fastest_ = 0;
};

}  // namespace

Matrix propagate_tracks(const Scene& scene, const IndexList& group, bool backwards,
                        Checkpoint& checkpoint) {
  const Index size = size_of(group);
  Matrix known =
      Matrix::Constant(scene.frames(), 2 * size, std::numeric_limits<double>::quiet_NaN());
  IndexList frames = numbers_below(scene.frames()), passed;
  if (backwards) std::reverse(frames.begin(), frames.end());
  Vector unseen_for = Vector::Zero(size);
  LocalRegression regression;
  for (const Index frame : frames) {
    checkpoint.spend(20 * size);
    const auto at = [&](Index row, Index i) { return known.row(row).segment<2>(2 * i); };
    const auto has = [&](Index row, Index i) { return !std::isnan(known(row, 2 * i)); };
    IndexList seen, wanted;
    for (Index i = 0; i < size; ++i) {
      if (scene.seen(group[i], frame)) {
        seen.push_back(i);
        at(frame, i) = scene.to_units(scene.pixels(group[i]).row(frame));
      } else if (!passed.empty() && has(passed.back(), i)) {
        wanted.push_back(i);
      }
    }
    // A frame that sees none of the group is stepped over.
    if (seen.empty()) continue;
    for (Index lag = max_lag; !wanted.empty() && lag >= 0; lag = lag > 0 ? lag / 2 : -1) {
      if (lag >= size_of(passed)) continue;
      const Index last = passed.back(), earlier = passed[size_of(passed) - 1 - lag];
      const auto state = [&](Index i) {
        return (State() << at(last, i), at(last, i) - at(earlier, i)).finished();
      };
      const auto is_ready = [&](Index i) { return has(earlier, i) && has(last, i); };
      const auto ready =
          std::partition(wanted.begin(), wanted.end(), [&](Index i) { return !is_ready(i); });
      if (ready == wanted.end()) continue;
      regression.clear();
      for (const Index i : seen) {
        // A track that has just come back brings the error of its own filling.
        const double weight = 1 / ((1 + unseen_for[i]) * (1 + unseen_for[i]));
        if (is_ready(i)) regression.add(state(i), at(frame, i) - at(last, i), weight);
      }
      regression.drop_outliers(lag);
      if (regression.size() < (lag > 0 ? min_observations : 1)) continue;
      regression.prepare();
      std::for_each(ready, wanted.end(), [&](Index i) {
        checkpoint.spend(1000);
        at(frame, i) = at(last, i) + regression.step_from(state(i));
      });
      wanted.erase(ready, wanted.end());
    }
    passed.push_back(frame);
    unseen_for.array() += 1;
    unseen_for(seen).setZero();
  }
  return known;
}

}  // namespace trajkit::motion
