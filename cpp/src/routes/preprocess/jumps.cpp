// A lost detour does more harm than a kept jump, so each constant errs towards keeping a fix. They
// were set by what vehicles can do, and checked on made logs with planted faults.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "routes/preprocess/log.hpp"

namespace trajkit {
namespace {

// Different places in one run. A place may repeat, as a receiver with no signal does.
constexpr int max_places = 3;
// The ways out and back are each this many times as long as the way past.
constexpr double detour_ratio = 3;
// A jump is this many times as fast as the fixes nearby, and over 180 km/h in a straight line.
constexpr double speed_ratio = 5;
constexpr double min_jump_speed = 50;
// In metres. A receiver's noise is less, however fast it looks at ten fixes a second.
constexpr double min_jump_metres = 100;
// A run at either end has only one step to show it, so it must be this much faster again.
constexpr double end_speed_ratio = 3;
// With no real speed to go by, the way out is this many median steps and this many metres, and the
// log is not tiny.
constexpr double median_step_ratio = 20;
constexpr double min_untimed_jump_metres = 10'000;
constexpr Index min_other_fixes = 4;
// A line with no times may have been drawn, with long straight legs. So the way out is also this
// many times as long as all of its ordinary steps, and at an end that many times and metres.
constexpr double total_length_ratio = 3;
constexpr double end_total_length_ratio = 20;
constexpr double min_end_jump_metres = 100'000;
// A recording has steps of about one length, unlike a drawing. So in a log of this many fixes that
// gets this many metres from its start, less will do: this many median steps and metres, and this
// many times the length-weighted median step.
constexpr Index min_recorded_fixes = 10;
constexpr double min_recorded_metres = 200;
constexpr double recorded_step_ratio = 8;
constexpr double min_recorded_jump_metres = 1000;
constexpr double weighted_median_ratio = 5;

class JumpDetector {
 public:
  JumpDetector(const Log& log, std::optional<double> second) : log_(log) {
    const Index steps = log.size() - 1;
    // Coarse or equal times must not make a step look faster than it was.
    interval_ = usual(steps, [&](Index j) { return log.duration(j, j + 1); });
    real_speeds_ = log.on_earth() && second && interval_ > 0;
    if (second && real_speeds_) min_speed_ = min_jump_speed / *second;
    if (log.on_earth()) min_length_ = real_speeds_ ? min_jump_metres : min_recorded_jump_metres;
    if (real_speeds_) return;
    // The median, since a short log's jumps may be a quarter of all.
    std::vector<double> lengths;
    for (Index j = 0; j < steps; ++j) {
      if (log.step(j) > 0) lengths.push_back(log.step(j));
    }
    if (lengths.empty()) return;
    const double median = quantile(lengths, 0.5);
    double ordinary = 0;
    for (const double length : lengths)
      ordinary += length <= median_step_ratio * median ? length : 0;
    min_length_ =
        std::max(min_length_, (log.on_earth() ? recorded_step_ratio : median_step_ratio) * median);
    certain_length_ =
        std::max({log.on_earth() ? min_untimed_jump_metres : 0, median_step_ratio * median,
                  interval_ > 0 ? 0 : total_length_ratio * ordinary});
    min_end_length_ = interval_ > 0
                          ? certain_length_
                          : std::max({certain_length_, log.on_earth() ? min_end_jump_metres : 0,
                                      end_total_length_ratio * ordinary});
  }

  /// Leaves out the runs that are too short to be certain, unless the rest looks recorded.
  void keep_certain(std::vector<Run>& runs) const {
    if (real_speeds_ || runs.empty()) return;
    const double within = std::min(certain_length_, weighted_median_ratio * recorded_step(runs));
    const auto is_doubtful = [&](Run run) {
      if (run.begin == 0) return log_.step(run.end - 1) <= min_end_length_;
      if (run.end == log_.size()) return log_.step(run.begin - 1) <= min_end_length_;
      // A drawn spur comes back to the very vertex that it left.
      const double least = log_.distance(run.begin - 1, run.end) == 0 ? certain_length_ : within;
      return std::min(log_.step(run.begin - 1), log_.step(run.end - 1)) <= least;
    };
    runs.erase(std::remove_if(runs.begin(), runs.end(), is_doubtful), runs.end());
  }

  [[nodiscard]] bool is_long(Index step) const { return log_.step(step) > min_length_; }

  /// The step from fix j to the next is the only way to or from the run at an end of the log.
  [[nodiscard]] bool is_jump_at_an_end(Run run) const {
    const bool first = run.begin == 0;
    const Index j = first ? run.end - 1 : run.begin - 1;
    const Index beside = first ? j + 1 : j - 1;
    const Index count = run.end - run.begin;
    if ((interval_ == 0 && log_.size() - count < min_recorded_fixes) || !is_minority(run) ||
        log_.size() - count <= count)
      return false;
    // The long step may be the way to or from an outlier next to a good end.
    for (Index k = run.begin; k + 1 < run.end; ++k) {
      if (detour_ratio * log_.step(k) > log_.step(j)) return false;
    }
    double nearby = speed(beside);
    for (Index k = 1; k <= max_places; ++k)
      nearby = std::max(nearby, speed(beside + (first ? k : -k)));
    return speed(j) > end_speed_ratio * limit(nearby);
  }

