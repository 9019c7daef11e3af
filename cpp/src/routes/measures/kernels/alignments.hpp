#pragma once

// The measures that align two sequences by filling a table, of which only one row is kept.
//
// The table's corner is zero. A rule gives its borders (`top` and `side`, each from the entry
// before), an inner `cell` from its three neighbours, and the `value` of the last entry.

#include "routes/measures/kernels/lanes.hpp"

namespace trajkit::kernels {
namespace {

template <class Cell>
struct Neighbours {
  Cell diagonal, up, left;
};

/// For rules under which every point has a partner, so that no alignment follows a border.
template <int D>
struct Warping {
  using Cell = Doubles;
  using Point = Lanes<D>;
  static constexpr bool best_of_row = false;

  static Cell top(Cell /*before*/, const Point& /*q*/) { return all(infinity); }
  static Cell side(Cell /*before*/, const Point& /*p*/) { return all(infinity); }
  static Doubles value(Cell last) { return last; }
};

/// For rules that count points which match.
template <int D, bool PerAxis>
struct Matching {
  using Cell = Doubles;
  using Point = Lanes<D>;
  Doubles threshold;

  [[nodiscard]] Flags matches(const Point& p, const Point& q) const {
    if constexpr (!PerAxis) return squared_distance<D>(p, q) <= threshold;
    Doubles widest = abs(p.at[0] - q.at[0]);
    for (int axis = 1; axis < D; ++axis) widest = max(widest, abs(p.at[axis] - q.at[axis]));
    return widest <= threshold;
  }
  static Cell top(Cell before, const Point& /*q*/) { return before; }
  static Cell side(Cell before, const Point& /*p*/) { return before; }
  static Doubles value(Cell last) { return last; }
};

/// Fills columns `begin` to `end` of the rows from i on.
template <int Height, bool Windowed, class Rule>
void fill_strip(const Rule rule, const Comparison& job, Index i, Index begin, Index end) {
  using Cell = typename Rule::Cell;
  using Point = typename Rule::Point;
  // Copies that the stores cannot alias.
  const Comparison own = job;
  const Doubles windows = Windowed ? as_doubles(job.windows) : Doubles{};

  Point p[Height];
  Cell left[Height];
  Cell diagonal = load<Cell>(cell_at<Cell>(own, begin));
  for (int r = 0; r < Height; ++r) {
    p[r] = Point::of(own.line, i + r);
    left[r] = rule.side(r == 0 ? diagonal : left[r - 1], p[r]);
  }
  store(cell_at<Cell>(own, begin), left[Height - 1]);

  Doubles lead = all(static_cast<double>(begin - i));
  for (Index j = begin; j < end; ++j, lead += 1) {
    const Point q = Point::of(own.bundle, j);
    const auto above = load<Cell>(cell_at<Cell>(own, j + 1));
    Cell up = above;
#pragma GCC unroll 8
    for (int r = 0; r < Height; ++r) {
      const Flags open = Windowed ? abs(lead - r) <= windows : ~Flags{};
      up = rule.cell(p[r], q, {diagonal, up, left[r]}, open);
      diagonal = left[r];
      left[r] = up;
    }
    store(cell_at<Cell>(own, j + 1), up);
    diagonal = above;
  }
}

template <bool Windowed, class Rule>
void align(const Rule& rule, const Comparison& job, double* values) {
  using Cell = typename Rule::Cell;
  const Index n = job.bundle.size;
  Cell border{};
  store(cell_at<Cell>(job, 0), border);
  for (Index j = 0; j < n; ++j) {
    border = rule.top(border, Rule::Point::of(job.bundle, j));
    store(cell_at<Cell>(job, j + 1), border);
  }

  Index widest = 0;
  for (const Index window : job.windows) widest = max(widest, window);
  in_strips<4>(job, [&](auto rows, Index i) {
    const Index begin = Windowed ? min(max<Index>(i - widest, 0), n) : 0;
    const Index end = Windowed ? min(i + rows.count + widest, n) : n;
    fill_strip<decltype(rows)::count, Windowed>(rule, job, i, begin, end);
  });

  for (Index lane = 0; lane < double_lanes; ++lane) {
    const auto value_at = [&](Index j) {
      return rule.value(load<Cell>(cell_at<Cell>(job, j)))[lane];
    };
    values[lane] = value_at(job.bundle.sizes[lane]);
    for (Index j = 1; Windowed && Rule::best_of_row && j < job.bundle.sizes[lane]; ++j) {
      values[lane] = max(values[lane], value_at(j));
    }
  }
}

template <class Rule, bool Windowed = false>
void by_distance(const Comparison& job, double* values) {
  align<Windowed>(Rule{}, job, values);
}

template <class Rule, bool Windowed = false>
void by_matches(const Comparison& job, double* values) {
  Rule rule;
  rule.threshold = all(job.threshold);
  align<Windowed>(rule, job, values);
}

}  // namespace
}  // namespace trajkit::kernels
