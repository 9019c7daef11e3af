#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "parallel_for.hpp"

namespace trajkit {

/// How far from `step` a vertex may be and still count as one step away. It covers the rounding of
/// coordinates up to `magnitude`, and what adds up along a route of that `length`.
inline double step_tolerance(double step, double magnitude, double length) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  return std::min((1e-10 * step) + (16 * epsilon * (magnitude + length)), 1e-3 * step);
}

template <class V, std::size_t D>
V dot(const std::array<V, D>& a, const std::array<V, D>& b) {
  V sum = a[0] * b[0];
  for (std::size_t d = 1; d < D; ++d) sum += a[d] * b[d];
  return sum;
}

/// Where the line of a segment leaves the circle about an anchor. V is a double, or a vector of
/// them that goes through exactly the same operations.
template <class V, std::size_t D>
struct Exit {
  /// `anchor` is relative to the end of the segment.
  template <class Root>
  Exit(const std::array<V, D>& anchor, const std::array<V, D>& along, double step_squared, Root root)
      : squared(dot(along, along)), inverse(1 / squared) {
    const auto cross = [&](std::size_t i, std::size_t j) {
      const V area = (anchor[i] * along[j]) - (anchor[j] * along[i]);
      return area * area;
    };
    V aside = cross(0, 1);
    if constexpr (D == 3) aside += cross(1, 2) + cross(2, 0);
    scaled = dot(anchor, along) + root((squared * step_squared) - aside);
  }

  /// A coordinate relative to the end. In this order, the division does not wait for the root.
  [[nodiscard]] V offset(V along) const { return scaled * (inverse * along); }
  /// The share of the segment that lies behind the place.
  [[nodiscard]] V fraction() const { return 1 + (scaled * inverse); }
  /// Whether what is left of the segment is at least this long.
  [[nodiscard]] auto leaves(V length_squared) const {
    return scaled * scaled >= length_squared * squared;
  }

  V squared;
  V inverse;
  V scaled;  ///< what is left of the segment, times its length, negated
};

/// The SIT rule, a segment at a time. The last emitted point is kept relative to the end of the
/// segment, so that large coordinates add no drift.
template <std::size_t D>
struct Walker {
  using Place = std::array<double, D>;

  /// With this many steps left on a segment, they are counted off in one go, so that rounding
  /// cannot add up along it.
  static constexpr double long_run = 8;

  Walker(double step_size, double slack)
      : step(step_size),
        tolerance(slack),
        inner((step - tolerance) * (step - tolerance)),
        outer((step + tolerance) * (step + tolerance)) {}

  /// Walks from `from`, where the last segment ended, to `to`. Calls `emit(place, fraction)` for
  /// each point of the SIT on the way, with the share of the segment that lies behind it.
  /// With `entered`, the anchor is relative to `to` already.
  template <class Emit>
  [[gnu::always_inline]] void walk(const double* from, const double* to, Checkpoint& checkpoint,
                                   Emit&& emit, bool entered = false) {
    Place along;
    for (std::size_t d = 0; d < D; ++d) {
      along[d] = to[d] - from[d];
      if (!entered) anchor[d] -= along[d];
    }
    const auto emit_anchor = [&](double fraction) {
      Place place;
      for (std::size_t d = 0; d < D; ++d) place[d] = to[d] + anchor[d];
      emit(place, fraction);
    };
    for (double reach = dot(anchor, anchor); reach >= inner; reach = dot(anchor, anchor)) {
      if (reach <= outer) {
        anchor = {};
        return emit_anchor(1);
      }
      const Exit<double, D> exit(anchor, along, step * step,
                                 [](double x) { return std::sqrt(std::max(x, 0.0)); });
      for (std::size_t d = 0; d < D; ++d) anchor[d] = exit.offset(along[d]);
      emit_anchor(exit.fraction());
      if (!exit.leaves(inner)) return;
      if (!exit.leaves(long_run * long_run * inner)) continue;

      const double length = std::sqrt(exit.squared);
      const double first = exit.scaled * exit.inverse;
      const double share = step / length;
      // The last step or two are left to the general rule.
      const auto steps = static_cast<std::int64_t>(-first / share) - 1;
      for (std::int64_t k = 1; k <= steps; ++k) {
        const double behind = first + (static_cast<double>(k) * share);
        for (std::size_t d = 0; d < D; ++d) anchor[d] = behind * along[d];
        emit_anchor(1 + behind);
        checkpoint.spend(4);
      }
    }
  }

  double step;
  double tolerance;
  /// A vertex whose squared distance from the anchor lies between these is one step away.
  double inner;
  double outer;
  Place anchor{};
};

}  // namespace trajkit
