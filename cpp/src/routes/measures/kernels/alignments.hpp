#pragma once

// The measures that align two sequences by filling a table, of which only one row is kept.
//
// A rule gives the table's `corner`, its borders (`top` and `side`, each from the entry before),
// an inner `cell` from its three neighbours, and the `value` of the last entry.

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

  static Cell corner() { return Doubles{}; }
  static Cell top(Cell /*before*/, const Point& /*q*/) { return all(infinity); }
  static Cell side(Cell /*before*/, const Point& /*p*/) { return all(infinity); }
  static Doubles value(Cell last) { return last; }
};

template <int D>
struct Frechet : Warping<D> {
  static Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near, Flags) {
    return max(squared_distance<D>(p, q), min(min(near.diagonal, near.left), near.up));
  }
  static Doubles value(Doubles last) { return sqrt(last); }
};

template <int D>
struct Dtw : Warping<D> {
  static Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near, Flags open) {
    return choose(open, sqrt(squared_distance<D>(p, q)), all(infinity)) +
           min(min(near.diagonal, near.left), near.up);
  }
};

/// Of alignments that cost the same, the shortest counts.
template <int D>
struct MeanDtw {
  struct Cell {
    Doubles cost, pairs;
  };
  using Point = Lanes<D>;
  static constexpr bool best_of_row = false;

  static Cell corner() { return {Doubles{}, Doubles{}}; }
  static Cell top(Cell /*before*/, const Point& /*q*/) { return {all(infinity), Doubles{}}; }
  static Cell side(Cell before, const Point& p) { return top(before, p); }
  static Cell cell(const Point& p, const Point& q, const Neighbours<Cell>& near, Flags open) {
    const Doubles cost = min(min(near.diagonal.cost, near.left.cost), near.up.cost);
    const auto pairs = [&](Cell from) {
      return choose(from.cost == cost, from.pairs, all(infinity));
    };
    return {choose(open, sqrt(squared_distance<D>(p, q)), all(infinity)) + cost,
            min(min(pairs(near.diagonal), pairs(near.left)), pairs(near.up)) + 1};
  }
  static Doubles value(Cell last) { return last.cost / last.pairs; }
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
  static Cell corner() { return Doubles{}; }
  static Doubles value(Cell last) { return last; }
};

/// Entries that a window passes over keep an earlier, smaller count. So the row's best is the
/// result.
template <int D, bool PerAxis>
struct Lcss : Matching<D, PerAxis> {
  static constexpr bool best_of_row = true;

  static Doubles top(Doubles before, const Lanes<D>& /*q*/) { return before; }
  static Doubles side(Doubles before, const Lanes<D>& /*p*/) { return before; }
  [[nodiscard]] Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near,
                             Flags open) const {
    const Doubles gain = choose(open & this->matches(p, q), all(1), Doubles{});
    return max(max(near.diagonal + gain, near.left), near.up);
  }
};

/// An entry holds i + j less the count of edits. Then leaving a point out gains nothing, putting
/// one in place of another gains 1 and a match gains 2, which takes fewer steps than counting
/// edits.
template <int D, bool PerAxis>
struct Edr : Lcss<D, PerAxis> {
  static constexpr bool best_of_row = false;

  [[nodiscard]] Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near,
                             Flags) const {
    const Doubles gain = choose(this->matches(p, q), all(2), all(1));
    return max(max(near.diagonal + gain, near.left), near.up);
  }
};

template <int D>
struct Erp {
  using Cell = Doubles;
  using Point = Lanes<D + 1>;
  static constexpr bool best_of_row = false;

  static Cell corner() { return Doubles{}; }
  static Cell top(Cell before, const Point& q) { return before + q.at[D]; }
  static Cell side(Cell before, const Point& p) { return before + p.at[D]; }
  static Cell cell(const Point& p, const Point& q, Neighbours<Cell> near, Flags) {
    return min(min(near.diagonal + sqrt(squared_distance<D>(p, q)), near.left + q.at[D]),
               near.up + p.at[D]);
  }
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
  Cell border = rule.corner();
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
