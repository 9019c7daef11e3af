#pragma once

#include "trajkit/arrays.hpp"

namespace trajkit::motion {

/// Spectral clustering: the normalised cut of a graph, relaxed to eigenvectors.
class SpectralClustering {
 public:
  /// `affinity_sums` is symmetric. A node's link with itself counts, so a node can stand for a
  /// whole group.
  explicit SpectralClustering(const Eigen::MatrixXf& affinity_sums);

  /// Of the normalised Laplacian, rising from 0.
  [[nodiscard]] const Eigen::VectorXd& eigenvalues() const { return eigenvalues_; }

  /// A row for each node. Summed over some nodes, its first k columns point the same way as for
  /// other nodes that fall on the same side of the best cut into k.
  [[nodiscard]] const Eigen::MatrixXd& embedding() const { return embedding_; }

  /// The number of clusters before the largest ratio of successive eigenvalues.
  [[nodiscard]] Index eigengap_count() const;

  /// The group of each node, from 0.
  [[nodiscard]] Indices cluster(Index count) const;

 private:
  Eigen::VectorXd eigenvalues_;
  Eigen::MatrixXd embedding_;
};

}  // namespace trajkit::motion
