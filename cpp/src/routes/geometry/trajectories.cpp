#include "trajkit/trajectories.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/memory.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/point.hpp"
#include "routes/geometry/storage.hpp"
#include "trajkit/errors.hpp"

namespace trajkit {
namespace {

// Both -180 to 180 and 0 to 360 are in common use.
constexpr double max_longitude = 360;
constexpr double max_latitude = 90;
// Well inside this depth, a point would be on the far side of the Earth's centre.
constexpr double max_elevation = 1e6;
constexpr Index rows_at_once = 1 << 18;

Point<3> limits_of(Frame frame) {
  if (frame == Frame::planar) return Point<3>::Constant(max_coordinate);
  return {max_longitude, max_latitude, frame == Frame::lonlat ? max_coordinate : max_elevation};
}

/// What is wrong with a point that has failed the check.
std::string fault_of(const Buffers& data, Index row) {
  const Eigen::Map<const Vector> values(data.points + (row * data.dimensions), data.dimensions);
  std::string shown = " (" + text(values[0]);
  for (Index d = 1; d < values.size(); ++d) shown += ", " + text(values[d]);
  shown += ')';
  if (!values.allFinite()) return "is not finite" + shown;
  if (data.frame != Frame::planar) {
    if (std::abs(values[0]) > max_longitude) {
      return "has longitude " + text(values[0]) + ", outside -360 to 360" + shown;
    }
    if (std::abs(values[1]) > max_latitude) {
      return "has latitude " + text(values[1]) + ", outside -90 to 90; longitude comes first" +
             shown;
    }
  }
  const double limit = limits_of(data.frame)[2];
  if (values.cwiseAbs().maxCoeff() > limit) {
    return "has a coordinate larger than the limit of " + text(limit) + shown;
  }
  return "has a time that is not finite";
}

/// The first row from `begin` on that breaks a rule, or `end`.
template <int D>
Index first_fault(const Buffers& data, Index begin, Index end) {
  const Point<D> limits = limits_of(data.frame).head<D>();
  for (Index row = begin; row < end; ++row) {
    const bool inside = (point<D>(data.points + (row * D)).array().abs() <= limits.array()).all();
    if (!inside || (data.times != nullptr && std::isinf(data.times[row]))) return row;
  }
  return end;
}

void validate(const Buffers& data, const Execution& execution) {
  require(data.dimensions == 2 || data.dimensions == 3, "points have ", data.dimensions,
          " coordinates; they must have 2 or 3");
  require(data.frame != Frame::lonlat_elevation || data.dimensions == 3,
          "elevation was asked for, but the points have no third column");
  require(data.size >= 0 && data.offsets != nullptr && data.offsets[0] == 0 &&
              (data.size == 0 || data.points != nullptr),
          "a set needs points, and size + 1 offsets that start at 0");
  if (data.step) check_step(*data.step);
  for (Index i = 0; i < data.size; ++i) {
    if (data.offsets[i + 1] <= data.offsets[i]) throw InvalidTrajectory(i, "it has no points");
    const Index count = data.offsets[i + 1] - data.offsets[i];
    require<TooLarge>(count <= max_points, "trajectory ", i, " has ", count,
                      " points, and the limit is ", max_points, "; split it");
  }
  // One thread, so that the fault reported is always the first. The pass is bound by memory.
  const auto check = [&](Index begin, Index end) {
    const Index row =
        data.dimensions == 2 ? first_fault<2>(data, begin, end) : first_fault<3>(data, begin, end);
    if (row == end) return;
    const Index i =
        std::upper_bound(data.offsets, data.offsets + data.size, row) - data.offsets - 1;
    throw InvalidTrajectory(i, message("point ", row - data.offsets[i], " ", fault_of(data, row)));
  };
  const Index rows = data.offsets[data.size];
  if (rows <= rows_at_once) return check(0, rows);
  parallel_for({"checking", (rows + rows_at_once - 1) / rows_at_once}, execution,
               [&](Index task, Checkpoint&) {
                 check(task * rows_at_once, std::min(rows, (task + 1) * rows_at_once));
               });
}

Storage concatenate(const std::vector<Matrix>& arrays) {
  const auto size = static_cast<Index>(arrays.size());
  const Index dimensions = arrays.empty() ? 2 : arrays[0].cols();
  Storage storage{{}, Indices::Zero(size + 1), {}};
  for (Index i = 0; i < size; ++i) {
    const Index columns = arrays[i].cols();
    if (arrays[i].size() == 0) throw InvalidTrajectory(i, "it has no points");
    if (columns != dimensions || columns < 2 || columns > 3) {
      throw InvalidTrajectory(
          i, message("it has ", columns,
                     " columns; all must have 2, or all 3, with a row for each point"));
    }
    storage.offsets[i + 1] = storage.offsets[i] + arrays[i].rows();
  }
  storage.points = allocate_points(storage.offsets[size], dimensions);
  for (Index i = 0; i < size; ++i) {
    storage.points.middleRows(storage.offsets[i], arrays[i].rows()) = arrays[i];
  }
  return storage;
}

Buffers buffers_of(const MatrixView& points, const IndicesView& offsets, Frame frame) {
  require(offsets.size() > 0 && offsets[offsets.size() - 1] == points.rows() && points.cols() <= 3,
          "points has ", points.rows(), " rows of ", points.cols(),
          "; it needs a row of 2 or 3 for each point, and offsets must end with their count");
  const auto dimensions = static_cast<int>(points.cols());
  return {points.data(), offsets.data(), nullptr, offsets.size() - 1, dimensions, frame};
}

}  // namespace

Trajectories::Trajectories(const std::vector<Matrix>& arrays, Frame frame)
    : Trajectories(concatenate(arrays).finish(frame, std::nullopt)) {
  validate(data_, {});
}

Trajectories::Trajectories(const Buffers& buffers, const Execution& execution) : data_(buffers) {
  validate(data_, execution);
}

Trajectories::Trajectories(const MatrixView& points, const IndicesView& offsets, Frame frame)
    : Trajectories(buffers_of(points, offsets, frame)) {}

Trajectories Trajectories::owning(Matrix points, Indices offsets, Frame frame) {
  validate(buffers_of({points.data(), points.rows(), points.cols()},
                      {offsets.data(), offsets.size()}, frame),
           {});
  return Storage{std::move(points), std::move(offsets), {}}.finish(frame, std::nullopt);
}

}  // namespace trajkit
