#include "trajkit/distance.hpp"

#include <string>

#include "dispatch.hpp"
#include "memory.hpp"
#include "parallel_for.hpp"
#include "routes/cartesian.hpp"
#include "routes/classical_matrix.hpp"
#include "routes/pair_matrix.hpp"
#include "routes/prepare.hpp"

namespace trajkit {
namespace {

/// Results are written all over the matrix, and the system clears a page at its first touch. Left
/// to the kernels, that would hold up a stop for seconds on a large matrix.
void touch_pages(double* values, Index count, const Execution& execution) {
  constexpr Index page = 4096 / sizeof(double);
  parallel_ranges("making room", count / page, 1000, execution, [&](Index begin, Index end, auto&) {
    for (Index i = begin; i < end; ++i) values[i * page] = 0;
  });
}

void fill(const Prepared& sets, const Measure& measure, const Execution& execution,
          double* values) {
  touch_pages(values, sets.a.size() * sets.b.size(), execution);
  if (is_classical(measure.metric)) {
    fill_rectangle(sets.a, sets.b, measure, pick_classical_kernels(execution), execution, values);
    return;
  }
  const Trajectories rows = to_cartesian(sets.a, execution);
  const Trajectories columns = to_cartesian(sets.b, execution);
  fill_rectangle(rows, columns, measure, pick_kernels(execution, rows.dimensions()), execution,
                 values);
}

}  // namespace

double distance(const Trajectories& a, const Trajectories& b, const Measure& measure,
                const Execution& execution) {
  double value = 0;
  fill(prepare_pair(a, b, measure, execution), measure, execution, &value);
  return value;
}

Vector pdist(const Trajectories& trajectories, const Measure& measure, const Execution& execution) {
  const auto size = static_cast<double>(trajectories.size());
  auto values = allocate<Vector>(
      size * (size - 1) / 2, 1,
      "the distance matrix of " + std::to_string(trajectories.size()) + " trajectories",
      "search an index, or write the matrix to a file in blocks (out= in Python)");
  Trajectories set = prepare(trajectories, measure, execution);
  touch_pages(values.data(), values.size(), execution);
  if (is_classical(measure.metric)) {
    fill_condensed(set, measure, pick_classical_kernels(execution), execution, values.data());
    return values;
  }
  set = to_cartesian(set, execution);
  fill_condensed(set, measure, pick_kernels(execution, set.dimensions()), execution, values.data());
  return values;
}

Matrix cdist(const Trajectories& queries, const Trajectories& references, const Measure& measure,
             const Execution& execution) {
  auto values =
      allocate<Matrix>(static_cast<double>(queries.size()), references.size(),
                       "a distance matrix of " + std::to_string(queries.size()) + " by " +
                           std::to_string(references.size()),
                       "search an index, or write the matrix to a file in blocks (out= in Python)");
  fill(prepare(queries, references, measure, execution), measure, execution, values.data());
  return values;
}

}  // namespace trajkit
