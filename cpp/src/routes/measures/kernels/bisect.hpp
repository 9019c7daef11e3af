#pragma once

// Finds the best offset of one pair by bisection, whatever the shape of the routes.
//
// Let T(s) = E(s) + AP(s). Summing by parts gives
//     T(s + 1) - 2 T(s) + T(s - 1) = 2 * sum of (P[i + 1] - P[i]) . (Q[s + i + 1] - Q[s + i]),
// which is at most 2 k, with k = (m - 1) r^2 on a SIT. So between two offsets a and b,
//     T(s) >= the chord from T(a) to T(b), less k (s - a) (b - s).
// The cost is T + (weight - 1) AP, and AP is known exactly. The bound tightens with the square of
// b - a and does not depend on how far apart the routes are or how often they loop.
//
// It also holds if T(a) and T(b) are only bounded from below. Long parts are therefore compared by
// their coarse copies first, at an eighth of the cost, and in full only where that leaves a chance.

#include "routes/measures/kernels/costs.hpp"

namespace trajkit::kernels {
namespace {

template <int D>
class Bisection {
 public:
  Bisection(Minimum<D>& minimum, const double* coarse, double segment_norm,
            const Workspace& workspace)
      : minimum_(minimum),
        coarse_(minimum.route->coarse.data == nullptr ? nullptr : coarse),
        route_(*minimum.route),
        workspace_(workspace),
        excess_(minimum.objective.weight - 1),
        curvature_(segment_norm * __builtin_sqrt(min(static_cast<double>(minimum.size - 1) *
                                                         route_.longest_squared,
                                                     route_.sum_squared))),
        // Ten times the worst rounding of a sum of n terms.
        tolerance_(1e-15 * static_cast<double>(route_.size + 64) * (2 + abs(excess_))) {}

  /// Brings the minimum down to that of offsets `first` to `last`. Spans are taken breadth first,
  /// so that a good minimum is known before any of them is cut fine.
  void run(Index first, Index last) {
    if (first == last) {
      visit(first);
      return;
    }
    const Index capacity = ((last - first) / 2) + 2;
    Index taken = 0;
    Index added = 0;
    const auto add = [&](const Span& span) {
      if (span.first > span.last) return;
      workspace_.spans[added] = span;
      if (++added == capacity) added = 0;
    };
    Span whole{first, last, first + 1, last - 1, 0, 0};
    const Estimate at_first = estimate(first);
    const Estimate at_last = estimate(last);
    // The better end goes first, and often spares the other its visit.
    const bool last_is_better = at_last.cost < at_first.cost;
    if (last_is_better) whole.right_total = settle(last, at_last);
    whole.left_total = settle(first, at_first);
    if (!last_is_better) whole.right_total = settle(last, at_last);
    add(whole);
    while (taken != added && minimum_.least > 0) {
      Span span = workspace_.spans[taken];
      if (++taken == capacity) taken = 0;
      if (!(excess_ == 0 ? narrow<false>(span) : narrow<true>(span))) continue;
      const Index middle = (span.first + span.last) / 2;
      const double total = settle(middle, estimate(middle));
      add({span.left, middle, span.first, middle - 1, span.left_total, total});
      add({middle, span.right, middle + 1, span.last, total, span.right_total});
    }
    workspace_.spend(workspace_.checkpoint, work_ + last - first);
  }

 private:
  /// Returns T at the offset.
  double visit(Index offset) {
    spend(minimum_.size);
    const double cost = minimum_.visit(offset);
    return excess_ == 0 ? cost
                        : cost - (excess_ * overhang_at(offset, static_cast<double>(offset)));
  }

  /// Lower bounds on the cost and on T.
  struct Estimate {
    double cost = 0;
    double total = 0;
  };

