// Trajectories of about one size share a bundle, so that few lanes idle. A task is one bundle
// against a range of the others.

#include <algorithm>
#include <utility>
#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/order.hpp"
#include "routes/measures/bundled.hpp"
#include "routes/measures/classical.hpp"
#include "routes/measures/matrices.hpp"
namespace trajkit {
namespace {

// Enough tasks for each thread that they finish together.
constexpr Index tasks_a_thread = 32;

std::vector<Index> by_size(const Channels& set, const Execution& execution) {
  IndexList order = numbers_below(set.size());
  run_serially("sorting", execution, [&](Checkpoint& checkpoint) {
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      checkpoint.spend(10);
      return std::pair(set.count(a), a) < std::pair(set.count(b), b);
    });
  });
  return order;
}

/// Calls `write(member, other, value)` for each pair. If the two sets are one object, each pair of
/// different trajectories comes once.
template <class Write>
void each_pair(const Channels& members, const Channels& others, const Measure& measure,
               const kernels::ClassicalMeasure& kernel, const Execution& execution, Write write) {
  if (members.size() == 0 || others.size() == 0) return;
  const bool triangle = &members == &others;
  const std::vector<Index> order = by_size(members, execution);
  const Index lanes = kernel.lanes;
  const Index bundles = (members.size() + lanes - 1) / lanes;
  const Index partners =
      has_trait(measure.metric, kernels::needs_equal_counts) ? others.size() : others.count();
  const double work = static_cast<double>(members.count()) * static_cast<double>(partners) / 2;
  const Index threads = thread_count(execution, work);
  const Index pieces =
      threads == 1 ? 1 : std::clamp<Index>(tasks_a_thread * threads / bundles, 1, others.size());

  parallel_for({"distances", bundles * pieces, work}, execution, [&](Index task, auto& checkpoint) {
    const Index first = task / pieces * lanes;
    const Index count = std::min(lanes, members.size() - first);
    // In a triangle the others are taken by rank, and each meets the members that rank below it.
    const Index skipped = triangle ? first + 1 : 0;
    const auto edge = [&](Index piece) {
      return skipped + ((others.size() - skipped) * piece / pieces);
    };
    const Index begin = edge(task % pieces);
    const Index end = edge((task % pieces) + 1);
    if (begin == end) return;
    Bundled bundle(members, measure, kernel, checkpoint, &order[first], count);
    for (Index rank = begin; rank < end; ++rank) {
      const Index other = triangle ? order[rank] : rank;
      const Bundled::Values values = bundle.distances_to(others[other]);
      for (Index lane = 0; lane < (triangle ? std::min(count, rank - first) : count); ++lane) {
        write(order[first + lane], other, values[lane]);
      }
    }
  });
}

}  // namespace

void fill_condensed(const Trajectories& set, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values) {
  const Channels channels(set, measure, execution);
  each_pair(channels, channels, measure, kernel, execution, [&](Index a, Index b, double value) {
    values[condensed_place(a, b, set.size())] = value;
  });
}

void fill_rectangle(const Trajectories& rows, const Trajectories& columns, const Measure& measure,
                    const kernels::ClassicalMeasure& kernel, const Execution& execution,
                    double* values) {
  const Channels a(rows, measure, execution);
  const Channels b(columns, measure, execution);
  // The larger set fills more lanes. Of two as large, the one with fewer points takes less memory.
  const bool bundle_rows =
      a.size() != b.size() ? a.size() > b.size() : rows.count() < columns.count();
  const Index member_stride = bundle_rows ? b.size() : 1;
  const Index other_stride = bundle_rows ? 1 : b.size();
  each_pair(bundle_rows ? a : b, bundle_rows ? b : a, measure, kernel, execution,
            [&](Index member, Index other, double value) {
              values[(member * member_stride) + (other * other_stride)] = value;
            });
}

}  // namespace trajkit
