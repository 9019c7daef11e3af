// Walks the trajectories of a batch in the lanes of the kernel. Its rare cases, and the last few
// trajectories, go through `Walker`, which gives the same bits.

#include <algorithm>
#include <array>
#include <limits>

#include "routes/geometry/point.hpp"
#include "routes/preprocess/sit.hpp"
#include "routes/preprocess/walker.hpp"

namespace trajkit {
namespace {

using kernels::walk_lanes;

// Segments between two calls of the checkpoint.
constexpr Index segments_per_check = 4096;
// A turn of all lanes costs about as much as this many scalar steps.
constexpr Index min_busy_lanes = 4;
// Rare cases come in runs, as on a grid, so the scalar walker keeps a lane for this many segments.
constexpr Index scalar_segments = 8;

/// A walk in progress, on the segment that ends at `row`.
template <int D>
struct Walk {
  SitTask* task;
  Walker<D> walker;
  Index row;
  bool entered;

  [[nodiscard]] bool done() const { return row > task->last_row; }
};

template <int D, bool timed>
class PlanarSits {
 public:
  PlanarSits(std::vector<SitTask>& tasks, const kernels::WalkBuffers& buffers, double step,
             Checkpoint& checkpoint)
      : tasks_(tasks), buffers_(buffers), step_(step), checkpoint_(checkpoint) {}

  void run(const kernels::WalkKernel& kernel) {
    for (Index lane = 0; lane < walk_lanes; ++lane) refill(lane);
    while (busy_ >= min_busy_lanes) {
      const unsigned needs_scalar = kernel.walk(walks_, buffers_, segments_per_check / walk_lanes);
      checkpoint_.spend(segments_per_check);
      for (Index lane = 0; lane < walk_lanes; ++lane) {
        if ((needs_scalar >> lane & 1U) == 0) continue;
        Walk<D> walk = take(lane);
        advance(walk, scalar_segments);
        if (walk.done()) {
          refill(lane);
        } else {
          put(lane, walk);
        }
      }
    }
    for (Index lane = 0; lane < walk_lanes; ++lane) {
      if (walks_.active[lane] == 0) continue;
      for (Walk<D> walk = take(lane); !walk.done();) advance(walk, segments_per_check);
    }
  }

 private:
  void advance(Walk<D>& walk, Index segments) {
    // Local copies stay in registers: the compiler must assume that output overwrites members.
    Walker<D> walker = walk.walker;
    const kernels::WalkBuffers buffers = buffers_;
    const Index end = std::min(walk.task->last_row + 1, walk.row + segments);
    Index out_row = walk.task->out_row;
    bool entered = walk.entered;
    for (Index row = walk.row; row < end; ++row, entered = false) {
      const auto emit = [&](const std::array<double, D>& place, [[maybe_unused]] double fraction) {
        for (int d = 0; d < D; ++d) buffers.out_points[(out_row * D) + d] = place[d];
        if constexpr (timed) {
          buffers.out_times[out_row] =
              kernels::interpolate(buffers.times[row - 1], buffers.times[row], fraction);
        }
        ++out_row;
      };
      walker.walk(buffers.points + ((row - 1) * D), buffers.points + (row * D), checkpoint_, emit,
                  entered);
    }
    checkpoint_.spend(20 * segments);
    walk.task->out_row = out_row;
    walk = {walk.task, walker, end, false};
  }

  /// Starts the next trajectory in an empty lane, or lets the lane idle.
  void refill(Index lane) {
    while (next_ < tasks_.size()) {
      SitTask& task = tasks_[next_++];
      if (task.first_row == task.last_row) continue;
      put(lane, {&task, {step_, task.tolerance}, task.first_row + 1, false});
      return;
    }
    // Any segment will do, since some lane has one.
    walks_.row[lane] = walks_.last_row[lane] = 1;
    walks_.out_row[lane] = tasks_.front().spare_row;
    walks_.inner[lane] = std::numeric_limits<double>::infinity();
  }

  void put(Index lane, const Walk<D>& walk) {
    ++busy_;
    lane_tasks_[lane] = walk.task;
    walks_.row[lane] = walk.row;
    walks_.last_row[lane] = walk.task->last_row;
    walks_.active[lane] = 1;
    walks_.entered[lane] = walk.entered ? -1 : 0;
    walks_.out_row[lane] = walk.task->out_row;
    walks_.scale[lane] = walk.walker.scale;
    for (int d = 0; d < D; ++d) walks_.direction[d][lane] = walk.walker.direction[d];
    walks_.inner[lane] = walk.walker.inner;
    walks_.outer[lane] = walk.walker.outer;
  }

  Walk<D> take(Index lane) {
    --busy_;
    walks_.active[lane] = 0;
    SitTask* task = lane_tasks_[lane];
    task->out_row = walks_.out_row[lane];
    Walk<D> walk{task, {step_, task->tolerance}, walks_.row[lane], walks_.entered[lane] != 0};
    walk.walker.scale = walks_.scale[lane];
    for (int d = 0; d < D; ++d) walk.walker.direction[d] = walks_.direction[d][lane];
    return walk;
  }

  kernels::Walks walks_{};
  std::array<SitTask*, walk_lanes> lane_tasks_{};
  std::vector<SitTask>& tasks_;
  const kernels::WalkBuffers& buffers_;
  double step_;
  Checkpoint& checkpoint_;
  std::size_t next_ = 0;
  Index busy_ = 0;
};

}  // namespace

double planar_length(const MatrixView& points, Checkpoint& checkpoint) {
  return with_dimensions(points.cols(), [&](auto dimensions) {
    constexpr int D = decltype(dimensions)::value;
    const auto squared = [&](Index i) {
      return (point<D>(points, i) - point<D>(points, i - 1)).squaredNorm();
    };
    // Two roots at once take no longer than one.
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    Index i = 1;
    while (i + 1 < points.rows()) {
      const Index end = std::min(points.rows() - 1, i + segments_per_check);
      checkpoint.spend(2 * (end - i));
      for (; i < end; i += 2) sums += Eigen::Array2d(squared(i), squared(i + 1)).sqrt();
    }
    return sums.sum() + (i < points.rows() ? std::sqrt(squared(i)) : 0);
  });
}

void planar_sits(std::vector<SitTask>& tasks, const kernels::WalkBuffers& buffers, double step,
                 const kernels::WalkKernel& kernel, Checkpoint& checkpoint) {
  with_dimensions(buffers.dimensions, [&](auto dimensions) {
    constexpr int D = decltype(dimensions)::value;
    if (buffers.times != nullptr) {
      PlanarSits<D, true>(tasks, buffers, step, checkpoint).run(kernel);
    } else {
      PlanarSits<D, false>(tasks, buffers, step, checkpoint).run(kernel);
    }
  });
}

}  // namespace trajkit
