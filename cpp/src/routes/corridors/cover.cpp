// Maximum coverage, by a greedy start and local search. The sets are the intervals of the reference
// lines, and each covers the steps of the sample that follow it from end to end.

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "routes/corridors/sample.hpp"

namespace trajkit::corridors {
namespace {

// Gains are in steps of the sample that are newly covered. Each step of a pass costs this much, so
// that corridors overlap only where that pays: little if their count is given, since each must then
// cover all that it can, and more if it is not.
constexpr double counted_pass_cost = 0.01;
constexpr double free_pass_cost = 0.08;
// In the greedy start, an interval loses this much for each step beside it that it leaves to
// others. It then ends where traffic joins or leaves, and strands fewer short stretches.
constexpr double regret_weight = 1;
// A corridor must gain so many steps, and as much as so many new passes.
constexpr double min_gain = 48;
constexpr double min_new_passes = 1.5;
// Unless the count is given, it must also gain this share of the sample or this of the best gain.
constexpr double min_sample_share = 0.002;
constexpr double min_best_share = 0.05;
// References are compared by the intervals that end at one in so many of their points.
constexpr int coarse = 2;
// The local search tries to exchange each of the last so many intervals, so many times.
constexpr Index max_exchanges = 128;
constexpr int search_rounds = 2;
// A move refits up to so many neighbours, which run along this share of the steps that it frees.
constexpr Index max_neighbours = 8;
constexpr double min_freed_share = 0.2;
// It looks at so many references. Each is expected to gain this share of the steps freed along it.
constexpr Index max_rivals = 3;
constexpr double expected_share = 0.4;
// It is given up early if it loses this share of the new interval's gain.
constexpr double max_loss_share = 0.15;

struct Interval {
  double gain = 0;
  Index reference = 0;
  int first = 0, last = 0;

  bool operator<(const Interval& other) const {
    return gain != other.gain ? gain < other.gain : reference > other.reference;
  }
};

/// Which steps of the sample are covered.
class Cover {
 public:
  Cover(const Sample& sample, const std::vector<Reference>& references, double pass_cost,
        Checkpoint& checkpoint)
      : references_(references),
        pass_cost_(pass_cost),
        checkpoint_(checkpoint),
        counts_(sample.points().size()),
        open_(sample.points().size()),
        chunk_ends_(sample.points().size()) {
    const IndexList& starts = sample.starts();
    for (Index chunk = 0; chunk + 1 < size_of(starts); ++chunk) {
      std::iota(open_.begin() + starts[chunk], open_.begin() + starts[chunk + 1], 0);
      std::fill(chunk_ends_.begin() + starts[chunk], chunk_ends_.begin() + starts[chunk + 1],
                static_cast<int>(starts[chunk + 1]));
    }
  }

  [[nodiscard]] Index size() const { return size_of(references_); }
  /// The sum of the gains of all intervals that have been added.
  [[nodiscard]] double value() const {
    return static_cast<double>(covered_) - (pass_cost_ * static_cast<double>(passed_));
  }

  void add(const Interval& interval) { apply(interval, 1); }
  void remove(const Interval& interval) { apply(interval, -1); }

  /// The steps in all runs along a reference that are not covered.
  [[nodiscard]] Index open_along(Index reference) const {
    const Runs& runs = references_[reference].runs;
    Index sum = 0;
    for (const Run& run : runs.runs) sum += open_in(run);
    checkpoint_.spend(5 * size_of(runs.runs));
    return sum;
  }

  /// The interval of that reference which would gain most, of those that end at multiples of
  /// `stride`. Its gain is 0 if none is worth having.
  [[nodiscard]] Interval best_of(Index reference, int stride = 1, double regret = 0) const;

 private:
  [[nodiscard]] int open_in(const Run& run) const { return open_[run.to] - open_[run.from]; }

  void apply(const Interval& interval, int change) {
    const Runs& runs = references_[interval.reference].runs;
    IndexList changed;
    for (const Run& run : runs.runs) {
      if (run.first > interval.first) break;
      if (run.last < interval.last) continue;
      const int start = runs.at(run, interval.first);
      const int end = runs.at(run, interval.last);
      int flipped = 0;
      for (int k = start; k < end; ++k) {
        flipped += counts_[k] == (change > 0 ? 0 : 1) ? 1 : 0;
        counts_[k] += change;
      }
      covered_ += change * flipped;
      passed_ += change * (interval.last - interval.first);
      if (flipped > 0) changed.push_back(start);
    }
    std::sort(changed.begin(), changed.end());
    Index end = 0;
    for (const Index start : changed) {
      if (start < end) continue;
      end = chunk_ends_[start];
      int sum = open_[start];
      for (Index k = start; k + 1 < end; ++k) open_[k + 1] = sum += counts_[k] == 0 ? 1 : 0;
      checkpoint_.spend(2 * (end - start));
    }
  }