  Estimate estimate(Index offset) {
    if (coarse_ == nullptr) return {};
    const Index m = minimum_.size;
    const Index blocks = m / coarse_block;
    const Index covered = blocks * coarse_block;
    spend(blocks);
    const double* coarse_window = route_.coarse.data +
                                  ((offset % coarse_block) * route_.coarse.stride) +
                                  (offset / coarse_block * 2 * D);
    const double lines = squared_distance(coarse_, coarse_window, blocks * 2 * D);
    const double rest = squared_distance(
        minimum_.part + (covered * D), route_.points + ((offset + covered) * D), (m - covered) * D);
    // With an error of e a point, (root - e sqrt(m))^2 >= (1 - h) root^2 - m e^2 / h for any h.
    constexpr double h = 1e-9;
    const double rounding =
        static_cast<double>(m) * route_.coarse_error * route_.coarse_error * (1 / h);
    const double window = max(((1 - h) * lines) - rounding, 0.0) + rest;
    const double overhang = overhang_at(offset, static_cast<double>(offset));
    return {window + (minimum_.objective.weight * overhang), window + overhang};
  }

  /// Visits the offset unless the estimate rules it out. Returns a lower bound on T.
  double settle(Index offset, Estimate bound) {
    return bound.cost * (1 - tolerance_) <= minimum_.limit() ? visit(offset) : bound.total;
  }

  void spend(Index work) {
    work_ += work + 32;
    if (work_ > (1 << 18)) {
      workspace_.spend(workspace_.checkpoint, work_);
      work_ = 0;
    }
  }

  template <class V>
  [[nodiscard]] V overhang_at(Index offset, V heads) const {
    return overhang<D>(route_, minimum_.part, minimum_.size, offset, heads);
  }

  /// Drops the offsets that the bound rules out from both ends. Returns whether any are left.
  template <bool with_overhang>
  bool narrow(Span& span) const {
    const auto width = static_cast<double>(span.right - span.left);
    const double slope = ((span.right_total - span.left_total) / width) - (curvature_ * width);
    const double rounding =
        tolerance_ * (span.left_total + span.right_total + (curvature_ * width * width));
    const Doubles headroom = Doubles{} + (minimum_.limit() + rounding - span.left_total);
    // A bit for each open offset in the vector from `start` on.
    const auto open = [&](Index start, Doubles offsets) {
      const Doubles steps = offsets - static_cast<double>(span.left);
      Doubles bound = steps * (slope + (curvature_ * steps));
      if constexpr (with_overhang) bound += excess_ * overhang_at(start, offsets);
      return lane_bits(bound <= headroom);
    };
    Index first = span.first;
    unsigned bits = 0;
    for (Doubles offsets = count_from(first); (bits = open(first, offsets)) == 0;
         offsets += double_lanes) {
      first += double_lanes;
      if (first > span.last) return false;
    }
    span.first = first + __builtin_ctz(bits);
    if (span.first > span.last) return false;
    Index start = span.last - double_lanes + 1;
    for (Doubles offsets = count_from(start); start > first; offsets -= double_lanes) {
      if (const unsigned later = open(start, offsets); later != 0) {
        span.last = start + highest_bit(later);
        return true;
      }
      start -= double_lanes;
    }
    span.last = min(span.last, first + highest_bit(bits));
    return true;
  }

  static Index highest_bit(unsigned bits) { return 31 - __builtin_clz(bits); }

  Minimum<D>& minimum_;
  const double* coarse_;
  const Route& route_;
  const Workspace& workspace_;
  double excess_;
  double curvature_;
  double tolerance_;
  Index work_ = 0;
};

template <int D>
void bisect(Minimum<D>& minimum, const Parts& parts, Index part, Index first, Index last,
            const Workspace& workspace) {
  const auto segment_norm = load<double>(parts.summaries, summary::segment_norm, part);
  Bisection<D>(minimum, parts.coarse[part], segment_norm, workspace).run(first, last);
}

}  // namespace
}  // namespace trajkit::kernels
