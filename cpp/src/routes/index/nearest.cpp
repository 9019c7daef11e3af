#include <algorithm>
#include <unordered_set>

#include "routes/index/probe.hpp"
#include "routes/index/searches.hpp"
#include "routes/index/task.hpp"
#include "routes/pair_distance.hpp"
#include "routes/scoring.hpp"

namespace trajkit::index {
namespace {

// With less weight on the overhang, an outline says too little of a longer candidate.
constexpr double min_outlined_weight = 0.05;

class Nearest {
 public:
  Nearest(const Task& task, const MatrixView& query, Index k, double radius, const Barred& barred,
          Checkpoint& checkpoint)
      : task_(task),
        query_(query),
        k_(k),
        limit_(radius),
        pair_(query, task.measure, task.offsets, checkpoint),
        barred_(barred) {}

  [[nodiscard]] double limit() const { return limit_; }

  double offer(Index trajectory) {
    if (!seen_.insert(trajectory).second) return limit_;
    const Contents& contents = task_.contents;
    const MatrixView points = task_.converter(contents.points_at(contents.rows(trajectory)), room_);
    const Neighbour found{pair_.to(points, limit_), trajectory};
    if (found.distance > limit_) return limit_;
    best_.push_back(found);
    std::push_heap(best_.begin(), best_.end());
    if (static_cast<Index>(best_.size()) > k_) {
      std::pop_heap(best_.begin(), best_.end());
      best_.pop_back();
    }
    if (static_cast<Index>(best_.size()) == k_) limit_ = best_.front().distance;
    return limit_;
  }

  /// The beads say little of a very short query, so its few windows are tried before the rest.
  double offer(const Windows& windows, bool reversed) {
    if (barred_(windows.trajectory)) return limit_;
    const Index size = query_.rows();
    if (size >= min_beaded_size || task_.measure.metric == Metric::pbmed) {
      return offer(windows.trajectory);
    }
    const Contents& contents = task_.contents;
    const Run rows = contents.rows(windows.trajectory);
    const Index beside = task_.measure.metric == Metric::cbmed ? 1 : 0;
    const Index first = std::max<Index>(windows.first - beside, 0);
    const Index count = std::min(windows.last + beside + size, rows.count) - first;
    const MatrixView points =
        task_.converter(contents.points_at({rows.begin + first, count}), room_);
    if (reversed && turned_.size() == 0) turned_ = query_.colwise().reverse();
    const double* part = reversed ? turned_.data() : query_.data();
    const kernels::Route route = bare_route(points);
    const double ceiling = cost_above(limit_, scale_of(task_.measure, size, rows.count));
    for (Index s = 0; s + size <= count; ++s) {
      if (task_.offsets.cost_at(route, part, size, 0, s) < ceiling ||
          (beside > 0 && s > 0 &&
           task_.offsets.cost_after(route, part, size, s - 1).cost < ceiling)) {
        return offer(windows.trajectory);
      }
    }
    return limit_;
  }

  std::vector<Neighbour> in_order() && {
    std::sort_heap(best_.begin(), best_.end());
    return std::move(best_);
  }

 private:
  const Task& task_;
  MatrixView query_;
  Index k_;
  double limit_;
  PairDistance pair_;
  const Barred& barred_;
  std::unordered_set<Index> seen_;
  std::vector<Neighbour> best_;
  Matrix room_;
  Matrix turned_;
};

}  // namespace

std::vector<Neighbour> find_nearest(const Task& task, const MatrixView& query, Index k,
                                    double radius, const Barred& barred, Checkpoint& checkpoint) {
  const Contents& contents = task.contents;
  const std::vector<Probe> probes = probes_of(query, contents.facts, task.measure, checkpoint);
  Nearest nearest(task, query, k, radius, barred, checkpoint);
  const Index outlined =
      probes[0].weight() < min_outlined_weight ? query.rows() : contents.facts.longest;
  search_outlines(
      contents, probes, fewest_points(task.measure), outlined, barred, radius, task.sketches,
      [&](Index trajectory) { return nearest.offer(trajectory); }, checkpoint);
  for (const Probe& probe : probes) {
    const bool reversed = &probe != probes.data();
    search_beads(
        contents, probe, outlined + 1, nearest.limit(),
        [&](const Windows& windows) { return nearest.offer(windows, reversed); }, checkpoint);
  }
  return std::move(nearest).in_order();
}

}  // namespace trajkit::index
