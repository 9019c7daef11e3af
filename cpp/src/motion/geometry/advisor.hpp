#pragma once

// The three questions that the judge answers. Any change to their inputs needs the judge to be
// trained again; see docs/segmenting.md.

#include <array>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <vector>

#include "motion/members.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// Each question has a perceptron with two hidden layers, whose output is a logit.
struct Shape {
  Index inputs, first, second;
};

enum Question : std::uint8_t {
  is_stray,    ///< does this track belong to no motion?
  are_one,     ///< are these two groups one motion?
  belongs_to,  ///< does this track belong to this motion, rather than to none?
  question_count
};

inline constexpr std::array<Shape, question_count> shapes{
    {{28, 32, 32}, {98, 96, 64}, {41, 32, 32}}};

/// Tracks of the scene that a row of inputs is about: one or two sets.
using Subject = std::array<Members, 2>;

class Advisor {
 public:
  Advisor() = default;
  Advisor(const Advisor&) = delete;
  Advisor& operator=(const Advisor&) = delete;
  virtual ~Advisor() = default;

  /// A logit for each row. Only training asks for a row's subject.
  [[nodiscard]] virtual Eigen::VectorXf answer(
      Question question, const FloatMatrix& inputs,
      const std::function<Subject(Index row)>& subject) const = 0;
};

/// Within 0.05 of the base-2 logarithm, which is as much as the judge needs.
inline float rough_log(float value) {
  const float least = 1e-9F;
  value += least;
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (static_cast<float>(bits) * 0x1p-23F) - 126.957F;
}

inline Eigen::Array4f rough_logs(const Eigen::Array4f& values) {
  const Eigen::Array4f above = values + 1e-9F;
  Eigen::Array4i bits;
  std::memcpy(bits.data(), above.data(), sizeof bits);
  return (bits.cast<float>() * 0x1p-23F) - 126.957F;
}

inline float rough_log(Index count) { return rough_log(static_cast<float>(count)); }

/// Fills a row of inputs from left to right.
class Inputs {
 public:
  explicit Inputs(float* row) : next_(row) {}

  Inputs& add(std::initializer_list<float> values) {
    for (const float value : values) *next_++ = value;
    return *this;
  }

  template <class Values>
  Inputs& add(const Eigen::DenseBase<Values>& values) {
    for (Index i = 0; i < values.size(); ++i) *next_++ = values[i];
    return *this;
  }

 private:
  float* next_;
};

}  // namespace trajkit::motion
