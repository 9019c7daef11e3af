#include "routes/storage.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "memory.hpp"
#include "parallel_for.hpp"

namespace trajkit {

Trajectories Storage::finish(Frame frame, std::optional<double> step) && {
  const auto kept = std::make_shared<const Storage>(std::move(*this));
  Trajectories set;
  set.data_ = {kept->points.data(),
               kept->offsets.data(),
               kept->times.size() > 0 ? kept->times.data() : nullptr,
               kept->offsets.size() - 1,
               static_cast<int>(kept->points.cols()),
               frame,
               step};
  set.owner_ = kept;
  return set;
}

Trajectories reverse_each(const Trajectories& trajectories, const Execution& execution) {
  Storage copy{
      allocate_points(trajectories.count(), trajectories.dimensions()), trajectories.offsets(), {}};
  copy.fill_rows("reversing", 5, execution, [&](Index i, Index k, double* to) {
    const MatrixView points = trajectories[i];
    std::copy_n(points.row(points.rows() - 1 - k).data(), points.cols(), to);
  });
  return std::move(copy).finish(Frame::planar, trajectories.step());
}

}  // namespace trajkit
