#include <algorithm>
#include <unordered_set>

#include "routes/index/probe.hpp"
#include "routes/index/searches.hpp"
#include "routes/index/task.hpp"
#include "routes/pair_distance.hpp"

namespace trajkit::index {
namespace {

// With less weight on the overhang, an outline says too little of a longer candidate.
constexpr double min_outlined_weight = 0.05;

class Nearest {
 public:
  Nearest(const Task& task, const MatrixView& query, Index k, double radius, const Barred& barred,
          Checkpoint& checkpoint)
      : task_(task),
        k_(k),
        limit_(radius),
        pair_(query, task.measure, task.offsets, checkpoint),
        barred_(barred) {}

  [[nodiscard]] double limit() const { return limit_; }

  double offer(Index trajectory) {
    if (barred_(trajectory) || !seen_.insert(trajectory).second) return limit_;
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

  std::vector<Neighbour> in_order() && {
    std::sort_heap(best_.begin(), best_.end());
    return std::move(best_);
  }

 private:
  const Task& task_;
  Index k_;
  double limit_;
  PairDistance pair_;
  const Barred& barred_;
  std::unordered_set<Index> seen_;
  std::vector<Neighbour> best_;
  Matrix room_;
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
    search_beads(
        contents, probe, outlined + 1, nearest.limit(), task.sketches,
        [&](const Windows& windows) { return nearest.offer(windows.trajectory); }, checkpoint);
  }
  return std::move(nearest).in_order();
}

}  // namespace trajkit::index
