#include <utility>

#include "motion/network/engine.hpp"
#include "motion/network/libtorch.hpp"

namespace trajkit::motion {
namespace {

using Tensor = Libtorch::Tensor;
using Sizes = Libtorch::Sizes;

class LibtorchEngine final : public Engine {
 public:
  LibtorchEngine(std::shared_ptr<const std::vector<float>> parameters,
                 const std::filesystem::path& library)
      : parameters_(std::move(parameters)), torch_(library) {}

  [[nodiscard]] bool has_own_threads() const override { return true; }

  [[nodiscard]] FloatMatrix extract(const FloatMatrix& inputs, const FloatMatrix& pooling,
                                    const kernels::ProductKernel& /*kernel*/) const override {
    const Index tracks = inputs.rows();
    const Tensor frames =
        torch_.view(inputs.data() + input_count, {tracks, input_count, pooling.cols()},
                    {inputs.cols(), 1, input_count});
    const Tensor channels =
        convolve(layers::convolution2, 1, convolve(layers::convolution1, taps, frames));
    const Tensor by_time = torch_.call("aten::transpose", "int", {channels, Index{1}, Index{2}});
    const Tensor pooled =
        torch_.call("aten::reshape", "", {matmul(view(pooling), by_time), Sizes{tracks, -1}});
    const Tensor first = gate(linear(layers::hidden1, pooled));
    const Tensor second = gate(linear(layers::hidden2, first));
    // The stable interface cannot pass the scalar that a sum takes, so the layer is applied to
    // each.
    return fetch(linear(layers::feature, first), tracks, feature_count) +
           fetch(matmul(second, weights_by_input(layers::feature)), tracks, feature_count);
  }

  [[nodiscard]] FloatMatrix estimate(const FloatMatrix& features,
                                     const kernels::ProductKernel& /*kernel*/) const override {
    const Tensor first = relu(linear(layers::estimator1, view(features)));
    const Tensor coefficients =
        linear(layers::coefficients, relu(linear(layers::estimator2, first)));
    return fetch(coefficients, features.rows(), layers::coefficients.outputs);
  }

 private:
  [[nodiscard]] Tensor view(const FloatMatrix& matrix) const {
    return torch_.view(matrix.data(), {matrix.rows(), matrix.cols()});
  }

  [[nodiscard]] FloatMatrix fetch(const Tensor& tensor, Index rows, Index columns) const {
    FloatMatrix matrix(rows, columns);
    torch_.call("aten::copy_", "", {view(matrix), tensor, false});
    return matrix;
  }

  [[nodiscard]] const float* at(Index offset) const { return parameters_->data() + offset; }

  [[nodiscard]] Libtorch::Optional biases(const Layer& layer) const {
    return {torch_.view(at(layer.biases()), {layer.outputs})};
  }

  [[nodiscard]] Tensor weights_by_input(const Layer& layer) const {
    return torch_.view(at(layer.offset), {layer.inputs, layer.outputs}, {1, layer.inputs});
  }

  [[nodiscard]] Tensor linear(const Layer& layer, const Tensor& in) const {
    const Tensor weights = torch_.view(at(layer.offset), {layer.outputs, layer.inputs});
    return torch_.call("aten::linear", "", {in, weights, biases(layer)});
  }

  [[nodiscard]] Tensor convolve(const Layer& layer, Index width, const Tensor& in) const {
    const Index channels = layer.inputs / width;
    const Tensor weights = torch_.view(at(layer.offset), {layer.outputs, channels, width},
                                       {layer.inputs, 1, channels});
    const Sizes stride{1}, padding{width / 2}, dilation{1};
    return relu(torch_.call("aten::conv1d", "",
                            {in, weights, biases(layer), stride, padding, dilation, Index{1}}));
  }

  [[nodiscard]] Tensor gate(const Tensor& values) const {
    const auto half = [&](Index start) {
      return torch_.call("aten::narrow", "", {values, Index{1}, start, hidden_count});
    };
    return torch_.call("aten::mul", "Tensor", {relu(half(0)), half(hidden_count)});
  }

  [[nodiscard]] Tensor relu(const Tensor& in) const { return torch_.call("aten::relu_", "", {in}); }

  [[nodiscard]] Tensor matmul(const Tensor& left, const Tensor& right) const {
    return torch_.call("aten::matmul", "", {left, right});
  }

  std::shared_ptr<const std::vector<float>> parameters_;
  Libtorch torch_;
};

}  // namespace

std::shared_ptr<const Engine> libtorch_engine(std::shared_ptr<const std::vector<float>> parameters,
                                              const std::filesystem::path& library) {
  return std::make_shared<LibtorchEngine>(std::move(parameters), library);
}

}  // namespace trajkit::motion
