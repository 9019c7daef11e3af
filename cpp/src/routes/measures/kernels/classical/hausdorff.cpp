// The Hausdorff distance between two sets of points.

#include "routes/measures/kernels/nearest.hpp"

namespace trajkit::kernels {
namespace {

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

}  // namespace

const ClassicalMeasure table::hausdorff::TRAJKIT_INSTRUCTION_SET{
    double_lanes, by_nearest<Hausdorff<2>>, by_nearest<Hausdorff<3>>, Unit::length,
    Growth::none, ignores_direction};

}  // namespace trajkit::kernels
