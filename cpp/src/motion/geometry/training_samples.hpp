#pragma once

// Training data for the classifiers. Only the Python package's training calls this.

#include <array>
#include <cstdint>

#include "motion/geometry/classifier.hpp"

namespace trajkit::motion {

/// The rows of features that one task was given, with what is needed to label them.
struct TrainingSamples {
  FloatMatrix inputs;
  Eigen::VectorXf logits;  ///< as predicted
  /// For each of the row's two sets: its commonest true label, its size and its first track.
  Eigen::Matrix<Index, Eigen::Dynamic, 6, Eigen::RowMajor> track_sets;
};

/// Segments a labelled scene and records every prediction. Wrong merges are prevented (teacher
/// forcing). Without `weights`, the true labels give the logits.
std::array<TrainingSamples, task_count> collect_training_samples(
    const Tracks& tracks, const Eigen::Ref<const Indices>& truth, const ClassifierWeights* weights,
    std::uint64_t seed, const Execution& execution);

}  // namespace trajkit::motion
