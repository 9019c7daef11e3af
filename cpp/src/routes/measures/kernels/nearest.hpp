#pragma once

// The measures that ignore order: each point is set against the nearest part of the other side.

#include "routes/measures/kernels/lanes.hpp"

namespace trajkit::kernels {
namespace {

/// Squared: from a point of the line to a part of the bundle, and back.
struct Gaps {
  Doubles there, back;
};

template <int D>
struct Hausdorff {
  using Point = Lanes<D>;
  static constexpr int height = 4;

  static Gaps gaps(const Point& p, const Point& q) {
    const Doubles gap = squared_distance<D>(p, q);
    return {gap, gap};
  }

  struct Total {
    Doubles widest{};
    void add(Doubles gap, const Point& /*point*/, Flags /*real*/) { widest = max(widest, gap); }
  };
  static Doubles value(Total a, Total b) { return sqrt(max(a.widest, b.widest)); }
};

template <int D>
struct Sspd {
  using Point = Lanes<(3 * D) + 1>;
  static constexpr int height = 2;

  /// From `point` to the segment that starts at `start`.
  static Doubles to_segment(const Point& point, const Point& start) {
    Doubles away[D];
    for (int axis = 0; axis < D; ++axis) away[axis] = point.at[axis] - start.at[axis];
    Doubles along = away[0] * start.at[2 * D];
    for (int axis = 1; axis < D; ++axis) along += away[axis] * start.at[(2 * D) + axis];
    along = min(max(along, Doubles{}), all(1));
    for (int axis = 0; axis < D; ++axis) away[axis] -= along * start.at[D + axis];
    Doubles sum = away[0] * away[0];
    for (int axis = 1; axis < D; ++axis) sum += away[axis] * away[axis];
    return sum;
  }
  static Gaps gaps(const Point& p, const Point& q) { return {to_segment(p, q), to_segment(q, p)}; }

  struct Total {
    Doubles sum{}, count{};
    void add(Doubles gap, const Point& point, Flags real) {
      const Doubles weight = choose(real, point.at[3 * D], Doubles{});
      sum += weight * sqrt(gap);
      count += weight;
    }
  };
  static Doubles value(Total a, Total b) { return 0.5 * ((a.sum / a.count) + (b.sum / b.count)); }
};

/// Adds the line's points from i on to `total`, and lowers each bundle point's least gap.
template <int Height, class Rule>
void search_strip(const Comparison& job, Index i, typename Rule::Total& total) {
  using Point = typename Rule::Point;
  // A copy that the stores cannot alias.
  const Comparison own = job;
  Point p[Height];
  Doubles least[Height];
  for (int r = 0; r < Height; ++r) {
    p[r] = Point::of(own.line, i + r);
    least[r] = all(infinity);
  }
  for (Index j = 0; j < own.bundle.size; ++j) {
    const Point q = Point::of(own.bundle, j);
    Doubles back = load(cell_at<Doubles>(own, j));
#pragma GCC unroll 8
    for (int r = 0; r < Height; ++r) {
      const Gaps gaps = Rule::gaps(p[r], q);
      least[r] = min(least[r], gaps.there);
      back = min(back, gaps.back);
    }
    store(cell_at<Doubles>(own, j), back);
  }
  for (int r = 0; r < Height; ++r) total.add(least[r], p[r], ~Flags{});
}

template <class Rule>
void by_nearest(const Comparison& job, double* values) {
  for (Index j = 0; j < job.bundle.size; ++j) store(cell_at<Doubles>(job, j), all(infinity));
  typename Rule::Total of_line;
  in_strips<Rule::height>(
      job, [&](auto rows, Index i) { search_strip<decltype(rows)::count, Rule>(job, i, of_line); });

  typename Rule::Total of_bundle;
  const Doubles sizes = as_doubles(job.bundle.sizes);
  for (Index j = 0; j < job.bundle.size; ++j) {
    of_bundle.add(load(cell_at<Doubles>(job, j)), Rule::Point::of(job.bundle, j),
                  all(static_cast<double>(j)) < sizes);
  }
  store(values, Rule::value(of_line, of_bundle));
}

}  // namespace
}  // namespace trajkit::kernels
