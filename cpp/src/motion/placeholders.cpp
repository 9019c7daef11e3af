#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <vector>

#include "core/memory.hpp"
#include "core/parallel_for.hpp"
#include "motion/scene.hpp"

namespace trajkit::motion {
namespace {

// A jump is this many times the longest step of its track, and of the median track. With this and
// the next three, the public and the synthetic scenes have no placeholder, also in whole pixels.
constexpr double jump_ratio = 3;
// It is also this share of the scene's interquartile range, since a track at rest has no steps.
constexpr double min_jump_share = 0.1;
// Two mismatches that meet in one pixel by chance make four jumps.
constexpr std::size_t many_jumps = 5;
// Two tracks may agree by chance, or as copies.
constexpr Index several_tracks = 3;
// This sample shows a value that a tenth of the tracks hold, and takes 1% of a small call.
constexpr Index max_sampled_tracks = 64;

constexpr double unseen = std::numeric_limits<double>::quiet_NaN();
constexpr double any_value = std::numeric_limits<double>::infinity();

using Point = std::array<double, 2>;

Point point_at(const Tracks& tracks, Index track, Index frame) {
  return {tracks(track, 2 * frame), tracks(track, (2 * frame) + 1)};
}

double distance(const Point& a, const Point& b) {
  return std::max(std::abs(a[0] - b[0]), std::abs(a[1] - b[1]));
}

template <class Visit>
void for_each_seen(const Tracks& tracks, Index track, const Visit& visit) {
  for (Index frame = 0; frame < tracks.cols() / 2; ++frame) {
    const Point point = point_at(tracks, track, frame);
    if (std::isfinite(point[0]) && std::isfinite(point[1])) visit(frame, point);
  }
}

/// The commonest value, or NaN if it does not occur several times.
double mode(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  double found = unseen;
  for (Index i = 0, count = several_tracks; i + count <= static_cast<Index>(values.size());) {
    if (values[i] == values[i + count - 1]) {
      found = values[i];
      ++count;
    } else {
      ++i;
    }
  }
  return found;
}

/// The points that may be placeholders: those whose x equals their y, and those with the x or the y
/// at which the longest steps of the sampled tracks most often end. All others are *ordinary*.
class Candidates {
 public:
  Candidates(const Tracks& tracks, Index stride) {
    std::array<std::vector<double>, 2> ends;
    for (Index track = 0; track < tracks.rows(); track += stride) {
      std::array<Point, 2> longest{};
      double length = 0;
      Point last{unseen, unseen};
      for_each_seen(tracks, track, [&](Index, const Point& point) {
        if (const double step = distance(last, point); step > length) {
          length = step;
          longest = {last, point};
        }
        last = point;
      });
      for (const auto& [x, y] : longest) {
        if (x == y) continue;
        ends[0].push_back(x);
        ends[1].push_back(y);
      }
    }
    common_ = {mode(ends[0]), mode(ends[1])};
  }

  [[nodiscard]] bool has(const Point& point) const {
    return point[0] == point[1] || point[0] == common_[0] || point[1] == common_[1];
  }

  /// `has` for a whole track. It has no branch, so that it is vectorised.
  [[nodiscard]] bool any_in(const Tracks& tracks, Index track) const {
    const double* row = tracks.row(track).data();
    double matches = 0;
    for (Index i = 0; i < tracks.cols() / 2; ++i) {
      const double x = row[2 * i], y = row[(2 * i) + 1];
      matches +=
          (x == y ? 1.0 : 0.0) + (x == common_[0] ? 1.0 : 0.0) + (y == common_[1] ? 1.0 : 0.0);
    }
    return matches > 0;
  }

  /// The placeholder that a candidate would be, with `any_value` for a coordinate that is not in
  /// it.
  [[nodiscard]] Point value_of(Point point) const {
    if (point[0] == point[1]) return point;
    for (const int axis : {0, 1}) {
      if (point[axis] != common_[axis]) point[axis] = any_value;
    }
    return point;
  }

 private:
  Point common_{};
};

/// How tracks get to each candidate, and how they move otherwise.
class JumpStatistics {
 public:
  void add(const Tracks& tracks, Index track, const Candidates& candidates) {
    struct Observation {
      Index frame = -1;
      Point point{};
    } last, last_ordinary;
    const std::size_t first_step = steps_.size();
    double longest = 0;
    bool moves = false;
    for_each_seen(tracks, track, [&](Index frame, const Point& point) {
      const auto speed_from = [&](const Observation& from) {
        return distance(from.point, point) / static_cast<double>(frame - from.frame);
      };
      const bool ordinary = !candidates.has(point);
      if (last.frame >= 0 && ordinary != (last.frame == last_ordinary.frame)) {
        steps_.push_back({candidates.value_of(ordinary ? last.point : point),
                          ordinary ? point : last.point, speed_from(last)});
      }
      moves = moves || (last.frame >= 0 && point != last.point);
      last = {frame, point};
      if (!ordinary) return;
      if (last_ordinary.frame >= 0) {
        longest = std::max(longest, speed_from(last_ordinary));
      } else {
        starts_[0].push_back(point[0]);
        starts_[1].push_back(point[1]);
      }
      largest_ = std::max(largest_, distance(point, {0, 0}));
      last_ordinary = last;
    });
    for (std::size_t i = first_step; i < steps_.size(); ++i) steps_[i].longest_other = longest;
    if (longest > 0) longest_steps_.push_back(longest);
    if (last.frame < 0 || moves) return;
    ++still_tracks_;
    if (last.point[0] == last.point[1]) ++still_tracks_at_[last.point[0]];
  }

