#pragma once

#include <functional>
#include <vector>

#include "motion/geometry/classifier.hpp"
#include "motion/geometry/motion_models.hpp"
#include "motion/geometry/preferences.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// The motions of a sample.
struct Grouping {
  std::vector<IndexList> pieces;
  Indices motions;  ///< of each piece, from 0

  /// The tracks of each motion.
  [[nodiscard]] std::vector<IndexList> groups() const;
};

/// A row for each track, with a logit for each motion against none. All are -∞ if the frame pairs
/// of the batch say nothing about the track. Several threads may call it at once.
using Labeller = std::function<FloatMatrix(const TrackBatch&)>;

/// Gives each of the `usable` tracks its likeliest label, a block at a time. For tracks that no
/// frame pair of the analysis sees, it analyses the same sample in other pairs. With `keep_all`, a
/// motion that would be left empty keeps its tracks of the sample.
Segmentation label_tracks(const PreferenceAnalysis& analysis, const Grouping& grouping,
                          const IndexList& usable, bool keep_all,
                          const std::function<Labeller(const PreferenceAnalysis&)>& labeller_for,
                          Random& random, const Execution& execution);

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
