#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/parallel_for.hpp"
#include "routes/geometry/kernels/exit.hpp"

namespace trajkit {

/// How far from `step` a vertex may be and still count as one step away. It covers the rounding of
/// coordinates up to `magnitude`, and what adds up along a route of that `length`.
inline double step_tolerance(double step, double magnitude, double length) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  return std::min((1e-10 * step) + (16 * epsilon * (magnitude + length)), 1e-3 * step);
}

/// The SIT rule, a segment at a time. The anchor, the last emitted point, is kept relative to the
/// end of the segment, so that large coordinates add no drift.
template <int D>
struct Walker {
  using Place = std::array<double, D>;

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
    for (int d = 0; d < D; ++d) along[d] = to[d] - from[d];
    const auto emit_anchor = [&](double fraction) {
      Place place;
      for (int d = 0; d < D; ++d) place[d] = to[d] + (scale * direction[d]);
      emit(place, fraction);
    };
    for (;; entered = true) {
      Place anchor;
      for (int d = 0; d < D; ++d) anchor[d] = (scale * direction[d]) - (entered ? 0 : along[d]);
      const double anchor_squared = kernels::dot<D>(anchor.data(), anchor.data());
      if (anchor_squared < inner) {
        scale = 1;
        direction = anchor;
        return;
      }
      if (anchor_squared <= outer) {
        scale = 0;
        return emit_anchor(1);
      }
      const auto exit =
          kernels::find_exit<D>(scale, direction.data(), anchor.data(), along.data(), step * step,
                                [](double x) { return std::sqrt(std::max(x, 0.0)); });
      scale = exit.scaled;
      for (int d = 0; d < D; ++d) direction[d] = exit.direction(along[d]);
      emit_anchor(exit.fraction());
      if (!exit.leaves(inner)) return;
      if (!exit.leaves(kernels::long_run * kernels::long_run * inner)) continue;

      const double stride = step * std::sqrt(exit.squared);
      // The last step or two are left to the general rule.
      const auto steps = static_cast<std::int64_t>(-exit.scaled / stride) - 1;
      for (std::int64_t k = 1; k <= steps; ++k) {
        scale = exit.scaled + (static_cast<double>(k) * stride);
        emit_anchor(1 + (scale * exit.inverse));
        checkpoint.spend(4);
      }
    }
  }

  double step;
  double tolerance;
  /// A vertex whose squared distance from the anchor lies between these is one step away.
  double inner;
  double outer;
  /// The anchor is their product.
  double scale = 0;
  Place direction{};
};

}  // namespace trajkit
