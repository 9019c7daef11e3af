#pragma once

#include <optional>

#include "trajkit/arrays.hpp"

namespace trajkit::motion {

/// Spectral clustering: the normalised cut of a graph, relaxed to eigenvectors. It gives the group
/// of each node, from 0. `affinity_sums` is symmetric. A node's link with itself counts, so a node
/// can stand for a whole group.
Indices cluster_spectrally(const Eigen::MatrixXf& affinity_sums, std::optional<Index> count);

}  // namespace trajkit::motion
