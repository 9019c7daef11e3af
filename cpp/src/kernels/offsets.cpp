// Compiled once for each instruction set, with TRAJKIT_INSTRUCTION_SET as its name.

#include "kernels/screen.hpp"

namespace trajkit::kernels {
namespace {

// The screen's table costs about as much as bisecting this many parts.
constexpr Index min_screened_parts = 3;
// Each half needs two points to have a slope.
constexpr Index min_screened_size = 4;
// Bisection visits two offsets in any case.
constexpr Index min_screened_offsets = 3;

template <int D>
void least_costs(const Route& route, const Parts& parts, Objective objective,
                 const Workspace& workspace, double* roots) {
  const Index offsets = route.size - parts.size + 1;
  if (route.prefix.data == nullptr || parts.count < min_screened_parts ||
      parts.size < min_screened_size || offsets < min_screened_offsets) {
    for (Index i = 0; i < parts.count; ++i) {
      Minimum<D> minimum{&route, parts.points[i], parts.size, objective, infinity};
      bisect(minimum, parts, i, 0, offsets - 1, workspace);
      roots[i] = minimum.least;
    }
  } else if (objective.weight == 0) {
    Screen<D, false>(route, parts, objective, workspace).run(roots);
  } else {
    Screen<D, true>(route, parts, objective, workspace).run(roots);
  }
  for (Index i = 0; i < parts.count; i += double_lanes) store(roots + i, sqrt(load(roots + i)));
}

template <int D>
constexpr Kernels kernels{least_costs<D>, cost_at<D>, cost_after<D>};

}  // namespace

extern const InstructionSet TRAJKIT_INSTRUCTION_SET{kernels<2>, kernels<3>};

}  // namespace trajkit::kernels
