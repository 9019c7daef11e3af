#pragma once

// The measures that ignore order: each point is set against the nearest part of the other side.

#include "routes/measures/kernels/lanes.hpp"

namespace trajkit::kernels {
namespace {

/// Squared: from a point of the line to a part of the bundle, and back.
struct Gaps {
  Doubles there, back;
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
