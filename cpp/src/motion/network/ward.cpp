#include <algorithm>

#include "core/dispatch.hpp"
#include "core/parallel_for.hpp"
#include "motion/kernels/linkage.hpp"
#include "motion/network/engine.hpp"
#include "motion/network/grouping.hpp"

namespace trajkit::motion {
namespace {

/// Squared distances to a fixed set of rows, as matrix products.
class Distances {
 public:
  Distances(const FloatMatrix& among, const Execution& execution)
      : kernel_(kernel_for<kernels::ProductKernel>(execution)),
        columns_(FloatMatrix::Zero(among.cols(), padded(among.rows()) + kernels::row_padding)),
        squares_(FloatRow::Zero(columns_.cols())) {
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
  FloatRow squares_;
};

/// Twice the growth in the sum of squares that merging each two rows would bring. One half is a
/// copy of the other.
FloatMatrix first_costs(const FloatMatrix& points, const Execution& execution) {
  const Index size = points.rows();
  const Distances distances(points, execution);
  FloatMatrix costs = Dendrogram::allocate_costs(size);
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
  return costs;
}

}  // namespace

Dendrogram ward(const FloatMatrix& points, const Execution& execution) {
  return {first_costs(points, execution), FloatRow::Ones(points.rows()), Linkage::ward, execution};
}

Indices nearest_rows(const FloatMatrix& points, const FloatMatrix& among,
                     const Execution& execution) {
  const Distances distances(among, execution);
  const auto& kernel = kernel_for<kernels::LinkageKernel>(execution);
  const FloatRow mask = padding_mask(among.rows());
  Indices nearest(points.rows());
  const auto search = [&](Index begin, Index end, Checkpoint&) {
    FloatMatrix found(end - begin, mask.size());
    distances.from(points.middleRows(begin, end - begin), mask.size(), found);
    for (Index i = begin; i < end; ++i)
      nearest[i] = kernel.argmin(found.row(i - begin).data(), mask.data(), mask.size());
  };
  parallel_ranges("assigning", points.rows(), 3 * static_cast<double>(among.rows()), execution,
                  search);
  return nearest;
}

}  // namespace trajkit::motion
