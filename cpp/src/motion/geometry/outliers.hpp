#pragma once

#include "motion/geometry/classifier.hpp"
#include "motion/geometry/preferences.hpp"

namespace trajkit::motion {

/// Finds tracks that follow no motion, before they can spoil a group. Such a track is far from even
/// its preferred hypotheses, shares them with no other, and moves erratically relative to its
/// closest neighbour.
class OutlierDetector {
 public:
  OutlierDetector(const PreferenceAnalysis& analysis, const Classifier& classifier,
                  const Execution& execution);

  /// The logit that each track is an outlier.
  [[nodiscard]] Eigen::VectorXf of(const TrackBatch& batch) const {
    return classify(batch, features_of(batch));
  }
  [[nodiscard]] Eigen::VectorXf of_sample() const {
    return classify(analysis_.sample(), sample_features_);
  }

 private:
  [[nodiscard]] FloatMatrix features_of(const TrackBatch& batch) const;
  [[nodiscard]] Eigen::VectorXf classify(const TrackBatch& batch,
                                         const FloatMatrix& features) const;

  const PreferenceAnalysis& analysis_;
  const Classifier& classifier_;
  const Execution& execution_;
  FloatMatrix sample_features_;
  Eigen::RowVectorXf medians_;
};

}  // namespace trajkit::motion
