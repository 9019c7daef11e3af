#include "motion/ward.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "dispatch.hpp"
#include "motion/engine.hpp"
#include "parallel_for.hpp"

namespace trajkit::motion {
namespace {

constexpr float far = std::numeric_limits<float>::infinity();

using Floats = Eigen::Array<float, 1, Eigen::Dynamic>;

/// Squared distances to a fixed set of rows, as matrix products.
class Distances {
 public:
  Distances(const FloatMatrix& among, const Execution& execution)
      : kernel_(pick_product_kernel(execution)),
        columns_(FloatMatrix::Zero(among.cols(), padded(among.rows()) + kernels::spacing)),
        squares_(Floats::Zero(columns_.cols())) {
    columns_.leftCols(among.rows()) = -2 * among.transpose();
    squares_.head(among.rows()) = among.rowwise().squaredNorm().transpose();
  }

  /// To the members of the set below `columns`, which is a padded count.
  void from(const Eigen::Ref<const FloatMatrix>& points, Index columns,
            Eigen::Ref<FloatMatrix> out) const {
    kernel_.multiply({points.data(), points.outerStride(), columns_.data(), columns_.cols(),
                      out.data(), out.outerStride(), points.rows(), points.cols(), columns,
                      squares_.data(), false});
    for (Index i = 0; i < points.rows(); ++i)
      out.row(i).head(columns).array() += points.row(i).squaredNorm();
  }

 private:
  const kernels::ProductKernel& kernel_;
  FloatMatrix columns_;
  Floats squares_;
};

/// 0 for each of `size` places, and infinite in the padding after them.
Floats bars_for(Index size) {
  Floats bars = Floats::Constant(padded(size), far);
  bars.head(size).setZero();
  return bars;
}

/// Twice the growth in the sum of squares that merging each two rows would bring. The chain of
/// neighbours ends only if this is symmetric to the bit, so one half is a copy of the other.
FloatMatrix first_costs(const FloatMatrix& points, const Execution& execution) {
  const Index size = points.rows();
  const Distances distances(points, execution);
  FloatMatrix costs(size, padded(size) + kernels::spacing);
  costs.rightCols(costs.cols() - size).setZero();
  run_serially("grouping", execution, [&](Checkpoint& checkpoint) {
    for (Index first = 0; first < size; first += kernels::column_block) {
      const Index end = std::min(first + kernels::column_block, size);
      distances.from(points.middleRows(first, end - first), padded(end),
                     costs.middleRows(first, end - first));
      for (Index i = 0; i < end; ++i) {
        for (Index j = std::max(first, i + 1); j < end; ++j) costs(i, j) = costs(j, i);
      }
      checkpoint.spend(3 * (end - first) * end);
    }
  });
  costs.diagonal().setConstant(far);
  return costs;
}

}  // namespace

// Follows a chain of nearest neighbours until two groups are each other's nearest, and merges them.
// A group lives in the lower of its parts' rows. Chains start from the last row, so that the rows
// in use shrink from the end.
Ward::Ward(const FloatMatrix& points, const Execution& execution) {
  const kernels::MergeKernel& kernel = pick_merge_kernel(execution);
  const Index size = points.rows();
  FloatMatrix costs = first_costs(points, execution);
  Floats bars = bars_for(size), sizes = Floats::Ones(bars.size());
  Floats heights = Floats::Constant(size, -far);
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
      kernel.merge({merged, costs.row(absorbed).data(), sizes.data(), width, sizes[kept],
                    sizes[absorbed], cost});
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

Indices Ward::cut(Index groups) const {
  const auto size = static_cast<Index>(merges_.size()) + 1;
  Indices labels = Indices::Zero(size);
  // From the whole set downwards: the dearest merges are undone, and the others pass labels on.
  for (Index undone = 1; undone < size; ++undone) {
    const Merge& merge = merges_[size - 1 - undone];
    labels[merge.absorbed] = undone < groups ? undone : labels[merge.kept];
  }
  return labels;
}

Indices nearest_rows(const FloatMatrix& points, const FloatMatrix& among,
                     const Execution& execution) {
  const Distances distances(among, execution);
  const kernels::MergeKernel& kernel = pick_merge_kernel(execution);
  const Floats bars = bars_for(among.rows());
  Indices nearest(points.rows());
  const auto search = [&](Index begin, Index end, Checkpoint&) {
    FloatMatrix found(end - begin, bars.size());
    distances.from(points.middleRows(begin, end - begin), bars.size(), found);
    for (Index i = begin; i < end; ++i)
      nearest[i] = kernel.least(found.row(i - begin).data(), bars.data(), bars.size());
  };
  parallel_ranges("assigning", points.rows(), 3 * static_cast<double>(among.rows()), execution,
                  search);
  return nearest;
}

}  // namespace trajkit::motion