  [[nodiscard]] bool is_jump(Run run, bool after_another) const {
    const Index out = run.begin - 1;
    const Index back = run.end - 1;
    const double past = log_.distance(out, run.end);
    if (!is_minority(run) || std::min(log_.step(out), log_.step(back)) < detour_ratio * past)
      return false;
    const double before = after_another ? 0 : speed(out - 1);
    const double after = speed(back + 1);
    const double steps = interval_ > 0 ? 1 : static_cast<double>(run.end - out);
    const double through = speed(past / steps, log_.duration(out, run.end));
    const auto [slower, faster] = std::minmax({speed(out), speed(back)});
    // One slow way will do, as after a pause, if nothing else is amiss on either side.
    return slower > limit(std::max(through, std::min(before, after))) ||
           faster > limit(std::max({through, before, after}));
  }

 private:
  /// The median by length of the steps outside the runs. Infinite if they are no recording.
  [[nodiscard]] double recorded_step(const std::vector<Run>& runs) const {
    std::vector<double> lengths;
    double travel = 0;
    auto run = runs.begin();
    for (Index j = 0, first = run->begin == 0 ? run->end : 0; j + 1 < log_.size(); ++j) {
      if (run != runs.end() && j + 1 >= run->begin) {
        j = (run++)->end - 1;
        continue;
      }
      lengths.push_back(log_.step(j));
      travel = std::max(travel, log_.distance(first, j + 1));
    }
    if (static_cast<Index>(lengths.size()) < min_recorded_fixes ||
        (log_.on_earth() && travel < min_recorded_metres)) {
      return INFINITY;
    }
    std::sort(lengths.begin(), lengths.end());
    std::vector<double> sums(lengths.size());
    std::partial_sum(lengths.begin(), lengths.end(), sums.begin());
    return lengths[std::lower_bound(sums.begin(), sums.end(), sums.back() / 2) - sums.begin()];
  }

  [[nodiscard]] bool is_minority(Run run) const {
    const Index count = run.end - run.begin;
    return log_.size() - count >= std::max(count, real_speeds_ ? 2 : min_other_fixes);
  }

  [[nodiscard]] double limit(double nearby) const {
    return std::max(min_speed_, speed_ratio * nearby);
  }

  /// Where a log has times but this step has none, it may have taken any time.
  [[nodiscard]] double speed(double length, double duration) const {
    if (interval_ == 0) return length;
    return std::isnan(duration) ? 0 : length / std::max(duration, interval_);
  }

  [[nodiscard]] double speed(Index j) const {
    return j < 0 || j + 1 >= log_.size() ? 0 : speed(log_.step(j), log_.duration(j, j + 1));
  }

  const Log& log_;
  double interval_ = 0;
  bool real_speeds_ = false;
  double min_speed_ = 0;
  double min_length_ = 0;
  double certain_length_ = 0;
  double min_end_length_ = 0;
};

/// The first fix from `j` on that is somewhere else than the one before it.
Index next_place(const Log& log, Index j) {
  while (j < log.size() && log.step(j - 1) == 0) ++j;
  return j;
}

/// The shortest run from `begin` that is a jump, or an empty one.
Run run_from(const Log& log, const JumpDetector& detector, Index begin, bool after_another) {
  Index end = begin;
  for (int places = 0; places < max_places && end < log.size(); ++places) {
    end = next_place(log, end + 1);
    const Run run{begin, end};
    const bool last = end == log.size();
    if (last ? begin == 0 : !detector.is_long(end - 1)) continue;
    const bool at_end = begin == 0 || last;
    if (at_end ? detector.is_jump_at_an_end(run) : detector.is_jump(run, after_another)) return run;
  }
  return {begin, begin};
}

}  // namespace

std::vector<Run> find_jumps(const Log& log, std::optional<double> second) {
  std::vector<Run> runs;
  if (log.size() < 3 || (log.on_earth() && log.longest_step() <= min_jump_metres)) return runs;
  const JumpDetector detector(log, second);
  for (Index begin = 0; begin < log.size(); ++begin) {
    if (begin > 0 && !detector.is_long(begin - 1)) continue;
    const Run run = run_from(log, detector, begin, !runs.empty() && runs.back().end + 1 == begin);
    if (run.end == begin) continue;
    runs.push_back(run);
    // The fix after a run has been relied on, so it starts no other.
    begin = run.end;
  }
  detector.keep_certain(runs);
  return runs;
}

}  // namespace trajkit
