#pragma once

// The network that version 1 of the weights file holds. The same is built in PyTorch, in
// python/trajkit/motion/training/network.py.

#include <cstddef>

#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

inline constexpr Index input_count = 9;
/// Of the first convolution. The second has one: three would take most of the time.
inline constexpr Index taps = 3;
inline constexpr Index channel_count = 32;
inline constexpr Index pool_count = 8;
inline constexpr Index hidden_count = 96;
inline constexpr Index feature_count = 64;
inline constexpr Index estimator_count = 192;
inline constexpr Index cosine_count = 32;
/// The second half of a feature is scaled by this. The estimator undoes that, so this half can hold
/// the shape of a track, which differs within a motion, without disturbing the grouping.
inline constexpr float shape_feature_scale = 1.0F / 32;
/// An x and a y over time for each column of the basis.
inline constexpr Index curve_count = 2 * rank;

/// A row-major matrix of `outputs` by `inputs` among the parameters, followed by `outputs` biases.
struct Layer {
  Index offset, inputs, outputs;

  [[nodiscard]] constexpr Index biases() const { return offset + (inputs * outputs); }
  [[nodiscard]] constexpr Layer next(Index from, Index to) const {
    return {biases() + outputs, from, to};
  }
};

namespace layers {
// The parameters begin with the damped cosines: all their α, then μ, β and γ.
inline constexpr Layer convolution1{4 * cosine_count, taps * input_count, channel_count};
inline constexpr Layer convolution2 = convolution1.next(channel_count, channel_count);
inline constexpr Layer hidden1 = convolution2.next(pool_count * channel_count, 2 * hidden_count);
inline constexpr Layer hidden2 = hidden1.next(hidden_count, 2 * hidden_count);
inline constexpr Layer feature = hidden2.next(hidden_count, feature_count);
inline constexpr Layer estimator1 = feature.next(feature_count, estimator_count);
inline constexpr Layer estimator2 = estimator1.next(estimator_count, estimator_count);
inline constexpr Layer coefficients = estimator2.next(estimator_count, curve_count* cosine_count);
}  // namespace layers

inline constexpr std::size_t parameter_count = layers::coefficients.next(0, 0).offset;

}  // namespace trajkit::motion
