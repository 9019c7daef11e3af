#pragma once

#include "motion/scene.hpp"

namespace trajkit::motion {

using Basis = Eigen::Matrix<double, Eigen::Dynamic, rank, Eigen::RowMajor>;

/// The weights of the columns of `basis` (2F by rank) that come nearest to the seen frames of a
/// track, which is NaN elsewhere. `ridge` is a share of each column's squared length.
Eigen::Vector4d fit_weights(const Basis& basis, const double* track, double ridge);

}  // namespace trajkit::motion
