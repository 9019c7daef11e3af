#include "motion/geometry/spectral.hpp"

#include <Eigen/Eigenvalues>

namespace trajkit::motion {
namespace {

// Eigenvalues far below this are all alike. Chosen on synthetic scenes and the `tune` halves.
constexpr double least_value = 0.001;
constexpr Index most_groups = 8;
constexpr int rounds = 5;

}  // namespace

Spectrum::Spectrum(const Eigen::MatrixXf& links) {
  const Eigen::MatrixXd graph = links.cast<double>().array() + 1e-9;
  const Eigen::VectorXd roots = graph.rowwise().sum().cwiseSqrt(), scale = roots.cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(-(scale.asDiagonal() * graph * scale.asDiagonal())));
  values_ = (solver.eigenvalues().array() + 1).max(0.0);
  places_ = roots.asDiagonal() * solver.eigenvectors();
}

Index Spectrum::likely_count() const {
  const Index steps = std::min(most_groups, values_.size() - 1);
  Index before = 0;
  if (steps > 0) {
    const Eigen::ArrayXd raised = values_.array() + least_value;
    (raised.segment(1, steps) / raised.head(steps)).maxCoeff(&before);
  }
  return before + 1;
}

// Spherical k-means. It starts from the nodes that are most nearly orthogonal, and they stay apart.
Indices Spectrum::group(Index count) const {
  const Eigen::MatrixXd heavy = places_.leftCols(count), unit = heavy.rowwise().normalized();
  Eigen::MatrixXd left = heavy, centres(count, count);
  Indices seeds(count), labels(places_.rows());
  for (Index i = 0; i < count; ++i) {
    left.rowwise().squaredNorm().maxCoeff(&seeds[i]);
    centres.row(i) = unit.row(seeds[i]);
    const Eigen::RowVectorXd along = left.row(seeds[i]).normalized();
    left -= (left * along.transpose()) * along;
  }
  for (int round = 0; round < rounds; ++round) {
    const Eigen::MatrixXd cosines = unit.lazyProduct(centres.transpose());
    for (Index node = 0; node < labels.size(); ++node) cosines.row(node).maxCoeff(&labels[node]);
    for (Index i = 0; i < count; ++i) labels[seeds[i]] = i;
    centres.setZero();
    for (Index node = 0; node < labels.size(); ++node) centres.row(labels[node]) += heavy.row(node);
    centres.rowwise().normalize();
  }
  return labels;
}

}  // namespace trajkit::motion
