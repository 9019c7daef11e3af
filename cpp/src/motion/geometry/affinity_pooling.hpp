#pragma once

#include <vector>

#include "motion/geometry/correspondences.hpp"

namespace trajkit::motion {

/// The sum and the maximum of each track's affinities with each of some sets of the sample.
class AffinityPooling {
 public:
  /// `affinities` has a row for each track of the sample, and a column for each of the others.
  AffinityPooling(const FloatMatrix& affinities, const std::vector<IndexList>& sets,
                  const Execution& execution);

  [[nodiscard]] float sum(Index set, Index track) const { return sum_(set, track); }
  [[nodiscard]] float max(Index set, Index track) const { return max_(set, track); }

  /// The member of the set with which the track has most affinity.
  [[nodiscard]] Index closest(Index set, Index track) const;

 private:
  FloatMatrix sum_, max_;
};

}  // namespace trajkit::motion
