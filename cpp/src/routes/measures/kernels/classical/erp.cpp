// Edit distance with real penalty.

#include "routes/measures/kernels/alignments.hpp"

namespace trajkit::kernels {
namespace {

template <int D>
struct Erp {
  using Cell = Doubles;
  using Point = Lanes<D + 1>;
  static constexpr bool best_of_row = false;

  static Cell top(Cell before, const Point& q) { return before + q.at[D]; }
  static Cell side(Cell before, const Point& p) { return before + p.at[D]; }
  static Cell cell(const Point& p, const Point& q, Neighbours<Cell> near, Flags) {
    return min(min(near.diagonal + sqrt(squared_distance<D>(p, q)), near.left + q.at[D]),
               near.up + p.at[D]);
  }
  static Doubles value(Cell last) { return last; }
};

}  // namespace

const ClassicalMeasure table::erp::TRAJKIT_INSTRUCTION_SET{
    double_lanes, by_distance<Erp<2>>, by_distance<Erp<3>>, Unit::none, Growth::none, takes_gap};

}  // namespace trajkit::kernels
