// The best offset of each pair: by `OffsetFilter` where there are several parts of one size, else
// by bisection. A route of noise is scanned.

#include "routes/measures/kernels/offset_filter.hpp"
#include "routes/measures/kernels/scan.hpp"

namespace trajkit::kernels {
namespace {

// The offset filter's table costs about as much as bisecting this many parts.
constexpr Index min_filtered_parts = 3;
// Each half needs two points to have a slope.
constexpr Index min_filtered_size = 4;
// Bisection visits two offsets in any case.
constexpr Index min_filtered_offsets = 3;

template <int D>
void distances(const Route& route, const Parts& parts, Objective objective, Scale scale,
               const Workspace& workspace, double* values) {
  const Index offsets = route.size - parts.size + 1;
  if (route.axes != nullptr) {
    for (Index i = 0; i < parts.count; ++i) {
      Minimum<D> minimum{&route, parts.points[i], parts.size, objective, infinity};
      scan(minimum, workspace);
      values[i] = minimum.least;
    }
  } else if (route.prefix.data == nullptr || parts.count < min_filtered_parts ||
             parts.size < min_filtered_size || offsets < min_filtered_offsets) {
    for (Index i = 0; i < parts.count; ++i) {
      Minimum<D> minimum{&route, parts.points[i], parts.size, objective, infinity};
      bisect(minimum, parts, i, 0, offsets - 1, workspace);
      values[i] = minimum.least;
    }
  } else if (objective.weight == 0) {
    OffsetFilter<D, false>(route, parts, objective, workspace).run(values);
  } else {
    OffsetFilter<D, true>(route, parts, objective, workspace).run(values);
  }
  for (Index i = 0; i < parts.count; i += double_lanes) {
    store(values + i, sqrt(load(values + i) / scale.divisor) * scale.factor);
  }
}

template <int D>
double least_cost(const Route& route, const Part& part, Objective objective, double ceiling,
                  const Workspace& workspace) {
  Minimum<D> minimum{&route, part.points, part.size, objective, ceiling};
  Bisection<D>(minimum, part.coarse, part.segment_norm, workspace).run(0, route.size - part.size);
  return minimum.least;
}

template <int D>
constexpr OffsetSearch kernels{distances<D>, least_cost<D>, cost_at<D>, cost_after<D>};

}  // namespace

const OffsetKernels OffsetKernels::TRAJKIT_INSTRUCTION_SET{kernels<2>, kernels<3>};

}  // namespace trajkit::kernels
