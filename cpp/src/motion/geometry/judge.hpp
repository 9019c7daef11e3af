#pragma once

#include <vector>

#include "motion/geometry/advisor.hpp"
#include "motion/network/dense.hpp"
#include "trajkit/execution.hpp"

namespace trajkit::motion {

/// The weights of a perceptron for each question.
class JudgeWeights {
 public:
  /// For each question and layer in turn: a row of weights for each output, then the biases.
  explicit JudgeWeights(const std::vector<float>& parameters);

  /// Those of judge.weights, which is built into the library.
  static const JudgeWeights& shipped();

 private:
  friend class Judge;

  struct Perceptron {
    Dense first, second;
    Eigen::VectorXf last;
    float bias;
  };

  std::vector<Perceptron> perceptrons_;
};

/// Answers from what it has learned.
class Judge : public Advisor {
 public:
  Judge(const JudgeWeights& weights, const Execution& execution);

  [[nodiscard]] Eigen::VectorXf answer(Question question, const FloatMatrix& inputs,
                                       const std::function<Subject(Index)>& subject) const override;

 private:
  const JudgeWeights& weights_;
  const kernels::ProductKernel& kernel_;
};

}  // namespace trajkit::motion
