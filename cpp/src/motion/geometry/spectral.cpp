#include "motion/geometry/spectral.hpp"

#include <Eigen/Eigenvalues>

namespace trajkit::motion {
namespace {

// Eigenvalues far below this are all alike. Chosen on synthetic scenes and the `tune` halves.
constexpr double eigenvalue_floor = 0.001;
constexpr Index max_clusters = 8;
constexpr int kmeans_rounds = 5;

/// The number of clusters before the largest ratio of successive eigenvalues of the Laplacian.
Index eigengap_count(const Eigen::ArrayXd& eigenvalues) {
  const Index steps = std::min(max_clusters, eigenvalues.size() - 1);
  const Eigen::ArrayXd raised = eigenvalues.max(0.0) + eigenvalue_floor;
  Index before = 0;
  if (steps > 0) (raised.segment(1, steps) / raised.head(steps)).maxCoeff(&before);
  return before + 1;
}

/// It starts from the nodes that are most nearly orthogonal, and they stay apart.
Indices spherical_kmeans(const Eigen::MatrixXd& weighted) {
  const Index count = weighted.cols();
  const Eigen::MatrixXd unit = weighted.rowwise().normalized();
  Eigen::MatrixXd left = weighted, centres(count, count);
  Indices seeds(count), labels(weighted.rows());
  for (Index i = 0; i < count; ++i) {
    left.rowwise().squaredNorm().maxCoeff(&seeds[i]);
    centres.row(i) = unit.row(seeds[i]);
    const Eigen::RowVectorXd along = left.row(seeds[i]).normalized();
    left -= (left * along.transpose()) * along;
  }
  for (int round = 0; round < kmeans_rounds; ++round) {
    const Eigen::MatrixXd cosines = unit.lazyProduct(centres.transpose());
    for (Index node = 0; node < labels.size(); ++node) cosines.row(node).maxCoeff(&labels[node]);
    for (Index i = 0; i < count; ++i) labels[seeds[i]] = i;
    centres.setZero();
    for (Index node = 0; node < labels.size(); ++node)
      centres.row(labels[node]) += weighted.row(node);
    centres.rowwise().normalize();
  }
  return labels;
}

}  // namespace

Indices cluster_spectrally(const Eigen::MatrixXf& affinity_sums, std::optional<Index> count) {
  const Eigen::MatrixXd graph = affinity_sums.cast<double>().array() + 1e-9;
  const Eigen::VectorXd roots = graph.rowwise().sum().cwiseSqrt(), scale = roots.cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(-(scale.asDiagonal() * graph * scale.asDiagonal())));
  const Index columns = count.value_or(eigengap_count(solver.eigenvalues().array() + 1));
  return spherical_kmeans(roots.asDiagonal() * solver.eigenvectors().leftCols(columns));
}

}  // namespace trajkit::motion
