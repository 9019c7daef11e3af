#pragma once

// The two segmentations by two-view geometry. Both take the tracks that are seen in two frames or
// more, and number the motions in no particular order.

#include <array>
#include <cstdint>

#include "motion/geometry/classifier.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// A sample of at most this many tracks is clustered, and the others are assigned to the result.
inline constexpr Index max_sample_size = 1200;

/// The classifiers remove outliers, merge the pieces of an over-segmentation, and assign tracks. If
/// the merges are uncertain, it starts again from another sample, and returns the consensus of up
/// to so many `attempts`.
Segmentation segment_with_classifier(const Scene& scene, const IndexList& usable,
                                     const SegmentOptions& options, const Classifier& classifier,
                                     Index attempts, const Execution& execution);

/// Spectral clustering of the pieces. Each track joins the motion that it has most affinity for.
Segmentation segment_spectrally(const Scene& scene, const IndexList& usable,
                                const SegmentOptions& options, const Execution& execution);

/// The rows of features that one task was given, with what is needed to label them.
struct TrainingSamples {
  FloatMatrix inputs;
  Eigen::VectorXf logits;  ///< as predicted
  /// For each of the row's two sets: its commonest true label, its size and its first track.
  Eigen::Matrix<Index, Eigen::Dynamic, 6, Eigen::RowMajor> track_sets;
};

/// Segments a labelled scene and records every prediction. Wrong merges are prevented (teacher
/// forcing). Without `weights`, the true labels give the logits. Only Python's training calls it.
std::array<TrainingSamples, task_count> collect_training_samples(
    const Tracks& tracks, const Eigen::Ref<const Indices>& truth, const ClassifierWeights* weights,
    std::uint64_t seed, const Execution& execution);

}  // namespace trajkit::motion