  [[nodiscard]] std::set<Point> placeholders() {
    std::set<Point> found;
    if (starts_[0].empty()) return found;
    const std::map<Point, Visits> visited = visits_by_value();
    for (const auto& [value, visits] : visited) {
      const auto [low, high] = std::minmax(value[0], value[1]);
      const bool many = visits.jump_origins.size() >= many_jumps;
      const bool most = 2 * visits.jumps >= visits.steps;
      if (low == high && is_outside_image(low)) {
        if (many || most) found.insert(value);
      } else if (many && most && (high != any_value || is_outside_image(low))) {
        found.insert(value);
      }
    }
    Index other_still_tracks = still_tracks_;
    for (const auto& [value, count] : still_tracks_at_)
      other_still_tracks -= is_outside_image(value) ? count : 0;
    for (const auto& [value, count] : still_tracks_at_) {
      // Tracks that are clamped to the image rest in its corner too, but others walk there.
      const bool pads = count >= several_tracks && count > other_still_tracks &&
                        is_outside_image(value) && visited.count({value, value}) == 0;
      if (pads || std::abs(value) > jump_ratio * largest_) found.insert({value, value});
    }
    return found;
  }

 private:
  /// Between a candidate and an ordinary point, in either direction. Lengths are for one frame.
  struct Step {
    Point value, origin;
    double length, longest_other = 0;
  };

  struct Visits {
    Index steps = 0, jumps = 0;
    std::set<Point> jump_origins;
  };

  /// Placeholders are usually chosen to lie outside the image, or on its edge.
  [[nodiscard]] bool is_outside_image(double value) const { return value <= 0 || value > largest_; }

  [[nodiscard]] std::map<Point, Visits> visits_by_value() {
    double min_jump = longest_steps_.empty() ? 0 : jump_ratio * quantile(longest_steps_, 0.5);
    for (std::vector<double>& values : starts_) {
      const double range = quantile(values, 0.75) - quantile(values, 0.25);
      min_jump = std::max(min_jump, min_jump_share * range);
    }
    // With no other step and no other track, nothing shows how far a point may move.
    if (min_jump == 0) min_jump = jump_ratio * largest_;
    std::map<Point, Visits> found;
    for (const Step& step : steps_) {
      Visits& visits = found[step.value];
      ++visits.steps;
      if (step.length <= std::max(min_jump, jump_ratio * step.longest_other)) continue;
      ++visits.jumps;
      if (visits.jump_origins.size() < many_jumps) visits.jump_origins.insert(step.origin);
    }
    return found;
  }

  std::vector<Step> steps_;
  std::vector<double> longest_steps_;          // of each track whose ordinary points move
  std::array<std::vector<double>, 2> starts_;  // x and y of each track's first ordinary point
  double largest_ = 0;                         // of the ordinary coordinates, in size
  Index still_tracks_ = 0;
  std::map<double, Index> still_tracks_at_;  // by the x that equals their y
};

IndexList tracks_with(const Candidates& candidates, const Tracks& tracks,
                      const Execution& execution) {
  std::vector<char> flags(tracks.rows());
  const double work = static_cast<double>(tracks.cols()) / 2;
  parallel_each("checking", tracks.rows(), work, execution, [&](Index track, Checkpoint&) {
    flags[track] = static_cast<char>(candidates.any_in(tracks, track));
  });
  IndexList found;
  for (Index track = 0; track < tracks.rows(); ++track) {
    if (flags[track] != 0) found.push_back(track);
  }
  return found;
}

}  // namespace

std::optional<Matrix> mask_placeholders(const Tracks& tracks, const Execution& execution) {
  const Index stride = 1 + (tracks.rows() / max_sampled_tracks);
  const Candidates candidates(tracks, stride);
  const IndexList suspects = tracks_with(candidates, tracks, execution);
  std::optional<Matrix> masked;
  if (suspects.empty()) return masked;
  run_serially("checking", execution, [&](Checkpoint& checkpoint) {
    JumpStatistics statistics;
    for (Index track = 0; track < tracks.rows(); ++track) {
      if (track % stride != 0 && !std::binary_search(suspects.begin(), suspects.end(), track))
        continue;
      checkpoint.spend(5 * tracks.cols());
      statistics.add(tracks, track, candidates);
    }
    const std::set<Point> placeholders = statistics.placeholders();
    if (placeholders.empty()) return;
    Matrix& copy =
        masked.emplace(allocate<Matrix>(static_cast<double>(tracks.rows()), tracks.cols(),
                                        "a working copy of the tracks", "use fewer tracks"));
    copy = tracks;
    for (const Index track : suspects) {
      checkpoint.spend(5 * tracks.cols());
      for_each_seen(tracks, track, [&](Index frame, const Point& point) {
        const Point value = candidates.value_of(point);
        if (placeholders.count(value) == 0) return;
        for (const int axis : {0, 1}) {
          if (value[axis] != any_value) copy(track, (2 * frame) + axis) = unseen;
        }
      });
    }
  });
  return masked;
}

}  // namespace trajkit::motion
