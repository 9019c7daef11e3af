#include "motion/geometry/judge.hpp"

#include <cstring>
#include <stdexcept>
#include <string>

#include "core/dispatch.hpp"
#include "motion/network/kernels/products.hpp"
#include "motion/shipped.hpp"

namespace trajkit::motion {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "judge.weights holds little-endian floats");

// The hidden layers of so many rows stay in the nearest cache.
constexpr Index block = 96;

}  // namespace

JudgeWeights::JudgeWeights(const std::vector<float>& parameters) {
  const auto size = static_cast<Index>(parameters.size());
  Layer last{};
  for (const Shape& shape : shapes) {
    const Layer first = last.next(shape.inputs, shape.first),
                second = first.next(shape.first, shape.second);
    last = second.next(shape.second, 1);
    if (last.biases() >= size) break;
    perceptrons_.push_back({Dense(parameters, first), Dense(parameters, second),
                            Eigen::VectorXf::Map(&parameters[last.offset], shape.second),
                            parameters[last.biases()]});
  }
  if (last.biases() + 1 != size) {
    throw std::invalid_argument(std::to_string(size) + " parameters do not fit the judge's layers");
  }
}

const JudgeWeights& JudgeWeights::shipped() {
  static const JudgeWeights weights = [] {
    const std::string_view bytes = shipped_judge();
    std::vector<float> parameters(bytes.size() / sizeof(float));
    std::memcpy(parameters.data(), bytes.data(), parameters.size() * sizeof(float));
    return JudgeWeights(parameters);
  }();
  return weights;
}

Judge::Judge(const JudgeWeights& weights, const Execution& execution)
    : weights_(weights), kernel_(kernel_for<kernels::ProductKernel>(execution)) {}

Eigen::VectorXf Judge::answer(Question question, const FloatMatrix& inputs,
                              const std::function<Subject(Index)>& /*subject*/) const {
  const auto& [first, second, last, bias] = weights_.perceptrons_[question];
  const Index most = std::min(block, inputs.rows());
  FloatMatrix low(most, shapes[question].first), high(most, shapes[question].second);
  Eigen::VectorXf logits(inputs.rows());
  for (Index begin = 0; begin < inputs.rows(); begin += block) {
    const Index rows = std::min(block, inputs.rows() - begin);
    first.apply(kernel_, &inputs(begin, 0), inputs.cols(), rows, low.data(), true);
    second.apply(kernel_, low.data(), low.cols(), rows, high.data(), true);
    for (Index row = 0; row < rows; ++row) {
      const float logit = high.row(row).dot(last) + bias;
      // Loops end only if every answer is a number.
      logits[begin + row] = std::isfinite(logit) ? logit : 0;
    }
  }
  return logits;
}

}  // namespace trajkit::motion
