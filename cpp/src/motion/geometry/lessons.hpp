#pragma once

// What the judge is trained on. Only the Python package's training calls this.

#include <array>
#include <cstdint>

#include "motion/geometry/judge.hpp"

namespace trajkit::motion {

/// What was asked for one question, a row at a time.
struct Lesson {
  FloatMatrix inputs;
  Eigen::VectorXf logits;  ///< what the judge answered
  /// For each of the subject's two sets: its commonest true label, its size and its first track.
  Eigen::Matrix<Index, Eigen::Dynamic, 6, Eigen::RowMajor> subjects;
};

/// Segments a labelled scene, with the judge kept from merging wrongly. Without `weights`, the
/// truth answers in its place.
std::array<Lesson, question_count> take_lessons(const Tracks& tracks,
                                                const Eigen::Ref<const Indices>& truth,
                                                const JudgeWeights* weights, std::uint64_t seed,
                                                const Execution& execution);

}  // namespace trajkit::motion
