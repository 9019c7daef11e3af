#include "trajkit/distance.hpp"

#include <algorithm>
#include <limits>

#include "core/dispatch.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/order.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/bundled.hpp"
#include "routes/measures/classical.hpp"
#include "routes/measures/matrices.hpp"
#include "routes/measures/pair_distance.hpp"
#include "routes/measures/prepare.hpp"

namespace trajkit {
namespace {

constexpr const char* advice =
    "search an index, or write the matrix to a file in blocks (out= in Python)";

// Backward routes are measured in blocks of about this many distances, with enough rows to repay
// preparing the columns.
constexpr Index block_values = 1 << 22;
constexpr Index min_block_rows = 256;

/// As a double, since it may not fit an integer.
double pairs_of(const Trajectories& set) {
  const auto size = static_cast<double>(set.size());
  return size * (size - 1) / 2;
}

/// Results are written all over the matrix, and the system clears a page at its first touch. Left
/// to the kernels, that would hold up a stop for seconds on a large matrix.
void touch_pages(double* values, Index count, const Execution& execution) {
  constexpr Index page = 4096 / sizeof(double);
  parallel_each("making room", count / page, 1000, execution,
                [&](Index i, auto&) { values[i * page] = 0; });
}

/// Without the sorting and tiles of a matrix, and with the same bits.
double one_pair(const Trajectories& a, const Trajectories& b, const Measure& measure,
                const Execution& execution) {
  double value = 0;
  const bool in_order = a.count() < b.count();
  const auto classical = [&](Checkpoint& checkpoint) {
    // One lane is used, and the narrowest vectors take the least time.
    const auto& kernel = classical_measure(measure.metric);
    const Channels first(a, measure, execution), second(b, measure, execution);
    const Index only = 0;
    value = Bundled(in_order ? first : second, measure, kernel, checkpoint, &only, 1)
                .distances_to((in_order ? second : first)[0])[0];
  };
  const auto sliding = [&](Checkpoint& checkpoint) {
    const Trajectories first = to_cartesian(a, execution), second = to_cartesian(b, execution);
    const auto& kernels = kernel_for<kernels::OffsetKernels>(execution).in(first.dimensions());
    // With the shorter first, the longer's tables cover only the offsets of this pair.
    value = PairDistance((in_order ? first : second)[0], measure, kernels, checkpoint)
                .to((in_order ? second : first)[0], std::numeric_limits<double>::infinity());
  };
  if (is_classical(measure.metric)) {
    run_serially("distances", execution, classical);
  } else {
    run_serially("distances", execution, sliding);
  }
  return value;
}

void fill(const Trajectories& a, const Trajectories& b, const Measure& measure,
          const Execution& execution, double* values) {
  if (a.size() == 1 && b.size() == 1) {
    *values = one_pair(a, b, measure, execution);
    return;
  }
  touch_pages(values, a.size() * b.size(), execution);
  if (is_classical(measure.metric)) {
    fill_rectangle(a, b, measure, classical_measure(measure.metric, execution), execution, values);
    return;
  }
  const Trajectories rows = to_cartesian(a, execution);
  const Trajectories columns = to_cartesian(b, execution);
  fill_rectangle(rows, columns, measure,
                 kernel_for<kernels::OffsetKernels>(execution).in(rows.dimensions()), execution,
                 values);
}

/// Calls `visit(i, j, distance)` for each of `backward` against each of `others`.
template <class Visit>
void each_backward_pair(const Trajectories& backward, const Trajectories& others,
                        const Measure& measure, const Execution& execution, Visit visit) {
  const Index height = std::max(min_block_rows, block_values / std::max<Index>(others.size(), 1));
  auto block = allocate<Matrix>(static_cast<double>(std::min(height, backward.size())),
                                others.size(), "a block of the matrix", advice);
  for (Index first = 0; first < backward.size(); first += height) {
    const Trajectories rows = gather(backward, std::min(height, backward.size() - first), execution,
                                     [&](Index i) { return Member{backward, first + i}; });
    fill(rows, others, one_way(measure), execution, block.data());
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < others.size(); ++j) visit(first + i, j, block(i, j));
    }
  }
}

void fill(const Prepared& sets, const Measure& measure, const Execution& execution,
          double* values) {
  fill(sets.a, sets.b, sets.forward(measure), execution, values);
  const auto lower = [&](Index row, Index column, double distance) {
    double& value = values[(row * sets.b.size()) + column];
    value = std::min(value, distance);
  };
  if (sets.backward_a) each_backward_pair(*sets.backward_a, sets.b, measure, execution, lower);
  if (sets.backward_a && sets.backward_b) {
    each_backward_pair(*sets.backward_a, *sets.backward_b, measure, execution, lower);
  }
  if (sets.backward_b) {
    each_backward_pair(*sets.backward_b, sets.a, measure, execution,
                       [&](Index column, Index row, double value) { lower(row, column, value); });
  }
}

}  // namespace

double distance(const Trajectories& a, const Trajectories& b, const Measure& measure,
                const Execution& execution) {
  double value = 0;
  fill(prepare_pair(a, b, measure, execution), measure, execution, &value);
  return value;
}

void pdist_into(Eigen::Map<Vector> values, const Trajectories& trajectories, const Measure& measure,
                const Execution& execution) {
  require(static_cast<double>(values.size()) == pairs_of(trajectories), "values has room for ",
          values.size(), " pairs, but there are ", pairs_of(trajectories));
  Prepared sets = prepare(trajectories, measure, execution);
  touch_pages(values.data(), values.size(), execution);
  if (is_classical(measure.metric)) {
    fill_condensed(sets.a, sets.forward(measure), classical_measure(measure.metric, execution),
                   execution, values.data());
  } else {
    // In place of the lon/lat points, to free their memory.
    sets.a = sets.b = to_cartesian(sets.a, execution);
    fill_condensed(sets.a, sets.forward(measure),
                   kernel_for<kernels::OffsetKernels>(execution).in(sets.a.dimensions()), execution,
                   values.data());
  }
  if (!sets.backward_a) return;
  const auto lower = [&](Index i, Index j, double distance) {
    if (i == j) return;
    double& value = values[condensed_place(i, j, trajectories.size())];
    value = std::min(value, distance);
  };
  each_backward_pair(*sets.backward_a, sets.b, measure, execution, lower);
  each_backward_pair(*sets.backward_a, *sets.backward_a, measure, execution, lower);
}

void cdist_into(Eigen::Map<Matrix> values, const Trajectories& queries,
                const Trajectories& references, const Measure& measure,
                const Execution& execution) {
  require(values.rows() == queries.size() && values.cols() == references.size(), "values is ",
          values.rows(), " by ", values.cols(), ", but the matrix is ", queries.size(), " by ",
          references.size());
  fill(prepare(queries, references, measure, execution), measure, execution, values.data());
}

Vector pdist(const Trajectories& trajectories, const Measure& measure, const Execution& execution) {
  auto values = allocate<Vector>(
      pairs_of(trajectories), 1,
      message("the distance matrix of ", trajectories.size(), " trajectories"), advice);
  pdist_into({values.data(), values.size()}, trajectories, measure, execution);
  return values;
}

Matrix cdist(const Trajectories& queries, const Trajectories& references, const Measure& measure,
             const Execution& execution) {
  auto values = allocate<Matrix>(
      static_cast<double>(queries.size()), references.size(),
      message("a distance matrix of ", queries.size(), " by ", references.size()), advice);
  cdist_into({values.data(), values.rows(), values.cols()}, queries, references, measure,
             execution);
  return values;
}

}  // namespace trajkit
