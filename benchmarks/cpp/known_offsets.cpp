#include "known_offsets.hpp"

#include <algorithm>
#include <limits>

#include "core/dispatch.hpp"
#include "core/index_list.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/order.hpp"
#include "routes/measures/scoring.hpp"

namespace harness {
namespace {

using namespace trajkit;

Trajectories by_size(const Trajectories& set) {
  IndexList order = numbers_below(set.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return precedes(set[a], set[b]); });
  return to_cartesian(set, order, {});
}

}  // namespace

KnownOffsets::KnownOffsets(const Trajectories& set, const Measure& measure)
    : sorted_(by_size(set)),
      measure_(measure),
      kernels_(kernel_for<kernels::OffsetKernels>({}).in(set.dimensions())),
      values_(set.size() * (set.size() - 1) / 2) {
  Checkpoint checkpoint([] {});
  const double weight = objective_of(measure).weight;
  tables_.reserve(set.size());
  for (Index j = 0; j < set.size(); ++j) {
    const kernels::Route& route = tables_.emplace_back(sorted_[j], 1, 0, false, checkpoint).route();
    for (Index i = 0; i < j; ++i) {
      double least = std::numeric_limits<double>::infinity();
      offsets_.push_back(0);
      for (std::int32_t s = 0; s + sorted_.count(i) <= route.size; ++s) {
        const double cost = kernels_.cost_at(route, sorted_[i].data(), sorted_.count(i), weight, s);
        if (cost < least) offsets_.back() = s;
        least = std::min(least, cost);
      }
    }
  }
}

const Vector& KnownOffsets::evaluate() {
  const double weight = objective_of(measure_).weight;
  Index pair = 0;
  for (Index j = 0; j < sorted_.size(); ++j) {
    const kernels::Route& route = tables_[j].route();
    for (Index i = 0; i < j; ++i, ++pair) {
      const Index size = sorted_.count(i);
      const double cost = kernels_.cost_at(route, sorted_[i].data(), size, weight, offsets_[pair]);
      values_[pair] = distance_of(cost, scale_of(measure_, size, route.size));
    }
  }
  return values_;
}

}  // namespace harness
