#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/memory.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/index/contents.hpp"

namespace trajkit::index {

Polylines Polylines::of(const Trajectories& set) {
  return {{set.offsets().data(), set.size() + 1},
          {set.points().data(), set.points().size()},
          {set.times().data(), set.times().size()},
          set.dimensions()};
}

Range Polylines::rows(Index trajectory) const {
  const Index* ends = offsets.read(trajectory, 2);
  if (ends[0] < 0 || ends[1] <= ends[0] || ends[1] > points.size / dimensions) offsets.refuse();
  return {ends[0], ends[1] - ends[0]};
}

MatrixView Polylines::points_at(Range run) const {
  const MatrixView view(points.read(run.begin * dimensions, run.count * dimensions), run.count,
                        dimensions);
  // A file may have been made to pass its checksums. This keeps the kernels finite.
  const bool valid = !points.pages || view.squaredNorm() < 1e120;
  if (!valid) points.refuse();
  return view;
}

const double* Polylines::times_at(Range run) const {
  return times.size > 0 ? times.read(run.begin, run.count) : nullptr;
}

Trajectories Polylines::take(const IndicesView& indices, Frame frame, std::optional<double> step,
                             const Execution& execution) const {
  const Index size = offsets.size - 1;
  Storage copy{{}, Indices::Zero(indices.size() + 1), {}};
  for (Index i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || indices[i] >= size) {
      throw std::out_of_range("there is no trajectory " + std::to_string(indices[i]) +
                              " in an index of " + std::to_string(size));
    }
    copy.offsets[i + 1] = copy.offsets[i] + rows(indices[i]).count;
  }
  const Index count = copy.offsets[indices.size()];
  copy.points = allocate_points(count, dimensions);
  copy.times = allocate<Vector>(times.size > 0 ? static_cast<double>(count) : 0, 1,
                                "a copy of the times", "take fewer trajectories");
  parallel_ranges("copying", indices.size(), 500, execution,
                  [&](Index begin, Index end, Checkpoint& checkpoint) {
                    for (Index i = begin; i < end; ++i) {
                      const Range run = rows(indices[i]);
                      copy.points.middleRows(copy.offsets[i], run.count) = points_at(run);
                      checkpoint.spend(5 * run.count);
                      if (copy.times.size() == 0) continue;
                      std::copy_n(times_at(run), run.count, &copy.times[copy.offsets[i]]);
                    }
                  });
  return std::move(copy).finish(frame, step);
}

}  // namespace trajkit::index
