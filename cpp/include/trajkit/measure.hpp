#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "trajkit/metric.hpp"

namespace trajkit {

/// The metric of that name, or `std::invalid_argument` with the names there are.
Metric metric_named(std::string_view name);

constexpr bool is_classical(Metric metric) { return metric > Metric::cbmed; }

/// Take the step of an argument that has one, else `suggest_step` of the reference set. For the
/// classical measures it is `NoStep`.
struct AutoStep {};
/// Compare the points as they are.
struct NoStep {};
using Step = std::variant<AutoStep, NoStep, double>;

/// Setting an option for a metric that does not have it is an error.
struct Measure {
  Metric metric = Metric::pbmed;
  Step step = AutoStep{};
  /// Also try each route reversed before it is resampled, so that a route and its reverse are 0
  /// apart. Points that are resampled already, or not at all, are reversed as they are.
  bool either_direction = false;
  /// `pbmed` only: the weight on AP, from 0 to 1e6.
  double alignment_weight = 1;
  /// `pbmed` only: the exponent on n / m, from 0 to 10.
  double length_exponent = 1;
  /// `dtw` and `lcss`: P[i] pairs with Q[j] only if |i - j| is at most this. A whole number counts
  /// points, and one between 0 and 1 is a share of n. `dtw` widens it to n - m, so that ends meet.
  std::optional<double> window = std::nullopt;
  /// Divide `dtw` by the pairs in its alignment, the shortest if several tie; divide `edr` by n.
  bool normalize = false;
  /// Points match if less than this apart for `lcss`, and at most this for `edr`. Both need it.
  std::optional<double> epsilon = std::nullopt;
  /// `lcss` and `edr` on planar points: hold each axis to `epsilon`, in place of the distance.
  bool per_axis = false;
  /// `erp` only: a point in the frame of the trajectories. The origin by default; lon/lat needs it.
  std::optional<std::vector<double>> gap = std::nullopt;
};

}  // namespace trajkit
