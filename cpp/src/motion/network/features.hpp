#pragma once

// What the inputs of the scene network are written with. Any change to those inputs needs the
// network to be trained again.

#include <cstring>
#include <initializer_list>

#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// Logarithms are scaled by this, so that inputs vary by about 1.
inline constexpr float log_scale = 0.25F;

/// The base-2 logarithm to within 0.05, from the bits of the float.
inline float fast_log2(float value) {
  const float least = 1e-9F;
  value += least;
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (static_cast<float>(bits) * 0x1p-23F) - 126.957F;
}

inline Eigen::Array4f fast_log2s(const Eigen::Array4f& values) {
  const Eigen::Array4f above = values + 1e-9F;
  Eigen::Array4i bits;
  std::memcpy(bits.data(), above.data(), sizeof bits);
  return (bits.cast<float>() * 0x1p-23F) - 126.957F;
}

inline float fast_log2(Index count) { return fast_log2(static_cast<float>(count)); }

/// Fills a row of features from left to right.
class FeatureWriter {
 public:
  explicit FeatureWriter(float* row) : next_(row) {}

  FeatureWriter& add(std::initializer_list<float> values) {
    for (const float value : values) *next_++ = value;
    return *this;
  }

  template <class Values>
  FeatureWriter& add(const Eigen::DenseBase<Values>& values) {
    for (Index i = 0; i < values.size(); ++i) *next_++ = values[i];
    return *this;
  }

 private:
  float* next_;
};

}  // namespace trajkit::motion
