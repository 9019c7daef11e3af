// Every vector width against the definitions, on more pairs than the Python reference has time for.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "all_widths.hpp"
#include "expect.hpp"
#include "routes/measures/classical.hpp"
#include "routes/measures/kernels/offsets.hpp"
#include "routes/measures/matrices.hpp"
#include "routes/preprocess/kernels/walks.hpp"
#include "routes/preprocess/sit.hpp"
#include "trajkit/distance.hpp"

namespace {

using namespace trajkit;

/// The sum of |a[i] - b[i]|² over `count` numbers, where b is taken `share` of the way to `next`.
double squared_gap(const double* a, const double* b, const double* next, double share,
                   Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) {
    const double gap = (a[i] - b[i]) - (share * (next[i] - b[i]));
    sum += gap * gap;
  }
  return sum;
}

/// `p` has no more points than `q`. Plain loops keep it fast in an unoptimised build.
double by_definition(const MatrixView& p, const MatrixView& q, const Measure& measure) {
  const Index m = p.rows(), n = q.rows(), d = p.cols();
  const double *part = p.data(), *route = q.data();
  double least = std::numeric_limits<double>::infinity();
  for (Index s = 0; s <= n - m; ++s) {
    const double* window = route + (s * d);
    double cost = squared_gap(part, window, window, 0, m * d);
    if (measure.metric == Metric::pbmed) {
      for (Index j = 0; j < n; ++j) {
        if (j >= s && j < s + m) continue;
        const double *end = j < s ? part : part + ((m - 1) * d), *point = route + (j * d);
        cost += measure.alignment_weight * squared_gap(end, point, point, 0, d);
      }
    } else if (measure.metric == Metric::cbmed && s < n - m) {
      const double* next = window + d;
      double along = 0;
      for (Index i = 0; i < m * d; ++i) along += (part[i] - window[i]) * (next[i] - window[i]);
      const double share =
          std::clamp(along / squared_gap(next, window, window, 0, m * d), 0.0, 1.0);
      cost = squared_gap(part, window, next, share, m * d);
    }
    least = std::min(least, cost);
  }
  const auto shorter = static_cast<double>(m);
  const auto longer = static_cast<double>(n);
  return measure.metric == Metric::pbmed ? std::sqrt(least / longer) * longer / shorter
                                         : std::sqrt(least / shorter);
}

/// Straight, winding and tangled routes, shortest first, in runs of equal size that leave vectors
/// part full.
Trajectories routes_of(int dimensions) {
  std::mt19937 random(dimensions);
  std::normal_distribution<double> normal;
  const auto noise = [&] {
    return Matrix::NullaryExpr(1, dimensions, [&] { return normal(random); }).eval();
  };
  std::vector<Matrix> arrays;
  for (const Index size : {1, 2, 4, 5, 11, 12, 13, 30, 96, 111, 250}) {
    for (Index copy = 0; copy < (size < 90 ? 19 : 5); ++copy) {
      Matrix& points = arrays.emplace_back(size, dimensions);
      points.row(0) = (4 * noise()).array() + 5e6;
      Matrix heading = noise();
      for (Index i = 1; i < size; ++i) {
        heading = (heading + (0.3 * static_cast<double>(copy % 4) * noise())).normalized();
        points.row(i) = points.row(i - 1) + heading;
      }
    }
  }
  return Trajectories(arrays);
}

void distances_agree_with_the_definitions() {
  for (const int dimensions : {2, 3}) {
    const Trajectories set = routes_of(dimensions);
    for (const Measure& measure :
         {Measure{Metric::bmed}, Measure{Metric::cbmed}, Measure{Metric::pbmed},
          Measure{Metric::pbmed, NoStep{}, false, 2.5}}) {
      Vector expected(set.size() * (set.size() - 1) / 2);
      for (Index i = 0, k = 0; i < set.size(); ++i) {
        for (Index j = i + 1; j < set.size(); ++j)
          expected[k++] = by_definition(set[i], set[j], measure);
      }
      for (const auto* width : all_widths<kernels::OffsetKernels>()) {
        Vector found = Vector::Constant(expected.size(), -1);
        fill_condensed(set, measure, dimensions == 2 ? width->planar : width->spatial, {},
                       found.data());
        expect(((found - expected).array().abs() <= 1e-9 * expected.array()).all(),
               "all pairs agree");
      }
    }
  }
}

