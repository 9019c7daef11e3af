#include "routes/geometry/storage.hpp"

#include <utility>

#include "core/memory.hpp"

namespace trajkit {

Storage Storage::like(const Trajectories& set, Indices offsets) {
  const Index rows = offsets[offsets.size() - 1];
  return {allocate_points(rows, set.dimensions()), std::move(offsets),
          allocate<Vector>(set.has_times() ? static_cast<double>(rows) : 0, 1,
                           "a copy of the times", "take fewer trajectories")};
}

Trajectories Storage::unchecked(const Buffers& buffers, std::shared_ptr<const void> owner) {
  Trajectories set;
  set.data_ = buffers;
  set.owner_ = std::move(owner);
  return set;
}

Trajectories Storage::with_offsets(const Trajectories& set, Indices offsets) {
  const auto kept = std::make_shared<std::pair<Trajectories, Indices>>(set, std::move(offsets));
  Buffers cut = set.data_;
  cut.offsets = kept->second.data();
  cut.size = kept->second.size() - 1;
  return unchecked(cut, kept);
}

Trajectories Storage::finish(Frame frame, std::optional<double> step) && {
  const auto kept = std::make_shared<const Storage>(std::move(*this));
  return unchecked({kept->points.data(), kept->offsets.data(),
                    kept->times.size() > 0 ? kept->times.data() : nullptr, kept->offsets.size() - 1,
                    static_cast<int>(kept->points.cols()), frame, step},
                   kept);
}

Trajectories gather(const Trajectories& like, Index size, const Execution& execution,
                    const std::function<Member(Index)>& member) {
  Indices offsets = Indices::Zero(size + 1);
  for (Index i = 0; i < size; ++i) {
    const Member from = member(i);
    offsets[i + 1] = offsets[i] + from.set.count(from.index);
  }
  Storage copy = Storage::like(like, std::move(offsets));
  copy.fill_runs("copying", 5, execution, [&](Index i, Index first, Index count, double* to) {
    const Member from = member(i);
    const Index* ends = from.set.offsets().data() + from.index;
    const Index row = from.reversed ? ends[1] - first - count : ends[0] + first;
    const auto write = [&](auto&& target, const auto& source) {
      if (from.reversed) {
        target = source.middleRows(row, count).colwise().reverse();
      } else {
        target = source.middleRows(row, count);
      }
    };
    write(Matrix::Map(to, count, like.dimensions()), from.set.points());
    if (like.has_times())
      write(copy.times.segment(copy.offsets[i] + first, count), from.set.times());
  });
  return std::move(copy).finish(like.frame(), like.step());
}

Trajectories reverse_each(const Trajectories& trajectories, const Execution& execution) {
  return gather(trajectories, trajectories.size(), execution,
                [&](Index i) { return Member{trajectories, i, true}; });
}

}  // namespace trajkit
