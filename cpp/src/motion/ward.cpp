#include "motion/ward.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "dispatch.hpp"
#include "motion/engine.hpp"
#include "parallel_for.hpp"

namespace trajkit::motion {
namespace {

constexpr float far = std::numeric_limits<float>::infinity();
constexpr Index rows_at_a_time = 96;

using Floats = Eigen::Array<float, 1, Eigen::Dynamic>;

/// Squared distances to a fixed set of rows, as matrix products about the mean of that set.
class Distances {
 public:
  Distances(const FloatMatrix& among, const Execution& execution)
      : kernel_(pick_product_kernel(execution)),
        mean_(among.colwise().mean()),
        columns_(FloatMatrix::Zero(among.cols(), padded(among.rows()))),
        squares_(Floats::Constant(columns_.cols(), far)) {
    const FloatMatrix centred = among.rowwise() - mean_;
    columns_.leftCols(among.rows()) = -2 * centred.transpose();
    squares_.head(among.rows()) = centred.rowwise().squaredNorm().transpose();
  }

  /// Of a row of results. Those past the set's size are infinite.
  [[nodiscard]] Index width() const { return columns_.cols(); }

  void from(const Eigen::Ref<const FloatMatrix>& points, Eigen::Ref<FloatMatrix> out) const {
    const FloatMatrix centred = points.rowwise() - mean_;
    kernel_.multiply({centred.data(), centred.cols(), columns_.data(), width(), out.data(),
                      out.outerStride(), centred.rows(), centred.cols(), width(), squares_.data(),
                      false});
    out.colwise() += centred.rowwise().squaredNorm().eval();
  }

 private:
  const kernels::ProductKernel& kernel_;
  Eigen::RowVectorXf mean_;
  FloatMatrix columns_;
  Floats squares_;
};

/// Two passes, since only the search for the value is vectorised.
Index least(const Eigen::Ref<const Floats>& values) {
  const float* first = values.data();
  return std::find(first, first + values.size(), values.minCoeff()) - first;
}

/// Twice the growth in the sum of squares that merging each two rows would bring.
FloatMatrix first_costs(const FloatMatrix& points, const Execution& execution) {
  const Index size = points.rows();
  const Distances distances(points, execution);
  FloatMatrix costs(size, distances.width());
  run_serially("grouping", execution, [&](Checkpoint& checkpoint) {
    for (Index first = 0; first < size; first += rows_at_a_time) {
      const Index count = std::min(rows_at_a_time, size - first);
      distances.from(points.middleRows(first, count), costs.middleRows(first, count));
      checkpoint.spend(3 * count * size);
    }
  });
  // The chain ends only if costs are symmetric to the bit.
  for (Index i = 0; i < size; ++i) {
    costs.row(i).head(i) = costs.col(i).head(i).transpose();
    costs(i, i) = far;
  }
  return costs;
}

}  // namespace

// Follows a chain of nearest neighbours until two groups are each other's nearest, and merges them.
Ward::Ward(const FloatMatrix& points, const Execution& execution) {
  const Index size = points.rows();
  FloatMatrix costs = first_costs(points, execution);
  Floats sizes = Floats::Ones(costs.cols());
  Floats heights = Floats::Constant(size, -far);
  std::vector<Index> alive(size), chain;
  std::iota(alive.begin(), alive.end(), 0);
  run_serially("grouping", execution, [&](Checkpoint& checkpoint) {
    while (alive.size() > 1) {
      checkpoint.spend(3 * size);
      if (chain.empty()) chain.push_back(alive.front());
      const Index last = chain.back();
      const Index nearest = least(costs.row(last).array());
      if (chain.size() < 2 || costs(last, nearest) < costs(last, chain[chain.size() - 2])) {
        // Rounding can bring a merged group nearer than its parts were, and so lead back.
        const auto earlier = std::find(chain.begin(), chain.end(), nearest);
        chain.erase(earlier, chain.end());
        chain.push_back(nearest);
        continue;
      }
      const auto [kept, absorbed] = std::minmax({last, chain[chain.size() - 2]});
      chain.resize(chain.size() - 2);
      const float cost = costs(kept, absorbed);
      // No merge may sort before those that made its parts.
      heights[kept] = std::max({cost, heights[kept], heights[absorbed]});
      merges_.push_back({kept, absorbed, heights[kept]});

      // Lance and Williams' update. Infinite entries stay so.
      costs.row(kept) = ((sizes + sizes[kept]) * costs.row(kept).array() +
                         (sizes + sizes[absorbed]) * costs.row(absorbed).array() - sizes * cost) /
                        (sizes + (sizes[kept] + sizes[absorbed]));
      sizes[kept] += sizes[absorbed];
      alive.erase(std::lower_bound(alive.begin(), alive.end(), absorbed));
      for (const Index other : alive) {
        costs(other, kept) = costs(kept, other);
        costs(other, absorbed) = far;
      }
    }
  });
  std::stable_sort(merges_.begin(), merges_.end(),
                   [](const Merge& a, const Merge& b) { return a.cost < b.cost; });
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
  Indices nearest(points.rows());
  const auto search = [&](Index begin, Index end, Checkpoint&) {
    FloatMatrix found(end - begin, distances.width());
    distances.from(points.middleRows(begin, end - begin), found);
    for (Index i = begin; i < end; ++i) nearest[i] = least(found.row(i - begin).array());
  };
  parallel_ranges("assigning", points.rows(), 3 * static_cast<double>(among.rows()), execution,
                  search);
  return nearest;
}

}  // namespace trajkit::motion
