#pragma once

#include <vector>

#include "motion/geometry/classifier.hpp"
#include "motion/geometry/labelling.hpp"
#include "motion/geometry/motion_models.hpp"

namespace trajkit::motion {

/// Assigns any track of the scene to one motion or to none. The features are its residuals from the
/// models of each motion, and from those of the motion's piece that it has most affinity for.
class Assigner {
 public:
  /// `weights` has a fitting weight for each track of the sample. With `reject_nonrigid`, a motion
  /// whose residuals are far beyond those of a rigid one gets no tracks.
  Assigner(const TrackBatch& sample, const Grouping& grouping, const std::vector<float>& weights,
           bool reject_nonrigid, const Classifier& classifier, const Execution& execution);

  /// What a `Labeller` returns. `outlier_logits` is from `OutlierDetector`.
  [[nodiscard]] FloatMatrix operator()(const TrackBatch& batch,
                                       const Eigen::VectorXf& outlier_logits) const;

 private:
  struct Fitted {
    IndexList tracks;
    MotionModels models;
    Residuals mean_residuals;
  };

  /// A motion that a track may belong to, with the sum and the greatest of their affinities.
  struct Candidate {
    Index track, motion, piece;
    float sum, max, share_of_sum, share_of_max;
  };

  [[nodiscard]] std::vector<Candidate> candidates(const TrackBatch& batch) const;

  const IndexList& sample_;
  const Grouping& grouping_;
  bool reject_nonrigid_;
  const Classifier& classifier_;
  const Execution& execution_;
  std::vector<Fitted> pieces_, motions_;
};

}  // namespace trajkit::motion
