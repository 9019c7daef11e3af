#include <Eigen/Cholesky>

#include "core/dispatch.hpp"
#include "motion/network/grouping.hpp"
#include "motion/network/kernels/products.hpp"
#include "motion/network/layout.hpp"

namespace trajkit::motion {

constexpr Index width = feature_count / 2;
static_assert(width % kernels::column_block == 0);

// λ keeps the narrowest directions, which are noise, from growing as wide as the others. There is
// more noise with few tracks and with gaps. Chosen on synthetic scenes and the `tune` halves.
constexpr double base_shrinkage = 0.001, shrinkage_for_one_track = 0.2, shrinkage_for_gaps = 0.03;

FloatMatrix whiten(const FloatMatrix& features, const IndexList& sample, double unseen,
                   const Execution& execution) {
  const auto multiply = [&](const FloatMatrix& left, const FloatMatrix& right) {
    FloatMatrix out(left.rows(), width);
    kernel_for<kernels::ProductKernel>(execution).multiply({left.data(), left.cols(), right.data(),
                                                            width, out.data(), width, left.rows(),
                                                            left.cols(), width, nullptr, false});
    return out;
  };
  const Eigen::RowVectorXf mean = Eigen::RowVectorXf::Ones(size_of(sample)) *
                                  rows_of<FloatMatrix>(features, sample).leftCols(width) /
                                  static_cast<float>(sample.size());
  FloatMatrix centred(features.rows(), width);
  for (Index i = 0; i < centred.rows(); ++i) centred.row(i) = features.row(i).head(width) - mean;
  const auto rows = rows_of<FloatMatrix>(centred, sample);
  Eigen::MatrixXd covariance = multiply(rows.transpose(), rows).cast<double>();
  const double shrinkage = base_shrinkage +
                           (shrinkage_for_one_track / static_cast<double>(rows.rows())) +
                           (shrinkage_for_gaps * unseen);
  covariance.diagonal().array() += (shrinkage * covariance.trace()) + 1e-12;
  // Any square root gives the same distances.
  const Eigen::MatrixXd transform =
      covariance.llt().matrixU().solve(Eigen::MatrixXd::Identity(width, width));
  return multiply(centred, transform.cast<float>());
}

}  // namespace trajkit::motion
