// Dynamic time warping.

#include "routes/measures/kernels/alignments.hpp"

namespace trajkit::kernels {
namespace {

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

template <int D>
void compare(const Comparison& job, double* values) {
  if (!job.windowed)
    return (job.normalize ? by_distance<MeanDtw<D>> : by_distance<Dtw<D>>)(job, values);
  // The last points must be able to meet.
  Comparison wider = job;
  for (Index lane = 0; lane < double_lanes; ++lane) {
    wider.windows[lane] = max(job.windows[lane], abs(job.line.size - job.bundle.sizes[lane]));
  }
  (job.normalize ? by_distance<MeanDtw<D>, true> : by_distance<Dtw<D>, true>)(wider, values);
}

}  // namespace

const ClassicalMeasure table::dtw::TRAJKIT_INSTRUCTION_SET{
    double_lanes, compare<2>,     compare<3>,
    Unit::length, Growth::linear, takes_window | takes_normalize};

}  // namespace trajkit::kernels
