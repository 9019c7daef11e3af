#pragma once

#include <cstdint>
#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

using FloatRow = Eigen::Array<float, 1, Eigen::Dynamic>;

enum class Linkage : std::uint8_t { ward, average };

/// Agglomerative clustering. Time and memory are quadratic in the number of items.
class Dendrogram {
 public:
  /// Room for the costs of merging that many items, with rows as wide as the kernels need.
  static FloatMatrix allocate_costs(Index size);

  /// `costs` must be finite and symmetric to the bit. `sizes` weighs the items.
  Dendrogram(FloatMatrix costs, FloatRow sizes, Linkage linkage, const Execution& execution);

  /// The group of each item, from 0, when there are that many groups.
  [[nodiscard]] Indices cut(Index groups) const;

 private:
  struct Merge {
    Index kept, absorbed;
    float cost;
    std::size_t order;
  };

  std::vector<Merge> merges_;  // the cheapest first
};

}  // namespace trajkit::motion
