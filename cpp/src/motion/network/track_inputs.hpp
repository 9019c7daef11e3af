#pragma once

#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// What the scene network first sees of each track. An outlier is far from even its preferred
/// hypotheses, shares them with no other track, and moves erratically beside its closest neighbour.
class TrackInputs {
 public:
  static constexpr Index count = 32;

  TrackInputs(const PreferenceAnalysis& analysis, const Execution& execution);

  /// A row for each track of the batch.
  [[nodiscard]] FloatMatrix of(const TrackBatch& batch) const;

 private:
  [[nodiscard]] FloatMatrix features_of(const TrackBatch& batch) const;

  const PreferenceAnalysis& analysis_;
  const Execution& execution_;
  FloatMatrix sample_features_;
  Eigen::RowVectorXf medians_;
};

}  // namespace trajkit::motion
