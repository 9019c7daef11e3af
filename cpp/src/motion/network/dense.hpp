#pragma once

#include <vector>

#include "motion/network/kernels/products.hpp"
#include "motion/network/layout.hpp"

namespace trajkit::motion {

/// A layer as the kernel takes it.
class Dense {
 public:
  Dense(const std::vector<float>& parameters, const Layer& layer)
      : weights_(FloatMatrix::Zero(layer.inputs, layer.outputs + kernels::row_padding)),
        biases_(Eigen::Map<const Eigen::VectorXf>(&parameters[layer.biases()], layer.outputs)) {
    weights_.leftCols(layer.outputs) =
        Eigen::Map<const FloatMatrix>(&parameters[layer.offset], layer.outputs, layer.inputs)
            .transpose();
  }

  /// Each row of inputs starts `stride` after the last, so rows may overlap.
  void apply(const kernels::ProductKernel& kernel, const float* in, Index stride, Index rows,
             float* out, bool rectify) const {
    kernel.multiply({in, stride, weights_.data(), weights_.cols(), out, biases_.size(), rows,
                     weights_.rows(), biases_.size(), biases_.data(), rectify});
  }

  [[nodiscard]] FloatMatrix operator()(const kernels::ProductKernel& kernel, const FloatMatrix& in,
                                       bool rectify = false) const {
    FloatMatrix out(in.rows(), biases_.size());
    apply(kernel, in.data(), in.cols(), in.rows(), out.data(), rectify);
    return out;
  }

 private:
  FloatMatrix weights_;
  Eigen::VectorXf biases_;
};

}  // namespace trajkit::motion
