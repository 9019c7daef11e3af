#include "motion/network/dense.hpp"
#include "motion/network/engine.hpp"

namespace trajkit::motion {
namespace {

using kernels::ProductKernel;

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
