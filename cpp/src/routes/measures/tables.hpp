#pragma once

#include <vector>

#include "core/parallel_for.hpp"
#include "routes/measures/kernels/offsets.hpp"
#include "trajkit/arrays.hpp"

namespace trajkit {

/// What the kernels need to know of the longer trajectory of a pair. Linear in its size.
class RouteTables {
 public:
  /// The parts will have from `shortest_part` to `longest_part` points. With 0 for the latter, it
  /// makes no coarse copies.
  RouteTables(const MatrixView& points, Index shortest_part, Index longest_part, bool filtered,
              Checkpoint& checkpoint);

  /// It cannot be copied, since `route()` points into its tables.
  RouteTables(RouteTables&&) = default;

  [[nodiscard]] const kernels::Route& route() const { return route_; }

 private:
  Matrix coarse_;
  Matrix overhang_;
  Matrix prefix_;
  std::vector<float> axes_;
  kernels::Route route_;
};

/// For `kernels::Workspace::spend`.
inline void spend_from(void* checkpoint, Index work) {
  static_cast<Checkpoint*>(checkpoint)->spend(work);
}

/// Head, tail and coarse copies in 3-D, and a value or two for each offset.
inline constexpr double table_bytes_per_point = 16 * sizeof(double);

/// Refuses if the tables of that many routes of `size` points would not fit in memory.
void require_table_memory(Index size, int routes);

/// The number of points in the coarse copy of a trajectory of that size; 0 if it has none.
inline Index coarse_size(Index size) {
  return size < kernels::min_coarsened_size ? 0 : 2 * (size / kernels::coarse_block);
}

/// Whether a route's coarse copies save more than they cost, for that many parts of that size.
/// Bisection visits up to one offset in thirty, and the copies cost forty visits of the whole
/// route.
inline bool repays_coarsening(Index route_size, Index part_size, Index parts, Index offsets) {
  return static_cast<double>(part_size * parts) * static_cast<double>(offsets) >=
         1200 * static_cast<double>(route_size);
}

/// Writes the coarse copy that `kernels::coarse_block` describes.
void coarsen(const MatrixView& points, double* coarse, Checkpoint& checkpoint);

/// The norm of the segment vectors.
double segment_norm_of(const MatrixView& part, Checkpoint& checkpoint);

/// Writes the `kernels::summary` of a part into a column.
void summarise(const MatrixView& part, Matrix& summaries, Index column, Checkpoint& checkpoint);

}  // namespace trajkit
