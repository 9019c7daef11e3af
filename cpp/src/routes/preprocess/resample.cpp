#include "routes/preprocess/resample.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "core/dispatch.hpp"
#include "core/memory.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/each_trajectory.hpp"
#include "routes/geometry/earth.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/tables.hpp"
#include "routes/preprocess/sit.hpp"
#include "routes/preprocess/walker.hpp"
#include "trajkit/errors.hpp"

namespace trajkit {
namespace {

// Rough nanoseconds for each point read or written.
constexpr double planar_work = 8;
constexpr double geographic_work = 100;
// A batch is worth a millisecond or more, and has enough trajectories to fill the lanes of
// `planar_sits`, as long as that leaves each thread a few batches.
constexpr double batch_work = 1e6;
constexpr Index batch_size = 64;
constexpr Index batches_per_thread = 4;

/// What follows from a trajectory's length, before it is resampled.
struct OutputBound {
  double tolerance;
  double capacity;  ///< no fewer points than it will have
};

/// Trajectories from `begin` to `end`, which one thread writes to the rows from `start` to `stop`.
struct Batch {
  Index begin, end, start, stop;
};

std::vector<OutputBound> output_bounds(const Trajectories& set, double step,
                                       const Execution& execution) {
  const bool planar = set.frame() == Frame::planar;
  std::vector<OutputBound> bounds(set.size());
  each_trajectory(
      "measuring", set, planar ? 2 : 50, execution, [&](Index i, Checkpoint& checkpoint) {
        const double length = planar ? planar_length(set[i], checkpoint)
                                     : geographic_length(set[i], set.frame(), checkpoint);
        const double magnitude =
            planar ? set[i].row(0).cwiseAbs().maxCoeff() : earth::equatorial_radius;
        const double tolerance = step_tolerance(step, magnitude, length);
        bounds[i] = {tolerance, std::floor(length / (step - tolerance) * (1 + 1e-6)) + 2};
      });
  return bounds;
}

std::vector<Batch> make_batches(const Trajectories& set, const std::vector<OutputBound>& bounds,
                                double points_per_batch, int threads) {
  const Index min_size =
      threads == 1 ? batch_size : std::min(batch_size, set.size() / (batches_per_thread * threads));
  std::vector<Batch> batches;
  for (Index i = 0, row = 0; i < set.size();) {
    Batch batch{i, i, row, row};
    for (double points = 0;
         i < set.size() && (points < points_per_batch || i - batch.begin < min_size); ++i) {
      points += bounds[i].capacity + static_cast<double>(set.count(i));
      row += static_cast<Index>(bounds[i].capacity);
    }
    batch.end = i;
    batches.push_back(batch);
  }
  return batches;
}

/// Moves rows towards the front.
void move_rows(Storage& result, Index from, Index to, Index count, Checkpoint& checkpoint) {
  constexpr Index rows_at_once = 1 << 16;
  for (Index done = 0; from > to && done < count; done += rows_at_once) {
    const Index rows = std::min(rows_at_once, count - done);
    const double* points = &result.points(from + done, 0);
    std::copy(points, points + (rows * result.points.cols()), &result.points(to + done, 0));
    if (result.times.size() > 0) {
      const double* times = &result.times[from + done];
      std::copy(times, times + rows, &result.times[to + done]);
    }
    checkpoint.spend(4 * rows);
  }
}

void run_batch(const Trajectories& set, const std::vector<OutputBound>& bounds, double step,
               const Execution& execution, Batch& batch, Storage& result, Checkpoint& checkpoint) {
  std::vector<SitTask> tasks;
  for (Index i = batch.begin, row = batch.start; i < batch.end; ++i) {
    const Index first = set.offsets()[i];
    const auto capacity = static_cast<Index>(bounds[i].capacity);
    result.points.row(row) = set.points().row(first);
    if (set.has_times()) result.times[row] = set.times()[first];
    tasks.push_back(
        {first, first + set.count(i) - 1, bounds[i].tolerance, row + 1, row + capacity - 1});
    row += capacity;
  }
  const kernels::WalkBuffers buffers{set.points().data(), set.times().data(), result.points.data(),
                                     result.times.data(), set.dimensions(),   step * step};
  if (set.frame() == Frame::planar) {
    planar_sits(tasks, buffers, step, kernel_for<kernels::WalkKernel>(execution), checkpoint);
  } else {
    const auto& kernel = kernel_for<kernels::PlaceKernel>(execution);
    for (SitTask& task : tasks)
      geographic_sit(task, buffers, set.frame(), step, kernel, checkpoint);
  }
  batch.stop = batch.start;
  for (Index i = batch.begin, row = batch.start; i < batch.end; ++i) {
    const SitTask& task = tasks[i - batch.begin];
    move_rows(result, row, batch.stop, task.out_row - row, checkpoint);
    batch.stop += task.out_row - row;
    result.offsets[i + 1] = batch.stop;
    row = task.spare_row + 1;
  }
}

/// Moves the batches together, and gives back the room that was not needed.
void close_gaps(Storage& result, const std::vector<Batch>& batches, Checkpoint& checkpoint) {
  Index row = 0;
  for (const Batch& batch : batches) {
    result.offsets.segment(batch.begin + 1, batch.end - batch.begin).array() -= batch.start - row;
    move_rows(result, batch.start, row, batch.stop - batch.start, checkpoint);
    row += batch.stop - batch.start;
  }
  result.points.conservativeResize(row, result.points.cols());
  if (result.times.size() > 0) result.times.conservativeResize(row);
}

Storage allocate_result(const Trajectories& set, double step, double rows, double longest,
                        double more_bytes) {
  const Index time_columns = set.has_times() ? 1 : 0;
  const double bytes =
      (rows * static_cast<double>(set.dimensions() + time_columns) * sizeof(double)) + more_bytes;
  const std::string what =
      bytes <= always_fits
          ? ""
          : message("resampling at step ", step, " gives up to ", text(rows, 3), " points, which");
  const char* advice = "use a larger step, such as the one from suggest_step";
  require_memory(bytes, what, advice);
  require<TooLarge>(longest <= max_points, what, " puts one trajectory over the limit of ",
                    max_points, "; ", advice);
  return {allocate<Matrix>(rows, set.dimensions(), what, advice), Indices::Zero(set.size() + 1),
          allocate<Vector>(set.has_times() ? rows : 0, 1, what, advice)};
}

Trajectories run(const Trajectories& trajectories, double step, bool to_compare,
                 const Execution& execution) {
  check_step(step);
  if (const auto own_step = trajectories.step()) {
    check_same_step(*own_step, step);
    return trajectories;
  }
  const std::vector<OutputBound> bounds = output_bounds(trajectories, step, execution);
  double rows = 0;
  double longest = 0;
  for (const OutputBound& bound : bounds) {
    rows += bound.capacity;
    longest = std::max(longest, bound.capacity);
  }
  const double cartesian_bytes =
      trajectories.frame() == Frame::planar ? 0 : rows * 3 * sizeof(double);
  Storage result =
      allocate_result(trajectories, step, rows, longest,
                      to_compare ? cartesian_bytes + (longest * table_bytes_per_point) : 0);

  const double point_work = trajectories.frame() == Frame::planar ? planar_work : geographic_work;
  const double work = point_work * (rows + static_cast<double>(trajectories.count()));
  const int threads = thread_count(execution, work);
  std::vector<Batch> batches = make_batches(trajectories, bounds, batch_work / point_work, threads);
  parallel_for({"resampling", static_cast<Index>(batches.size()), work}, execution,
               [&](Index task, Checkpoint& checkpoint) {
                 // On one thread a batch can follow the last directly, and leave no gap.
                 if (threads == 1 && task > 0) batches[task].start = batches[task - 1].stop;
                 run_batch(trajectories, bounds, step, execution, batches[task], result,
                           checkpoint);
               });
  run_serially("resampling", execution,
               [&](Checkpoint& checkpoint) { close_gaps(result, batches, checkpoint); });
  return std::move(result).finish(trajectories.frame(), step);
}

}  // namespace

Trajectories resample(const Trajectories& trajectories, double step, const Execution& execution) {
  return run(trajectories, step, false, execution);
}

Trajectories resample_to_compare(const Trajectories& trajectories, double step,
                                 const Execution& execution) {
  return run(trajectories, step, true, execution);
}

}  // namespace trajkit
