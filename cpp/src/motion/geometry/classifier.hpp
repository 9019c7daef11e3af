#pragma once

// The three binary classifiers of the default segmentation. Any change to their features needs them
// to be trained again; see docs/internals/segmenting.md.

#include <array>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <vector>

#include "core/index_list.hpp"
#include "motion/network/dense.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"
namespace trajkit::motion {

/// Each task has a multilayer perceptron (MLP) with two hidden layers, whose output is a logit.
struct MlpShape {
  Index inputs, first, second;
};

enum ClassifierTask : std::uint8_t {
  outlier_task,     ///< does this track belong to no motion?
  merge_task,       ///< are these two groups one motion?
  assignment_task,  ///< does this track belong to this motion, rather than to none?
  task_count
};

inline constexpr std::array<MlpShape, task_count> mlp_shapes{
    {{32, 32, 32}, {98, 96, 64}, {41, 32, 32}}};

/// The one or two sets of the scene's tracks that a row of features describes.
using TrackSets = std::array<IndexList, 2>;

/// A logit for each row of features. Only training calls `tracks_of`.
using Classifier =
    std::function<Eigen::VectorXf(ClassifierTask task, const FloatMatrix& inputs,
                                  const std::function<TrackSets(Index row)>& tracks_of)>;

/// The weights of an MLP for each task.
class ClassifierWeights {
 public:
  /// For each task and layer in turn: a row of weights for each output, then the biases.
  explicit ClassifierWeights(const std::vector<float>& parameters);

  /// Those of classifiers.weights, which is built into the library.
  static const ClassifierWeights& shipped();

  [[nodiscard]] Eigen::VectorXf predict(ClassifierTask task, const FloatMatrix& inputs,
                                        const Execution& execution) const;

 private:
  struct Perceptron {
    Dense first, second;
    Eigen::VectorXf last;
    float bias;
  };

  std::vector<Perceptron> perceptrons_;
};

/// The base-2 logarithm to within 0.05, from the bits of the float.
inline float fast_log2(float value) {
  const float least = 1e-9F;
  value += least;
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (static_cast<float>(bits) * 0x1p-23F) - 126.957F;
}

inline Eigen::Array4f fast_log2s(const Eigen::Array4f& values) {
  const Eigen::Array4f above = values + 1e-9F;
  Eigen::Array4i bits;
  std::memcpy(bits.data(), above.data(), sizeof bits);
  return (bits.cast<float>() * 0x1p-23F) - 126.957F;
}

inline float fast_log2(Index count) { return fast_log2(static_cast<float>(count)); }

/// Fills a row of features from left to right.
class FeatureWriter {
 public:
  explicit FeatureWriter(float* row) : next_(row) {}

  FeatureWriter& add(std::initializer_list<float> values) {
    for (const float value : values) *next_++ = value;
    return *this;
  }

  template <class Values>
  FeatureWriter& add(const Eigen::DenseBase<Values>& values) {
    for (Index i = 0; i < values.size(); ++i) *next_++ = values[i];
    return *this;
  }

 private:
  float* next_;
};

}  // namespace trajkit::motion