/// The Python tests hold the baseline to the definitions.
void classical_measures_have_the_same_bits_at_the_widest_width() {
  const Trajectories set = routes_of(2);
#define WIDE(name) std::pair{#name, &kernels::table::name::wide},
  for (const auto& [name, wide] : {TRAJKIT_CLASSICAL_METRICS(WIDE)}) {
    if ((wide->traits & kernels::needs_equal_counts) != 0) continue;
    Measure measure{metric_named(name)};
    if ((wide->traits & kernels::needs_epsilon) != 0) measure.epsilon = 5;
    if ((wide->traits & kernels::takes_window) != 0) measure.window = 0.3;
    const Vector expected = pdist(set, measure, {0, "baseline", {}});
    Vector found = Vector::Constant(expected.size(), -1);
    fill_condensed(set, measure, *wide, {}, found.data());
    expect(found == expected, name);
  }
}

/// Two parallel lines are 3 apart at each of their 16 points.
void a_distance_per_point_is_in_the_unit_of_its_measure() {
  Matrix line = Matrix::Zero(16, 2);
  line.col(0).setLinSpaced(0, 150);
  const Trajectories pair({line, line.rowwise() + Eigen::RowVector2d(0, 3)});
  for (const std::string_view name : classical_names()) {
    for (const bool normalize : {false, true}) {
      Measure measure{metric_named(name)};
      measure.normalize = normalize && has_trait(measure.metric, kernels::takes_normalize);
      if (has_trait(measure.metric, kernels::needs_epsilon)) measure.epsilon = 2;
      const double expected = unit_of(measure.metric) == kernels::Unit::length ? 3 : 1;
      expect(unit_of(measure.metric) == kernels::Unit::none ||
                 per_point(measure, pdist(pair, measure)[0], 16) == expected,
             std::string(name));
    }
  }
}

void the_widest_lanes_walk_like_the_scalar_walker() {
  for (const int dimensions : {2, 3}) {
    const Trajectories set = routes_of(dimensions);
    constexpr double step = 0.7;
    const Vector times = Vector::LinSpaced(set.count(), 0, 1);
    // A task that is alone in its batch goes through the scalar walker.
    const auto walk = [&](Index batch_size) {
      Matrix points = Matrix::Zero(3 * set.count(), dimensions);
      Vector out_times = Vector::Zero(points.rows());
      const kernels::WalkBuffers buffers{set.points().data(), times.data(), points.data(),
                                         out_times.data(),    dimensions,   step * step};
      Checkpoint checkpoint([] {});
      for (Index begin = 0; begin < set.size(); begin += batch_size) {
        std::vector<SitTask> tasks;
        for (Index i = begin; i < begin + batch_size; ++i) {
          const Index first = set.offsets()[i];
          const Index end = set.offsets()[i + 1];
          tasks.push_back({first, end - 1, 1e-8, 3 * first, (3 * end) - 1});
        }
        planar_sits(tasks, buffers, step, kernels::WalkKernel::wide, checkpoint);
        for (const SitTask& task : tasks) {
          points.middleRows(task.out_row, task.spare_row + 1 - task.out_row).setZero();
          out_times.segment(task.out_row, task.spare_row + 1 - task.out_row).setZero();
        }
      }
      return std::pair(points, out_times);
    };
    const auto together = walk(set.size());
    expect(together == walk(1) && (together.second.array() > 0).count() > set.count(),
           "the same points and times");
  }
}

}  // namespace

int main() {
  return run_tests({distances_agree_with_the_definitions,
                    classical_measures_have_the_same_bits_at_the_widest_width,
                    a_distance_per_point_is_in_the_unit_of_its_measure,
                    the_widest_lanes_walk_like_the_scalar_walker});
}
