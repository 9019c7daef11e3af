#include "motion/geometry/classifier.hpp"

#include "core/dispatch.hpp"
#include "core/text.hpp"

namespace trajkit::motion {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "classifiers.weights holds little-endian floats");

// The hidden layers of so many rows stay in the nearest cache.
constexpr Index rows_per_block = 96;

ClassifierWeights::ClassifierWeights(const std::vector<float>& parameters) {
  const Index size = size_of(parameters);
  Layer last{};
  for (const MlpShape& shape : mlp_shapes) {
    const Layer first = last.next(shape.inputs, shape.first),
                second = first.next(shape.first, shape.second);
    last = second.next(shape.second, 1);
    if (last.biases() >= size) break;
    perceptrons_.push_back({Dense(parameters, first), Dense(parameters, second),
                            Eigen::VectorXf::Map(&parameters[last.offset], shape.second),
                            parameters[last.biases()]});
  }
  require(last.biases() + 1 == size, size, " parameters do not fit the classifiers' layers");
}

const ClassifierWeights& ClassifierWeights::shipped() {
  static const ClassifierWeights weights = [] {
    // The build writes the file as a string literal.
    static constexpr char bytes[] =
#include "classifier_weights.inc"
        ;
    std::vector<float> parameters((sizeof bytes - 1) / sizeof(float));
    std::memcpy(parameters.data(), bytes, parameters.size() * sizeof(float));
    return ClassifierWeights(parameters);
  }();
  return weights;
}

Eigen::VectorXf ClassifierWeights::predict(ClassifierTask task, const FloatMatrix& inputs,
                                           const Execution& execution) const {
  const auto& kernel = kernel_for<kernels::ProductKernel>(execution);
  const auto& [first, second, last, bias] = perceptrons_[task];
  const Index block_rows = std::min(rows_per_block, inputs.rows());
  FloatMatrix low(block_rows, mlp_shapes[task].first), high(block_rows, mlp_shapes[task].second);
  Eigen::VectorXf logits(inputs.rows());
  for (Index begin = 0; begin < inputs.rows(); begin += rows_per_block) {
    const Index rows = std::min(rows_per_block, inputs.rows() - begin);
    first.apply(kernel, &inputs(begin, 0), inputs.cols(), rows, low.data(), true);
    second.apply(kernel, low.data(), low.cols(), rows, high.data(), true);
    for (Index row = 0; row < rows; ++row) {
      const float logit = high.row(row).dot(last) + bias;
      // The merging loops end only if every logit is finite.
      logits[begin + row] = std::isfinite(logit) ? logit : 0;
    }
  }
  return logits;
}

}  // namespace trajkit::motion
