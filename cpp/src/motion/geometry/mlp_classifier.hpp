#pragma once

#include <vector>

#include "motion/geometry/classifier.hpp"
#include "motion/network/dense.hpp"
#include "trajkit/execution.hpp"

namespace trajkit::motion {

/// The weights of an MLP for each task.
class ClassifierWeights {
 public:
  /// For each task and layer in turn: a row of weights for each output, then the biases.
  explicit ClassifierWeights(const std::vector<float>& parameters);

  /// Those of classifiers.weights, which is built into the library.
  static const ClassifierWeights& shipped();

 private:
  friend class MlpClassifier;

  struct Perceptron {
    Dense first, second;
    Eigen::VectorXf last;
    float bias;
  };

  std::vector<Perceptron> perceptrons_;
};

/// Predicts with trained weights.
class MlpClassifier : public Classifier {
 public:
  MlpClassifier(const ClassifierWeights& weights, const Execution& execution);

  [[nodiscard]] Eigen::VectorXf predict(
      ClassifierTask task, const FloatMatrix& inputs,
      const std::function<TrackSets(Index)>& tracks_of) const override;

 private:
  const ClassifierWeights& weights_;
  const kernels::ProductKernel& kernel_;
};

}  // namespace trajkit::motion
