#include "motion/network/whitening.hpp"

#include <Eigen/Cholesky>

#include "core/dispatch.hpp"
#include "motion/network/kernels/products.hpp"
#include "motion/network/layout.hpp"

namespace trajkit::motion {
namespace {

constexpr Index loud = feature_count / 2;
static_assert(loud % kernels::column_block == 0);

// λ keeps the narrowest directions, which are noise, from growing as wide as the others. There is
// more noise with few tracks and with gaps. Chosen on synthetic scenes and the `tune` halves.
constexpr double least_shrinkage = 0.001, shrinkage_for_one_track = 0.2, shrinkage_for_gaps = 0.03;

}  // namespace

Whitening::Whitening(const FloatMatrix& features, double unseen, const Execution& execution)
    : execution_(execution),
      mean_(Eigen::RowVectorXf::Ones(features.rows()) * features.leftCols(loud) /
            static_cast<float>(features.rows())) {
  const FloatMatrix rows = centred(features);
  Eigen::MatrixXd covariance = multiply(rows.transpose(), rows).cast<double>();
  const double shrinkage = least_shrinkage +
                           (shrinkage_for_one_track / static_cast<double>(rows.rows())) +
                           (shrinkage_for_gaps * unseen);
  covariance.diagonal().array() += (shrinkage * covariance.trace()) + 1e-12;
  // Any square root gives the same distances.
  transform_ =
      covariance.llt().matrixU().solve(Eigen::MatrixXd::Identity(loud, loud)).cast<float>();
}

FloatMatrix Whitening::operator()(const FloatMatrix& features) const {
  return multiply(centred(features), transform_);
}

FloatMatrix Whitening::centred(const FloatMatrix& features) const {
  FloatMatrix rows(features.rows(), loud);
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = features.row(i).head(loud) - mean_;
  return rows;
}

FloatMatrix Whitening::multiply(const FloatMatrix& left, const FloatMatrix& right) const {
  FloatMatrix out(left.rows(), loud);
  kernel_for<kernels::ProductKernel>(execution_)
      .multiply({left.data(), left.cols(), right.data(), loud, out.data(), loud, left.rows(),
                 left.cols(), loud, nullptr, false});
  return out;
}

}  // namespace trajkit::motion