  const std::vector<Reference>& references_;
  double pass_cost_;
  Checkpoint& checkpoint_;
  /// For each point: how many intervals cover the step from it, how many steps of its chunk before
  /// it none does, and where the next chunk starts.
  std::vector<int> counts_, open_, chunk_ends_;
  /// The steps that are covered, and those of all passes.
  Index covered_ = 0, passed_ = 0;
  /// Scratch space for `best_of`.
  mutable std::vector<int> values_;
};

// What an interval covers anew is the sum, over the runs that span it, of `open_` at its last point
// less `open_` at its first. Both sums are kept up as the first point moves along.
Interval Cover::best_of(Index reference, int stride, double regret) const {
  const Runs& runs = references_[reference].runs;
  const std::vector<int>& limits = references_[reference].limits;
  const int size = 1 + ((static_cast<int>(limits.size()) - 1) / stride);
  const int shortest = min_steps / stride;
  // For each run with open steps, `open_` at each of its points.
  struct OpenRun {
    int first, last;
    Index base;
  };
  std::vector<OpenRun> open_runs;
  open_runs.reserve(runs.runs.size());
  values_.resize(std::max(values_.size(), runs.points.size()));
  Index used = 0;
  // For each point, the open steps before it in all runs.
  std::vector<int> beside(size);
  for (const Run& run : runs.runs) {
    if (open_in(run) == 0) continue;
    const int first = (run.first + stride - 1) / stride;
    const int last = run.last / stride;
    int* values = values_.data() + used;
    for (int i = first; i <= last; ++i) values[i - first] = open_[runs.at(run, i * stride)];
    if (regret > 0) {
      for (int i = 0; i < last - first; ++i) beside[first + i + 1] += values[i + 1] - values[i];
    }
    open_runs.push_back({first, last, used - first});
    used += last - first + 1;
  }
  std::partial_sum(beside.begin(), beside.end(), beside.begin());
  // Of the runs that have begun: the sum at each point over those that reach it; and for those that
  // end at it, their number and their sum at the first point.
  std::vector<int> at_last(size);
  std::vector<int> ending(size);
  std::vector<int> at_first(size);
  std::vector<OpenRun> active;
  Interval best{0, reference};
  auto next = runs.runs.begin();
  auto next_open = open_runs.begin();
  int farthest = 0;
  for (int first = 0; first + shortest < size; ++first) {
    for (; next != runs.runs.end() && next->first <= first * stride; ++next) {
      ++ending[next->last / stride];
    }
    for (; next_open != open_runs.end() && next_open->first == first; ++next_open) {
      const OpenRun run = *next_open;
      for (int i = first; i <= run.last; ++i) at_last[i] += values_[run.base + i];
      farthest = std::max(farthest, run.last);
      active.push_back(run);
    }
    const int nearest = first + shortest;
    for (Index k = 0; k < size_of(active);) {
      if (active[k].last < nearest) {
        active[k] = active.back();
        active.pop_back();
      } else {
        at_first[active[k].last] += values_[active[k].base + first];
        ++k;
      }
    }
    int before = 0;
    int passes = std::accumulate(ending.begin() + farthest + 1, ending.end(), 0);
    for (int last = farthest, bar = static_cast<int>(best.gain); last >= nearest; --last) {
      before += std::exchange(at_first[last], 0);
      passes += ending[last];
      const int added = at_last[last] - before;
      if (added <= bar) continue;
      const double steps = (last - first) * stride;
      const double gain =
          added - (pass_cost_ * passes * steps) - (regret * (beside[last] - beside[first] - added));
      if (gain > best.gain && gain >= std::max(min_gain, min_new_passes * steps) &&
          passes >= min_passes && last * stride <= limits[first * stride]) {
        best = {gain, reference, first * stride, last * stride};
      }
    }
    checkpoint_.spend(size + (4 * size_of(active)));
  }
  return best;
}

class Selection {
 public:
  /// It takes at most `most` intervals, each of which gains at least `least`.
  Selection(Cover& cover, Index most, double least) : cover_(cover), most_(most), least_(least) {}

  [[nodiscard]] const std::vector<Interval>& chosen() const { return chosen_; }

  /// Gains fall as more is covered, so only the reference whose old gain is largest is looked at.
  void add_greedily(double regret) {
    std::priority_queue<Interval> queue;
    for (Index k = 0; k < cover_.size(); ++k) queue.push(cover_.best_of(k, coarse, regret));
    while (size_of(chosen_) < most_ && queue.top().gain >= least_) {
      const Interval best = cover_.best_of(queue.top().reference, coarse, regret);
      queue.pop();
      if (best.gain >= least_ && (queue.empty() || !(best < queue.top()))) add(best);
      queue.push(best);
    }
  }

