#pragma once

#include "trajkit/arrays.hpp"

namespace trajkit::motion {

/// The point tracks of one scene, a row for each: x and y in frame 0, x and y in frame 1, and so
/// on. They are pixels of an image of any size. A point with a NaN in it is unseen. So is a
/// placeholder such as (0, 0) or (-9999, -9999), which is known by the jumps that tracks make to
/// it.
///
/// It views a `Matrix` or a `MatrixView` and copies nothing. Functions that take it throw
/// `std::invalid_argument` for an infinity, no tracks, an odd count of columns, or fewer than two
/// frames, and `TooLarge` past the sizes in limits.hpp.
using Tracks = Eigen::Ref<const Matrix>;

using FloatMatrix =
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;

/// Under an affine camera, the tracks of one rigid motion lie in a subspace of this rank at most.
inline constexpr Index rank = 4;

}  // namespace trajkit::motion
