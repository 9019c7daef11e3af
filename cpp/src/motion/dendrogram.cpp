#include "motion/dendrogram.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/dispatch.hpp"
#include "core/index_list.hpp"
#include "core/parallel_for.hpp"
#include "motion/kernels/linkage.hpp"
#include "motion/network/kernels/products.hpp"

namespace trajkit::motion {

using kernels::padded;

constexpr float infinite_cost = std::numeric_limits<float>::infinity();

FloatMatrix Dendrogram::allocate_costs(Index size) {
  FloatMatrix costs(size, padded(size) + kernels::row_padding);
  costs.rightCols(costs.cols() - size).setZero();
  return costs;
}

// The nearest-neighbour chain algorithm: it follows nearest neighbours until two groups are each
// other's, and merges them. A group lives in the lower of its parts' rows. Chains start from the
// last row, so that the rows in use shrink from the end.
Dendrogram::Dendrogram(FloatMatrix costs, FloatRow sizes, Linkage linkage,
                       const Execution& execution) {
  const auto& kernel = kernel_for<kernels::LinkageKernel>(execution);
  const auto merge = linkage == Linkage::ward ? kernel.ward : kernel.average;
  const Index size = costs.rows();
  costs.diagonal().setConstant(infinite_cost);
  FloatRow mask = FloatRow::Constant(padded(size), infinite_cost),
           heights = FloatRow::Constant(size, -infinite_cost);
  mask.head(size).setZero();
  sizes.conservativeResizeLike(FloatRow::Ones(mask.size()));
  IndexList alive = numbers_below(size), chain;
  run_serially("grouping", execution, [&](Checkpoint& checkpoint) {
    while (alive.size() > 1) {
      const Index width = padded(alive.back() + 1);
      checkpoint.spend(width);
      if (chain.empty()) chain.push_back(alive.back());
      const Index last = chain.back();
      const Index nearest = kernel.argmin(costs.row(last).data(), mask.data(), width);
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
      mask[absorbed] = infinite_cost;
      alive.erase(std::lower_bound(alive.begin(), alive.end(), absorbed));
      for (const Index other : alive) costs(other, kept) = merged[other];
    }
  });
  std::sort(merges_.begin(), merges_.end(), [](const Merge& a, const Merge& b) {
    return std::tie(a.cost, a.order) < std::tie(b.cost, b.order);
  });
}

Indices Dendrogram::cut(Index groups) const {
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
