#pragma once

#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// Ward's hierarchy over the rows of a matrix. Time and memory are quadratic in their number.
/// Here and in `nearest_rows` the rows must be centred, since distances come from their products.
class Ward {
 public:
  Ward(const FloatMatrix& points, const Execution& execution);

  /// The group of each row, from 0, when there are that many groups.
  [[nodiscard]] Indices cut(Index groups) const;

 private:
  struct Merge {
    Index kept, absorbed;
    float cost;
    std::size_t turn;
  };

  std::vector<Merge> merges_;  // the cheapest first
};

/// For each row of `points`, the nearest row of `among`.
Indices nearest_rows(const FloatMatrix& points, const FloatMatrix& among,
                     const Execution& execution);

}  // namespace trajkit::motion
