#include "motion/hierarchy.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "core/dispatch.hpp"
#include "core/parallel_for.hpp"
#include "motion/kernels/merges.hpp"
#include "motion/network/engine.hpp"

namespace trajkit::motion {
namespace {

constexpr float far = std::numeric_limits<float>::infinity();

}  // namespace

FloatRow bars_for(Index size) {
  FloatRow bars = FloatRow::Constant(padded(size), far);
  bars.head(size).setZero();
  return bars;
}

FloatMatrix Hierarchy::blank_costs(Index size) {
  FloatMatrix costs(size, padded(size) + kernels::spacing);
  costs.rightCols(costs.cols() - size).setZero();
  return costs;
}

// Follows a chain of nearest neighbours until two groups are each other's nearest, and merges them.
// A group lives in the lower of its parts' rows. Chains start from the last row, so that the rows
// in use shrink from the end.
Hierarchy::Hierarchy(FloatMatrix costs, FloatRow sizes, Linkage linkage,
                     const Execution& execution) {
  const auto& kernel = kernel_for<kernels::MergeKernel>(execution);
  const auto merge = linkage == Linkage::ward ? kernel.merge : kernel.average;
  const Index size = costs.rows();
  costs.diagonal().setConstant(far);
  FloatRow bars = bars_for(size), heights = FloatRow::Constant(size, -far);
  sizes.conservativeResizeLike(FloatRow::Ones(bars.size()));
  std::vector<Index> alive(size), chain;
  std::iota(alive.begin(), alive.end(), 0);
  run_serially("grouping", execution, [&](Checkpoint& checkpoint) {
    while (alive.size() > 1) {
      const Index width = padded(alive.back() + 1);
      checkpoint.spend(width);
      if (chain.empty()) chain.push_back(alive.back());
      const Index last = chain.back();
      const Index nearest = kernel.least(costs.row(last).data(), bars.data(), width);
      if (chain.size() < 2 || costs(last, nearest) < costs(last, chain[chain.size() - 2])) {
        // Rounding can bring a merged group nearer than its parts were, and so lead back.
        chain.erase(std::find(chain.begin(), chain.end(), nearest), chain.end());
        chain.push_back(nearest);
        continue;
      }
      const auto [kept, absorbed] = std::minmax({last, chain[chain.size() - 2]});
      chain.resize(chain.size() - 2);
      const float cost = costs(kept, absorbed);
      // No merge may sort before those that made its parts.
      heights[kept] = std::max({cost, heights[kept], heights[absorbed]});
      merges_.push_back({kept, absorbed, heights[kept], merges_.size()});

      float* merged = costs.row(kept).data();
      merge({merged, costs.row(absorbed).data(), sizes.data(), width, sizes[kept], sizes[absorbed],
             cost});
      sizes[kept] += sizes[absorbed];
      bars[absorbed] = far;
      alive.erase(std::lower_bound(alive.begin(), alive.end(), absorbed));
      for (const Index other : alive) costs(other, kept) = merged[other];
    }
  });
  std::sort(merges_.begin(), merges_.end(), [](const Merge& a, const Merge& b) {
    return std::tie(a.cost, a.turn) < std::tie(b.cost, b.turn);
  });
}

Indices Hierarchy::cut(Index groups) const {
  const auto size = static_cast<Index>(merges_.size()) + 1;
  Indices labels = Indices::Zero(size);
  // From the whole set downwards: the dearest merges are undone, and the others pass labels on.
  for (Index undone = 1; undone < size; ++undone) {
    const Merge& merge = merges_[size - 1 - undone];
    labels[merge.absorbed] = undone < groups ? undone : labels[merge.kept];
  }
  return labels;
}

}  // namespace trajkit::motion
