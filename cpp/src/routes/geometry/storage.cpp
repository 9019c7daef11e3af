#include "routes/geometry/storage.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel_for.hpp"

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

Trajectories gather(const Trajectories& like, Index size, const Execution& execution,
                    const std::function<Member(Index)>& member) {
  Storage copy{{}, Indices::Zero(size + 1), {}};
  for (Index i = 0; i < size; ++i) {
    const Member from = member(i);
    copy.offsets[i + 1] = copy.offsets[i] + from.set.count(from.index);
  }
  const Index rows = copy.offsets[size];
  copy.points = allocate_points(rows, like.dimensions());
  copy.times = allocate<Vector>(like.has_times() ? static_cast<double>(rows) : 0, 1,
                                "a copy of the times", "take fewer trajectories");
  copy.fill_runs("copying", 5, execution, [&](Index i, Index first, Index count, double* to) {
    const Member from = member(i);
    const Index* ends = from.set.offsets().data() + from.index;
    for (Index k = first; k < first + count; ++k, to += like.dimensions()) {
      const Index row = from.reversed ? ends[1] - 1 - k : ends[0] + k;
      std::copy_n(from.set.points().row(row).data(), like.dimensions(), to);
      if (like.has_times()) copy.times[copy.offsets[i] + k] = from.set.times()[row];
    }
  });
  return std::move(copy).finish(like.frame(), like.step());
}

Trajectories reverse_each(const Trajectories& trajectories, const Execution& execution) {
  return gather(trajectories, trajectories.size(), execution,
                [&](Index i) { return Member{trajectories, i, true}; });
}

}  // namespace trajkit
