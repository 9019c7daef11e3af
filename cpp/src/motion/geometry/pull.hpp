#pragma once

#include <vector>

#include "motion/geometry/views.hpp"

namespace trajkit::motion {

/// How strongly some sets of the sample's tracks draw other tracks.
class Pull {
 public:
  /// `affinities` has a row for each track of the sample, and a column for each of the others.
  Pull(const FloatMatrix& affinities, const std::vector<Members>& sets, const Execution& execution);

  [[nodiscard]] float sum(Index set, Index track) const { return sum_(set, track); }
  [[nodiscard]] float most(Index set, Index track) const { return most_(set, track); }

  /// The member of the set with which the track has most affinity.
  [[nodiscard]] Index closest(Index set, Index track) const;

 private:
  FloatMatrix sum_, most_;
};

}  // namespace trajkit::motion
