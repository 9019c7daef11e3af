#include "motion/network/whitening.hpp"

#include <Eigen/Cholesky>

#include "core/dispatch.hpp"
#include "motion/network/kernels/products.hpp"
#include "motion/network/layout.hpp"

namespace trajkit::motion {
namespace {

constexpr Index grouping_feature_count = feature_count / 2;
static_assert(grouping_feature_count % kernels::column_block == 0);

// λ keeps the narrowest directions, which are noise, from growing as wide as the others. There is
// more noise with few tracks and with gaps. Chosen on synthetic scenes and the `tune` halves.
constexpr double base_shrinkage = 0.001, shrinkage_for_one_track = 0.2, shrinkage_for_gaps = 0.03;

}  // namespace

Whitening::Whitening(const FloatMatrix& features, double unseen, const Execution& execution)
    : execution_(execution),
      mean_(Eigen::RowVectorXf::Ones(features.rows()) * features.leftCols(grouping_feature_count) /
            static_cast<float>(features.rows())) {
  const FloatMatrix rows = centred(features);
  Eigen::MatrixXd covariance = multiply(rows.transpose(), rows).cast<double>();
  const double shrinkage = base_shrinkage +
                           (shrinkage_for_one_track / static_cast<double>(rows.rows())) +
                           (shrinkage_for_gaps * unseen);
  covariance.diagonal().array() += (shrinkage * covariance.trace()) + 1e-12;
  // Any square root gives the same distances.
  transform_ = covariance.llt()
                   .matrixU()
                   .solve(Eigen::MatrixXd::Identity(grouping_feature_count, grouping_feature_count))
                   .cast<float>();
}

FloatMatrix Whitening::operator()(const FloatMatrix& features) const {
  return multiply(centred(features), transform_);
}

FloatMatrix Whitening::centred(const FloatMatrix& features) const {
  FloatMatrix rows(features.rows(), grouping_feature_count);
  for (Index i = 0; i < rows.rows(); ++i)
    rows.row(i) = features.row(i).head(grouping_feature_count) - mean_;
  return rows;
}

FloatMatrix Whitening::multiply(const FloatMatrix& left, const FloatMatrix& right) const {
  FloatMatrix out(left.rows(), grouping_feature_count);
  kernel_for<kernels::ProductKernel>(execution_)
      .multiply({left.data(), left.cols(), right.data(), grouping_feature_count, out.data(),
                 grouping_feature_count, left.rows(), left.cols(), grouping_feature_count, nullptr,
                 false});
  return out;
}

}  // namespace trajkit::motion
