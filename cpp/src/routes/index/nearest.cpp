#include <algorithm>
#include <unordered_set>
#include <utility>

#include "routes/index/probe.hpp"
#include "routes/index/searches.hpp"
#include "routes/index/task.hpp"
#include "routes/measures/pair_distance.hpp"

namespace trajkit::index {
namespace {

// With less weight on the overhang, an outline says too little of a longer candidate.
constexpr double min_outlined_weight = 0.05;
// In rough nanoseconds, to measure a candidate.
constexpr double pair_work = 300;
constexpr double point_work = 10;

class Nearest {
 public:
  Nearest(const Task& task, const MatrixView& query, Index k, double radius, Barred barred,
          Checkpoint& checkpoint)
      : task_(task),
        k_(k),
        limit_(radius),
        pair_(query, task.measure, task.offsets, checkpoint),
        barred_(std::move(barred)) {}

  [[nodiscard]] const Barred& barred() const { return barred_; }
  [[nodiscard]] double limit() const { return limit_; }

  double offer(Index trajectory) {
    if (barred_(trajectory) || !seen_.insert(trajectory).second) return limit_;
    const Contents& contents = task_.contents;
    const Neighbour found{distance_to(contents.points_at(contents.rows(trajectory))), trajectory};
    if (found.distance > limit_) return limit_;
    best_.push_back(found);
    std::push_heap(best_.begin(), best_.end());
    if (static_cast<Index>(best_.size()) > k_) {
      std::pop_heap(best_.begin(), best_.end());
      best_.pop_back();
    }
    if (static_cast<Index>(best_.size()) < k_) return limit_;
    limit_ = best_.front().distance;
    if (limit_ == 0) barred_.last = best_.front().index;
    return limit_;
  }

  std::vector<Neighbour> in_order() && {
    std::sort_heap(best_.begin(), best_.end());
    return std::move(best_);
  }

 private:
  /// Exact copies lie together in the trees, and are measured once.
  double distance_to(const MatrixView& points) {
    if (points.size() != last_size_ ||
        !std::equal(points.data(), points.data() + last_size_, last_points_)) {
      last_distance_ = pair_.to(task_.converter(points, room_), limit_);
      last_points_ = points.data();
      last_size_ = points.size();
    }
    return last_distance_;
  }

  const Task& task_;
  Index k_;
  double limit_;
  PairDistance pair_;
  Barred barred_;
  std::unordered_set<Index> seen_;
  std::vector<Neighbour> best_;
  Matrix room_;
  const double* last_points_ = nullptr;
  Index last_size_ = 0;
  double last_distance_ = 0;
};

/// By their beads, or one by one where a wide limit makes that the cheaper way.
void search_longer(const Task& task, const std::vector<Probe>& probes, Index shortest,
                   Nearest& nearest, Checkpoint& checkpoint) {
  const Contents& contents = task.contents;
  double budget = 0;
  for (Index i = 0; i < contents.bands.size; ++i) {
    const Band& band = contents.band(i);
    if (band.longest < shortest) continue;
    budget += static_cast<double>(band.count) *
              (pair_work + (point_work * static_cast<double>(band.longest)));
  }
  const auto offer = [&](const Window& window) { return nearest.offer(window.trajectory); };
  const auto by_beads = [&](const Probe& probe) {
    return search_beads(contents, probe, shortest, nearest.limit(), budget, task.sketches, offer,
                        checkpoint);
  };
  if (std::all_of(probes.begin(), probes.end(), by_beads)) return;
  for (Index i = 0; i < contents.bands.size; ++i) {
    const Band& band = contents.band(i);
    for (Index k = 0; band.longest >= shortest && k < band.count; ++k) {
      const Outline& outline = contents.outlines[band.first_outline + k];
      if (outline.size >= shortest) nearest.offer(outline.trajectory);
      checkpoint.spend(100);
    }
  }
}

}  // namespace

std::vector<Neighbour> find_nearest(const Task& task, const MatrixView& query, Index k,
                                    double radius, const Barred& barred, Checkpoint& checkpoint) {
  const Contents& contents = task.contents;
  const std::vector<Probe> probes = probes_of(query, contents.facts, task.measure, checkpoint);
  Nearest nearest(task, query, k, radius, barred, checkpoint);
  const Index outlined =
      probes[0].weight() < min_outlined_weight ? query.rows() : contents.facts.longest;
  search_outlines(
      contents, probes, fewest_points(task.measure), outlined, nearest.barred(), radius,
      task.sketches, [&](Index trajectory) { return nearest.offer(trajectory); }, checkpoint);
  search_longer(task, probes, outlined + 1, nearest, checkpoint);
  return std::move(nearest).in_order();
}

}  // namespace trajkit::index
