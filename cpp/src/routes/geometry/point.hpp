#pragma once

#include <type_traits>

#include "trajkit/arrays.hpp"

namespace trajkit {

template <int D>
using Point = Eigen::Matrix<double, D, 1>;

template <int D>
Point<D> point(const double* coordinates) {
  return Eigen::Map<const Point<D>>(coordinates);
}

template <int D>
Point<D> point(const MatrixView& points, Index row) {
  return point<D>(points.data() + (row * D));
}

/// Calls `body` with 2 or 3 as a compile-time constant.
template <class Body>
auto with_dimensions(Index dimensions, Body&& body) {
  return dimensions == 2 ? body(std::integral_constant<int, 2>{})
                         : body(std::integral_constant<int, 3>{});
}

}  // namespace trajkit
