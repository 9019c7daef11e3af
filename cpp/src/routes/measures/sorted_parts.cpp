#include "routes/measures/sorted_parts.hpp"

#include <algorithm>

#include "routes/geometry/order.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/tables.hpp"

namespace trajkit {

SortedParts::SortedParts(const Trajectories& set, Index max_size, bool both_directions,
                         const Execution& execution) {
  run_serially("sorting", execution, [&](Checkpoint& checkpoint) {
    for (Index i = 0; i < set.size(); ++i) {
      if (set.count(i) <= max_size) order_.push_back({set.count(i), set[i](0, 0), i});
      checkpoint.spend(50);
    }
    std::sort(order_.begin(), order_.end(), [&](const Key& a, const Key& b) {
      checkpoint.spend(10);
      if (a.size != b.size) return a.size < b.size;
      if (a.x != b.x) return a.x < b.x;
      checkpoint.spend(a.size);
      return precedes(set[a.index], set[b.index]);
    });
  });
  directions_.push_back(direction_of(set, execution));
  if (both_directions) directions_.push_back(direction_of(reverse_each(set, execution), execution));
}

SortedParts::Direction SortedParts::direction_of(const Trajectories& set,
                                                 const Execution& execution) const {
  std::vector<Index> starts(order_.size() + 1);
  for (Index rank = 0; rank < count(); ++rank)
    starts[rank + 1] = starts[rank] + coarse_size(size(rank));
  Direction direction{set, std::vector<const double*>(order_.size()),
                      std::vector<const double*>(order_.size()),
                      Matrix(starts.back(), set.dimensions()),
                      Matrix(kernels::summary::rows, count() + kernels::padding)};
  direction.summaries.rightCols(kernels::padding).setZero();
  const double work = count() == 0 ? 0 : 100 + (5 * static_cast<double>(size(count() / 2)));
  parallel_each("summarising", count(), work, execution, [&](Index rank, Checkpoint& checkpoint) {
    const MatrixView part = set[index(rank)];
    direction.points[rank] = part.data();
    summarise(part, direction.summaries, rank, checkpoint);
    if (starts[rank] == starts[rank + 1]) return;
    double* coarse = &direction.coarse_points(starts[rank], 0);
    direction.coarse[rank] = coarse;
    coarsen(part, coarse, checkpoint);
  });
  return direction;
}

Index SortedParts::count_before(const MatrixView& route, bool or_equal) const {
  const Trajectories& set = directions_.front().set;
  const auto end = std::partition_point(order_.begin(), order_.end(), [&](const Key& key) {
    return or_equal ? !precedes(route, set[key.index]) : precedes(set[key.index], route);
  });
  return end - order_.begin();
}

kernels::Parts SortedParts::parts(Index begin, Index end, int direction) const {
  const Direction& chosen = directions_[direction];
  return {chosen.points.data() + begin,
          chosen.coarse.data() + begin,
          end - begin,
          size(begin),
          {chosen.summaries.data() + begin, chosen.summaries.cols()}};
}

}  // namespace trajkit
