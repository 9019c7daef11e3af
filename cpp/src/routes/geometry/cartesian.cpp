#include "routes/geometry/cartesian.hpp"

#include <algorithm>
#include <utility>

#include "core/dispatch.hpp"
#include "core/index_list.hpp"
#include "core/memory.hpp"
#include "routes/geometry/each_trajectory.hpp"
#include "routes/geometry/storage.hpp"

namespace trajkit {

Converter::Converter(Frame frame, int dimensions, const Execution& execution)
    : frame_(frame),
      dimensions_(measured_dimensions(frame, dimensions)),
      kernel_(&kernel_for<kernels::PlaceKernel>(execution)) {}

void Converter::write(const MatrixView& points, double* to) const {
  if (frame_ == Frame::planar) {
    std::copy_n(points.data(), points.size(), to);
  } else {
    kernel_->convert(points.data(), points.rows(), points.cols(), frame_ != Frame::lonlat, to);
  }
}

MatrixView Converter::operator()(const MatrixView& points, Matrix& scratch) const {
  if (frame_ == Frame::planar) return points;
  if (scratch.rows() < points.rows()) scratch = allocate_points(points.rows(), 3);
  write(points, scratch.data());
  return {scratch.data(), points.rows(), 3};
}

SpatialPoints Converter::in_space(const MatrixView& points) const {
  SpatialPoints spatial = SpatialPoints::Zero(points.rows(), 3);
  if (dimensions_ == 3) {
    write(points, spatial.data());
  } else {
    spatial.leftCols<2>() = points;
  }
  return spatial;
}

Trajectories to_cartesian(const Trajectories& set, const Execution& execution) {
  if (set.frame() == Frame::planar) return set;
  return to_cartesian(set, numbers_below(set.size()), execution);
}

Trajectories to_cartesian(const Trajectories& set, const std::vector<Index>& chosen,
                          const Execution& execution) {
  const Converter converter(set.frame(), set.dimensions(), execution);
  const auto size = static_cast<Index>(chosen.size());
  Storage copy{{}, Indices::Zero(size + 1), {}};
  for (Index i = 0; i < size; ++i) copy.offsets[i + 1] = copy.offsets[i] + set.count(chosen[i]);
  copy.points = allocate_points(copy.offsets[size], converter.dimensions());
  copy.fill_runs("converting", 5, execution, [&](Index i, Index k, Index count, double* to) {
    converter.write({set[chosen[i]].row(k).data(), count, set.dimensions()}, to);
  });
  return std::move(copy).finish(Frame::planar, set.step());
}

Vector step_lengths(const Trajectories& set, const Execution& execution) {
  auto lengths = allocate<Vector>(static_cast<double>(set.count()), 1, "the length of each step",
                                  "take fewer trajectories");
  each_trajectory("measuring", set, 30, execution, [&](Index i, Checkpoint& checkpoint) {
    Point<3> here = cartesian_point(set[i], 0, set.frame());
    for (Index k = 0; k < set.count(i); ++k) {
      const Point<3> before = std::exchange(here, cartesian_point(set[i], k, set.frame()));
      lengths[set.offsets()[i] + k] = (here - before).norm();
      checkpoint.spend(30);
    }
  });
  return lengths;
}

}  // namespace trajkit
