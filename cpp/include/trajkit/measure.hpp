#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

namespace trajkit {

/// For P of m points and Q of n >= m, let E(s) be the sum of |P[i] - Q[s + i]|^2, and AP(s) the
/// sum of squared distances from the points of Q that are left over to the nearer end of P.
/// None of the measures obeys the triangle inequality.
enum class Metric : std::uint8_t {
  pbmed,  ///< sqrt(min (E + AP) / n) * n / m: a score for whole routes
  bmed,   ///< sqrt(min E / m): a length, for a part against a whole
  cbmed,  ///< `bmed` over real offsets, with Q interpolated linearly
};

/// The metric of that name, or `std::invalid_argument` with the names there are.
Metric metric_named(std::string_view name);

/// Take the step of an argument that has one, else `suggest_step` of the reference set.
struct AutoStep {};
/// Compare the points as they are.
struct NoStep {};
using Step = std::variant<AutoStep, NoStep, double>;

struct Measure {
  Metric metric = Metric::pbmed;
  Step step = AutoStep{};
  /// Also try the shorter route's resampled points in reverse order.
  bool either_direction = false;
  /// `pbmed` only: the weight on AP, from 0 to 1e6.
  double alignment_weight = 1;
  /// `pbmed` only: the exponent on n / m, from 0 to 10.
  double length_exponent = 1;
};

}  // namespace trajkit
