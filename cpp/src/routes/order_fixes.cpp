#include "trajkit/order_fixes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "parallel_for.hpp"

namespace trajkit {
namespace {

FixOrder by_owner(const OwnersView& owners, Index size, Checkpoint& checkpoint) {
  FixOrder order{{}, Indices::Zero(size + 1)};
  for (const std::int32_t owner : owners) {
    if (owner < -1 || owner >= size) throw std::invalid_argument("an owner is out of range");
    if (owner >= 0) ++order.offsets[owner + 1];
  }
  std::partial_sum(order.offsets.begin(), order.offsets.end(), order.offsets.begin());
  order.rows.resize(order.offsets[size]);
  Indices next = order.offsets;
  for (Index row = 0; row < owners.size(); ++row) {
    if (owners[row] >= 0) order.rows[next[owners[row]]++] = row;
    checkpoint.spend(4);
  }
  return order;
}

/// Sorts the rows from `begin` to `end`, and returns how many of them have a place.
Index by_time(Index* begin, Index* end, const VectorView& times) {
  double latest = -std::numeric_limits<double>::infinity();
  const bool ordered = std::all_of(begin, end, [&](Index row) {
    latest = std::max(latest, times[row]);
    return !(times[row] < latest);
  });
  if (ordered) return end - begin;
  std::vector<std::pair<double, Index>> timed;
  timed.reserve(end - begin);
  std::for_each(begin, end, [&](Index row) {
    if (!std::isnan(times[row])) timed.emplace_back(times[row], row);
  });
  std::sort(timed.begin(), timed.end());
  std::transform(timed.begin(), timed.end(), begin, [](const auto& fix) { return fix.second; });
  return static_cast<Index>(timed.size());
}

void close_up(FixOrder& order, const Indices& counts) {
  Index* rows = order.rows.data();
  Index end = 0;
  for (Index i = 0; i < counts.size(); ++i) {
    if (order.offsets[i] != end) std::copy_n(rows + order.offsets[i], counts[i], rows + end);
    order.offsets[i] = end;
    end += counts[i];
  }
  order.offsets[counts.size()] = end;
  order.rows.conservativeResize(end);
}

}  // namespace

FixOrder order_fixes(const OwnersView& owners, Index size, const VectorView& times,
                     const Execution& execution) {
  if (size < 0 || (times.size() != 0 && times.size() != owners.size())) {
    throw std::invalid_argument("there must be a time for each owner, or none");
  }
  FixOrder order;
  run_serially("sorting", execution,
               [&](Checkpoint& checkpoint) { order = by_owner(owners, size, checkpoint); });
  if (times.size() == 0 || size == 0) return order;

  constexpr Index work_a_row = 20;
  const double work = static_cast<double>(work_a_row * owners.size()) / static_cast<double>(size);
  Indices counts(size);
  parallel_ranges(
      "sorting", size, work, execution, [&](Index begin, Index end, Checkpoint& checkpoint) {
        Index* rows = order.rows.data();
        for (Index i = begin; i < end; ++i) {
          counts[i] = by_time(rows + order.offsets[i], rows + order.offsets[i + 1], times);
          checkpoint.spend(work_a_row * counts[i]);
        }
      });
  close_up(order, counts);
  return order;
}

}  // namespace trajkit
