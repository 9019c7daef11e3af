// One walk is a chain of square roots and of branches that nobody can predict. Several
// trajectories are therefore walked side by side, without branches, in vector lanes. Rare cases,
// and the last trajectories of a batch, go through `Walker`, which gives the same bits.

#include <algorithm>
#include <array>

#include "routes/point.hpp"
#include "routes/sit.hpp"
#include "routes/walker.hpp"

namespace trajkit {
namespace {

// Segments between two looks at the checkpoint.
constexpr Index stretch = 4096;
// Four vectors of two lanes hide the latency of a step; more were no faster.
constexpr std::size_t lane_pairs = 4;

using Two = double __attribute__((vector_size(16)));
using TwoFlags = decltype(Two{} < Two{});

Two choose(TwoFlags flags, Two yes, Two no) {
  return reinterpret_cast<Two>((flags & reinterpret_cast<TwoFlags>(yes)) |
                               (~flags & reinterpret_cast<TwoFlags>(no)));
}

/// A walk in progress, on the segment that ends at point `at`.
template <int D, bool timed>
struct Walk {
  SitTask* task;
  Walker<D> walker;
  Index at = 1;
  bool entered = false;

  /// Walks on until it has reached point `end - 1`.
  void advance(Index end, Checkpoint& checkpoint) {
    // Local copies stay in registers: the compiler must assume that output overwrites members.
    Walker<D> local = walker;
    const SitTask job = *task;
    Index written = job.written;
    bool inside = entered;
    for (Index i = at; i < end; ++i, inside = false) {
      const auto emit = [&](const std::array<double, D>& place, [[maybe_unused]] double fraction) {
        for (int d = 0; d < D; ++d) job.out_points[(written * D) + d] = place[d];
        if constexpr (timed) {
          job.out_times[written] = interpolate(job.times[i - 1], job.times[i], fraction);
        }
        ++written;
      };
      local.walk(job.points + ((i - 1) * D), job.points + (i * D), checkpoint, emit, inside);
    }
    walker = local;
    task->written = written;
    at = end;
    entered = false;
  }

  void finish(Checkpoint& checkpoint) {
    while (at < task->size) {
      const Index end = std::min(task->size, at + stretch);
      checkpoint.spend(20 * (end - at));
      advance(end, checkpoint);
    }
  }
};

/// Two walks in the lanes of a vector.
template <int D, bool timed>
class LanePair {
 public:
  void put(int lane, const Walk<D, timed>& walk) {
    const SitTask& task = *walk.task;
    lanes_[lane] = {walk.task, task.points + (walk.at * D), task.points + (task.size * D),
                    task.out_points + (task.written * D),
                    timed ? task.times + walk.at : nullptr,
                    timed ? task.out_times + task.written : nullptr};
    for (int d = 0; d < D; ++d) anchor_[d][lane] = walk.walker.anchor[d];
    inner_[lane] = walk.walker.inner;
    outer_[lane] = walk.walker.outer;
    entered_[lane] = walk.entered ? -1 : 0;
  }

  Walk<D, timed> take(int lane, double step) {
    SitTask& task = *lanes_[lane].task;
    task.written = (lanes_[lane].out - task.out_points) / D;
    Walk<D, timed> walk{&task, {step, task.tolerance}, (lanes_[lane].to - task.points) / D,
                        entered_[lane] != 0};
    for (int d = 0; d < D; ++d) walk.walker.anchor[d] = anchor_[d][lane];
    return walk;
  }

