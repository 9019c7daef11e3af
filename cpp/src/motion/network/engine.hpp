#pragma once

// The networks are written once, in terms of these layers. An engine does their matrix products.

#include <string>

#include "core/dispatch.hpp"
#include "motion/network/libtorch.hpp"
#include "trajkit/motion/model.hpp"

namespace trajkit::motion {

using FloatRows = Eigen::Ref<const FloatMatrix>;

/// Throws unless there is one of that name and shape.
const FloatMatrix& find_tensor(const Tensors& tensors, const std::string& name, Index rows,
                               Index columns);

/// A linear layer as the kernel takes it, from the tensors NAME.weight and NAME.bias.
struct Dense {
  Dense(const Tensors& tensors, const std::string& name, Index inputs, Index outputs)
      : weights(FloatMatrix::Zero(inputs, outputs + kernels::row_padding)),
        biases(find_tensor(tensors, name + ".bias", 1, outputs)) {
    weights.leftCols(outputs) = find_tensor(tensors, name + ".weight", outputs, inputs).transpose();
  }

  FloatMatrix weights;
  Eigen::RowVectorXf biases;
};

/// A linear layer with one output, which is too narrow for the kernel.
class Head {
 public:
  Head(const Tensors& tensors, const std::string& name, Index inputs)
      : weights_(find_tensor(tensors, name + ".weight", 1, inputs).transpose()),
        bias_(find_tensor(tensors, name + ".bias", 1, 1)(0, 0)) {}

  [[nodiscard]] Eigen::VectorXf operator()(const FloatRows& in) const {
    return (in * weights_).array() + bias_;
  }

 private:
  Eigen::VectorXf weights_;
  float bias_;
};

class Engine {
 public:
  Engine(const Model& model, const Execution& execution)
      : kernel_(kernel_for<kernels::ProductKernel>(execution)), torch_(model.libtorch()) {}

  /// For small products with no weights in them, which are not worth a call to libtorch.
  [[nodiscard]] const kernels::ProductKernel& native() const { return kernel_; }

  /// The rows of `in` may overlap, as in a convolution. `addend` is null, or laid out as `out`.
  void apply(const Dense& layer, const FloatRows& in, const float* addend, bool rectify,
             float* out) const {
    const Index columns = layer.biases.size();
    const kernels::Product product{in.data(),
                                   in.outerStride(),
                                   layer.weights.data(),
                                   layer.weights.cols(),
                                   out,
                                   columns,
                                   in.rows(),
                                   in.cols(),
                                   columns,
                                   layer.biases.data(),
                                   rectify,
                                   addend};
    torch_ ? multiply(*torch_, product) : kernel_.multiply(product);
  }

  [[nodiscard]] FloatMatrix linear(const Dense& layer, const FloatRows& in,
                                   bool rectify = false) const {
    FloatMatrix out(in.rows(), layer.biases.size());
    apply(layer, in, nullptr, rectify, out.data());
    return out;
  }

  [[nodiscard]] FloatMatrix relu(const Dense& layer, const FloatRows& in) const {
    return linear(layer, in, true);
  }

  /// Adds the layer's outputs to `sum`.
  void add(const Dense& layer, const FloatRows& in, FloatMatrix& sum) const {
    apply(layer, in, sum.data(), false, sum.data());
  }

 private:
  const kernels::ProductKernel& kernel_;
  const Libtorch* torch_;
};

/// Only weights that no training gives can overflow, since all inputs are bounded.
void check_finite(const FloatRows& outputs, const char* what);

}  // namespace trajkit::motion