  /// Gives each interval its best ends, and drops those that gain too little.
  void refit_all() {
    for (const Interval& interval : std::exchange(chosen_, {})) {
      cover_.remove(interval);
      if (const Interval best = cover_.best_of(interval.reference); best.gain >= least_) add(best);
    }
  }

  /// Tries to do better without each interval in turn.
  void exchange_each() {
    if (rivals_.empty()) {
      rivals_.resize(cover_.size());
      for (Index k = 0; k < cover_.size(); ++k) look_at(k);
    }
    for (Index k = 1; k <= std::min(size_of(chosen_), max_exchanges); ++k)
      exchange(size_of(chosen_) - k);
  }

 private:
  void add(const Interval& interval) {
    cover_.add(interval);
    chosen_.push_back(interval);
  }

  void replace(Index k, const Interval& interval) {
    const auto key = [](const Interval& x) { return std::tuple(x.reference, x.first, x.last); };
    if (key(chosen_[k]) == key(interval)) return;
    cover_.remove(chosen_[k]);
    cover_.add(chosen_[k] = interval);
  }

  void refit(Index k) {
    cover_.remove(chosen_[k]);
    if (const Interval best = cover_.best_of(chosen_[k].reference); best.gain > 0)
      chosen_[k] = best;
    cover_.add(chosen_[k]);
  }

  Interval look_at(Index reference) {
    const Interval best = cover_.best_of(reference, coarse);
    rivals_[reference] = {best.gain, cover_.open_along(reference)};
    return best;
  }

  /// The best of the references that promise most, by their last gain and what has changed since.
  Index best_rival() {
    std::vector<double> expected(cover_.size());
    for (Index k = 0; k < cover_.size(); ++k) {
      const auto [gain, open] = rivals_[k];
      expected[k] = gain + (expected_share *
                            static_cast<double>(std::max<Index>(cover_.open_along(k) - open, 0)));
    }
    IndexList order = by_falling(expected);
    order.resize(std::min(max_rivals, cover_.size()));
    Interval best{-1};
    for (const Index k : order) best = std::max(best, look_at(k));
    return best.reference;
  }

  /// Its neighbours take over what they can, and the best interval that is left takes its place.
  void exchange(Index k) {
    const std::vector<Interval> before = chosen_;
    const double value = cover_.value();
    IndexList freed(chosen_.size());
    for (Index j = 0; j < size_of(freed); ++j) freed[j] = -cover_.open_along(chosen_[j].reference);
    cover_.remove(chosen_[k]);
    for (Index j = 0; j < size_of(freed); ++j) freed[j] += cover_.open_along(chosen_[j].reference);
    const double bar = min_freed_share * static_cast<double>(std::exchange(freed[k], 0));
    IndexList neighbours = by_falling(freed);
    neighbours.resize(std::min<Index>(
        max_neighbours, std::count_if(freed.begin(), freed.end(),
                                      [&](Index n) { return static_cast<double>(n) > bar; })));
    for (const Index j : neighbours) refit(j);

    const Interval best = cover_.best_of(best_rival());
    if (best.gain > 0) chosen_[k] = best;
    cover_.add(chosen_[k]);
    if (cover_.value() > value - (max_loss_share * best.gain)) {
      for (const Index j : neighbours) refit(j);
    }
    if (cover_.value() > value) return;
    neighbours.push_back(k);
    for (const Index j : neighbours) replace(j, before[j]);
  }

  Cover& cover_;
  Index most_;
  double least_;
  std::vector<Interval> chosen_;
  /// For each reference, its best gain and its open steps when it was last looked at.
  std::vector<std::pair<double, Index>> rivals_;
};

double least_gain(const Cover& cover, Index points) {
  double best = 0;
  for (Index k = 0; k < cover.size(); ++k) best = std::max(best, cover.best_of(k, coarse).gain);
  const double share = min_sample_share * static_cast<double>(points);
  return std::max(min_gain, std::min(share, min_best_share * best));
}

}  // namespace

std::vector<Line> choose_lines(const Sample& sample, double tolerance, std::optional<Index> count,
                               const Execution& execution) {
  const std::vector<Reference> references = choose_references(sample, tolerance, execution);
  std::vector<Line> lines;
  if (references.empty()) return lines;
  run_serially("choosing corridors", execution, [&](Checkpoint& checkpoint) {
    const Index points = size_of(sample.points());
    Cover cover(sample, references, count ? counted_pass_cost : free_pass_cost, checkpoint);
    Selection selection(cover, count.value_or(points),
                        count ? min_gain : least_gain(cover, points));
    selection.add_greedily(regret_weight);
    selection.refit_all();
    selection.add_greedily(0);
    for (int round = 0; round < search_rounds; ++round) selection.exchange_each();
    selection.refit_all();
    for (const auto& [gain, reference, first, last] : selection.chosen()) {
      const auto start = references[reference].line.begin();
      lines.emplace_back(start + first, start + last + 1);
    }
  });
  return lines;
}

}  // namespace trajkit::corridors
