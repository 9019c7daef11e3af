#include <stdexcept>

#include "core/text.hpp"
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
  // Checks all that `gather` will read. The last offset gives the set its count of points.
  if (indices.size() > 0 && size > 0) static_cast<void>(rows(size - 1));
  run_serially("copying", execution, [&](Checkpoint& checkpoint) {
    for (const Index i : indices) {
      require<std::out_of_range>(i >= 0 && i < size, "there is no trajectory ", i,
                                 " in an index of ", size);
      checkpoint.spend(50 + points_at(rows(i)).size());
      static_cast<void>(times_at(rows(i)));
    }
  });
  const Trajectories all = Storage::unchecked(
      {points.unchecked, offsets.unchecked, times.size > 0 ? times.unchecked : nullptr, size,
       static_cast<int>(dimensions), frame, step},
      nullptr);
  return gather(all, indices.size(), execution, [&](Index i) { return Member{all, indices[i]}; });
}

}  // namespace trajkit::index