  /// One turn of `Walker::walk`'s loop in both lanes. Does nothing, and returns false, if either
  /// walk is over, lands on a vertex or starts a long run.
  bool turn(double step_squared) {
    if (lanes_[0].to == lanes_[0].end || lanes_[1].to == lanes_[1].end) return false;
    std::array<Two, D> to;
    std::array<Two, D> along;
    std::array<Two, D> anchor;
    for (int d = 0; d < D; ++d) {
      to[d] = Two{lanes_[0].to[d], lanes_[1].to[d]};
      along[d] = to[d] - Two{lanes_[0].to[d - D], lanes_[1].to[d - D]};
      anchor[d] = anchor_[d] - choose(entered_, Two{}, along[d]);
    }
    const Two reach = dot(anchor, anchor);
    const Exit<Two, D> exit(anchor, along, step_squared, [](Two x) {
      const Two safe = choose(x < 0, Two{}, x);
      return Two{__builtin_sqrt(safe[0]), __builtin_sqrt(safe[1])};
    });
    constexpr double long_run = Walker<D>::long_run;
    const TwoFlags emits = reach >= inner_;
    const TwoFlags rare = emits & ((reach <= outer_) | exit.leaves(long_run * long_run * inner_));
    if ((rare[0] | rare[1]) != 0) return false;

    entered_ = emits & exit.leaves(inner_);
    for (int d = 0; d < D; ++d) {
      anchor_[d] = choose(emits, exit.offset(along[d]), anchor[d]);
      to[d] += anchor_[d];
    }
    // A point is always written, and kept only if it is emitted. Flags are 0 or -1.
    for (int i = 0; i < 2; ++i) {
      Lane& lane = lanes_[i];
      for (int d = 0; d < D; ++d) lane.out[d] = to[d][i];
      lane.out += emits[i] & D;
      lane.to += ~entered_[i] & D;
      if constexpr (timed) {
        *lane.out_time = interpolate(lane.time[-1], lane.time[0], choose(emits, exit.fraction(), Two{})[i]);
        lane.out_time += emits[i] & 1;
        lane.time += ~entered_[i] & 1;
      }
    }
    return true;
  }

 private:
  struct Lane {
    SitTask* task;
    const double* to;
    const double* end;
    double* out;
    const double* time;
    double* out_time;
  };

  std::array<Lane, 2> lanes_{};
  std::array<Two, D> anchor_{};
  Two inner_{};
  Two outer_{};
  TwoFlags entered_{};
};

template <int D, bool timed>
void walk_all(std::vector<SitTask>& tasks, double step, Checkpoint& checkpoint) {
  std::size_t next = 0;
  const auto start = [&] {
    SitTask& task = tasks[next++];
    return Walk<D, timed>{&task, {step, task.tolerance}};
  };
  std::array<LanePair<D, timed>, lane_pairs> pairs;
  std::size_t busy = std::min(lane_pairs, tasks.size() / 2);
  for (std::size_t i = 0; i < busy; ++i) {
    for (int lane = 0; lane < 2; ++lane) pairs[i].put(lane, start());
  }
  // Gets a pair going again. Returns false if it has run out of walks, and has finished its last.
  const auto attend = [&](LanePair<D, timed>& pair) {
    for (int lane = 0; lane < 2; ++lane) {
      Walk<D, timed> walk = pair.take(lane, step);
      if (walk.at < walk.task->size) {
        walk.advance(walk.at + 1, checkpoint);
      } else if (next < tasks.size()) {
        walk = start();
      } else {
        pair.take(1 - lane, step).finish(checkpoint);
        return false;
      }
      pair.put(lane, walk);
    }
    return true;
  };
  while (busy > 0) {
    for (std::size_t i = 0; i < busy; ++i) {
      if (!pairs[i].turn(step * step) && !attend(pairs[i])) pairs[i] = pairs[--busy];
    }
    checkpoint.spend(30);
  }
  while (next < tasks.size()) start().finish(checkpoint);
}

}  // namespace

double planar_length(const MatrixView& points, Checkpoint& checkpoint) {
  return with_dimensions(points.cols(), [&](auto dimensions) {
    constexpr int D = decltype(dimensions)::value;
    const auto squared = [&](Index i) {
      return (point<D>(points, i) - point<D>(points, i - 1)).squaredNorm();
    };
    // Two roots at once take no longer than one.
    Eigen::Array2d sums = Eigen::Array2d::Zero();
    Index i = 1;
    while (i + 1 < points.rows()) {
      const Index end = std::min(points.rows() - 1, i + stretch);
      checkpoint.spend(2 * (end - i));
      for (; i < end; i += 2) sums += Eigen::Array2d(squared(i), squared(i + 1)).sqrt();
    }
    return sums.sum() + (i < points.rows() ? std::sqrt(squared(i)) : 0);
  });
}

void planar_sits(std::vector<SitTask>& tasks, int dimensions, double step, Checkpoint& checkpoint) {
  with_dimensions(dimensions, [&](auto fixed) {
    constexpr int D = decltype(fixed)::value;
    const bool timed = !tasks.empty() && tasks[0].times != nullptr;
    (timed ? walk_all<D, true> : walk_all<D, false>)(tasks, step, checkpoint);
  });
}

}  // namespace trajkit
