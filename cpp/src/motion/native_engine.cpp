#include "motion/engine.hpp"

namespace trajkit::motion {
namespace {

using kernels::ProductKernel;

/// A layer as the kernel takes it.
class Dense {
 public:
  Dense(const std::vector<float>& parameters, const Layer& layer)
      : weights_(FloatMatrix::Zero(layer.inputs, layer.outputs + kernels::spacing)),
        biases_(Eigen::Map<const Eigen::VectorXf>(&parameters[layer.biases()], layer.outputs)) {
    weights_.leftCols(layer.outputs) =
        Eigen::Map<const FloatMatrix>(&parameters[layer.offset], layer.outputs, layer.inputs)
            .transpose();
  }

  /// Each row of inputs starts `stride` after the last, so rows may overlap.
  void apply(const ProductKernel& kernel, const float* in, Index stride, Index rows, float* out,
             bool rectify) const {
    kernel.multiply({in, stride, weights_.data(), weights_.cols(), out, biases_.size(), rows,
                     weights_.rows(), biases_.size(), biases_.data(), rectify});
  }

  [[nodiscard]] FloatMatrix operator()(const ProductKernel& kernel, const FloatMatrix& in,
                                       bool rectify = false) const {
    FloatMatrix out(in.rows(), biases_.size());
    apply(kernel, in.data(), in.cols(), in.rows(), out.data(), rectify);
    return out;
  }

 private:
  FloatMatrix weights_;
  Eigen::VectorXf biases_;
};

FloatMatrix gate(const FloatMatrix& values) {
  return values.leftCols(hidden_count).cwiseMax(0).cwiseProduct(values.rightCols(hidden_count));
}

class NativeEngine final : public Engine {
 public:
  explicit NativeEngine(const std::vector<float>& p)
      : convolution1_(p, layers::convolution1),
        convolution2_(p, layers::convolution2),
        hidden1_(p, layers::hidden1),
        hidden2_(p, layers::hidden2),
        feature_(p, layers::feature),
        estimator1_(p, layers::estimator1),
        estimator2_(p, layers::estimator2),
        coefficients_(p, layers::coefficients) {}

  [[nodiscard]] bool has_own_threads() const override { return false; }

  [[nodiscard]] FloatMatrix extract(const FloatMatrix& inputs, const FloatMatrix& pooling,
                                    const ProductKernel& kernel) const override {
    // One track at a time, so that all between its inputs and its pools stays in the nearest cache.
    const Index frames = pooling.cols();
    FloatMatrix first(frames, channel_count);
    FloatMatrix second(frames, channel_count);
    FloatMatrix pooled(inputs.rows(), pool_count * channel_count);
    for (Index track = 0; track < inputs.rows(); ++track) {
      convolution1_.apply(kernel, inputs.row(track).data(), input_count, frames, first.data(),
                          true);
      convolution2_.apply(kernel, first.data(), channel_count, frames, second.data(), true);
      kernel.multiply({pooling.data(), frames, second.data(), channel_count,
                       pooled.row(track).data(), channel_count, pool_count, frames, channel_count,
                       nullptr, false});
    }
    FloatMatrix hidden = gate(hidden1_(kernel, pooled));
    hidden += gate(hidden2_(kernel, hidden));
    return feature_(kernel, hidden);
  }

  [[nodiscard]] FloatMatrix estimate(const FloatMatrix& features,
                                     const ProductKernel& kernel) const override {
    return coefficients_(kernel, estimator2_(kernel, estimator1_(kernel, features, true), true));
  }

 private:
  Dense convolution1_, convolution2_, hidden1_, hidden2_, feature_;
  Dense estimator1_, estimator2_, coefficients_;
};

}  // namespace

std::shared_ptr<const Engine> native_engine(const std::vector<float>& parameters) {
  return std::make_shared<NativeEngine>(parameters);
}

}  // namespace trajkit::motion
