#pragma once

#include "trajkit/arrays.hpp"

namespace trajkit::motion {

/// The normalised cut of a graph, relaxed to eigenvectors.
class Spectrum {
 public:
  /// `links` is symmetric. A node's link with itself counts, so a node can stand for a whole group.
  explicit Spectrum(const Eigen::MatrixXf& links);

  /// Of the normalised Laplacian, rising from 0.
  [[nodiscard]] const Eigen::VectorXd& values() const { return values_; }

  /// A row for each node. Summed over some nodes, its first k columns point the same way as for
  /// other nodes that fall on the same side of the best cut into k.
  [[nodiscard]] const Eigen::MatrixXd& places() const { return places_; }

  /// The count of groups before the steepest rise in the values.
  [[nodiscard]] Index likely_count() const;

  /// The group of each node, from 0.
  [[nodiscard]] Indices group(Index count) const;

 private:
  Eigen::VectorXd values_;
  Eigen::MatrixXd places_;
};

}  // namespace trajkit::motion
