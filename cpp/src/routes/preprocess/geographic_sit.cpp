#include <algorithm>
#include <array>

#include "routes/geometry/earth.hpp"
#include "routes/preprocess/sit.hpp"
#include "routes/preprocess/walker.hpp"

namespace trajkit {
namespace {

using kernels::interpolate;

// Segments are halved along the surface down to a kilometre, where a chord sags by 2 cm, or to an
// eighth of the step, so that the pieces never far outnumber the points written.
constexpr double finest_piece = 1000;
constexpr double pieces_per_step = 8;

/// A place on one segment of the input.
struct Knot {
  Point<3> surface;
  Point<3> measured;  ///< at its height, if that counts
  double fraction;
};

double height_of(const MatrixView& points, Index row, Frame frame) {
  return frame == Frame::lonlat_elevation ? points(row, 2) : 0;
}

class GeographicSit {
 public:
  GeographicSit(SitTask& task, const kernels::WalkBuffers& buffers, Frame frame, double step,
                const kernels::PlaceKernel& kernel, Checkpoint& checkpoint)
      : task_(task),
        buffers_(buffers),
        points_(buffers.points, task.last_row + 1, buffers.dimensions),
        frame_(frame),
        kernel_(kernel),
        checkpoint_(checkpoint),
        walker_(step, task.tolerance),
        longest_piece_(std::max(finest_piece, step / pieces_per_step)) {}

  void run() {
    Knot from = knot_at(task_.first_row);
    for (row_ = task_.first_row + 1; row_ < points_.rows(); ++row_) {
      const Knot to = knot_at(row_);
      from.fraction = 0;
      walk(from, to);
      from = to;
    }
    write_degrees();
  }

 private:
  [[nodiscard]] Knot knot_at(Index row) const {
    const Point<3> surface = earth::position(points_(row, 0), points_(row, 1), 0);
    const double height = height_of(points_, row, frame_);
    return {surface,
            height == 0 ? surface : earth::position(points_(row, 0), points_(row, 1), height), 1};
  }

  // The surface point nearest to the middle of a chord is very close to the geodesic's middle.
  // NOLINTNEXTLINE(misc-no-recursion): halving 20,000 km down to 1 km is 15 deep.
  void walk(const Knot& from, const Knot& to) {
    if ((to.surface - from.surface).squaredNorm() > longest_piece_ * longest_piece_) {
      // From pole to pole, the surface point nearest to the middle would be one of the two.
      const bool on_axis = from.surface.head<2>().isZero(0) && to.surface.head<2>().isZero(0);
      const Point<3> normal = on_axis ? earth::position(points_(row_, 0), 0, 0).normalized()
                                      : earth::normal_under(0.5 * (from.surface + to.surface));
      const double fraction = 0.5 * (from.fraction + to.fraction);
      const double height = interpolate(height_of(points_, row_ - 1, frame_),
                                        height_of(points_, row_, frame_), fraction);
      const Knot middle{earth::position(normal, 0), earth::position(normal, height), fraction};
      walk(from, middle);
      walk(middle, to);
      return;
    }
    checkpoint_.spend(100);
    walker_.walk(from.measured.data(), to.measured.data(), checkpoint_,
                 [&](const auto& place, double share) {
                   write(point<3>(place.data()), interpolate(from.fraction, to.fraction, share));
                 });
  }

  void write(const Point<3>& place, double fraction) {
    double* to = buffers_.out_points + (task_.out_row * points_.cols());
    for (int axis = 0; axis < 3; ++axis) pending_[axis][waiting_] = place[axis];
    pending_rows_[waiting_] = row_;
    if (points_.cols() == 3) to[2] = interpolate(points_(row_ - 1, 2), points_(row_, 2), fraction);
    if (buffers_.times != nullptr) {
      buffers_.out_times[task_.out_row] =
          interpolate(buffers_.times[row_ - 1], buffers_.times[row_], fraction);
    }
    ++task_.out_row;
    if (++waiting_ == batch) write_degrees();
    checkpoint_.spend(100);
  }

  void write_degrees() {
    if (waiting_ == 0) return;
    auto& [x, y, z] = pending_;
    for (auto& axis : pending_) std::fill(axis.begin() + waiting_, axis.end(), axis[0]);
    kernel_.to_normals(x.data(), y.data(), z.data(), waiting_);
    for (Index i = 0; i < waiting_; ++i) {
      double* to = buffers_.out_points + ((task_.out_row - waiting_ + i) * points_.cols());
      const Point<2> degrees = earth::degrees({x[i], y[i], z[i]});
      // Longitudes keep the range that the input uses.
      const Index row = pending_rows_[i];
      const auto [west, east] = std::minmax({points_(row - 1, 0), points_(row, 0)});
      to[0] = degrees[0];
      if (east > 180 && degrees[0] < 0) to[0] += 360;
      if (west < -180 && degrees[0] > 0) to[0] -= 360;
      to[1] = degrees[1];
    }
    waiting_ = 0;
  }

  SitTask& task_;
  const kernels::WalkBuffers& buffers_;
  MatrixView points_;
  Frame frame_;
  const kernels::PlaceKernel& kernel_;
  Checkpoint& checkpoint_;
  Walker<3> walker_;
  double longest_piece_;
  Index row_ = 0;
  // Points wait to be turned into degrees in vector lanes, each with the row that ends its segment.
  static constexpr Index batch = 32;
  std::array<std::array<double, batch>, 3> pending_{};
  std::array<Index, batch> pending_rows_{};
  Index waiting_ = 0;
};

}  // namespace

double geographic_length(const MatrixView& points, Frame frame, Checkpoint& checkpoint) {
  // The ellipsoid's tightest curvature, and the rounding of an Earth-centred position.
  constexpr double min_radius = 6.33e6;
  constexpr double rounding = 1e-8;
  double length = 0;
  Point<3> from = earth::position(points(0, 0), points(0, 1), 0);
  for (Index row = 1; row < points.rows(); ++row) {
    const Point<3> to = earth::position(points(row, 0), points(row, 1), 0);
    const auto [low, high] =
        std::minmax({height_of(points, row - 1, frame), height_of(points, row, frame)});
    length += (earth::longest_way((to - from).norm()) * (1 + (std::max(high, 0.0) / min_radius))) +
              (high - low) + rounding;
    from = to;
    checkpoint.spend(50);
  }
  return length;
}

void geographic_sit(SitTask& task, const kernels::WalkBuffers& buffers, Frame frame, double step,
                    const kernels::PlaceKernel& kernel, Checkpoint& checkpoint) {
  GeographicSit(task, buffers, frame, step, kernel, checkpoint).run();
}

}  // namespace trajkit
