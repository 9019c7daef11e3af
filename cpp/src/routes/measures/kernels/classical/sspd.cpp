// The symmetrised segment-path distance.

#include "routes/measures/kernels/nearest.hpp"

namespace trajkit::kernels {
namespace {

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

}  // namespace

const ClassicalMeasure table::sspd::TRAJKIT_INSTRUCTION_SET{
    double_lanes, by_nearest<Sspd<2>>, by_nearest<Sspd<3>>,
    Unit::length, Growth::none,        ignores_direction | uses_segments};

}  // namespace trajkit::kernels
