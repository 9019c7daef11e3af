#include "trajkit/clean.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/each_trajectory.hpp"
#include "routes/preprocess/log.hpp"
namespace trajkit {
namespace {

// A gap is this many usual intervals, and longer than a tunnel or a wait for satellites. Where the
// unit of time is unknown, the larger count has to do alone.
constexpr double gap_intervals = 10;
constexpr double min_gap_seconds = 300;
constexpr double gap_intervals_alone = 30;
// It is also this many usual steps, and more metres than a receiver drifts while it is off.
constexpr double gap_steps = 3;
constexpr double min_gap_metres = 200;
// A vehicle is parked if it stays for three hours, longer than a layover or an errand, and for as
// many usual intervals as make a gap. It stays within the metres of a gap, or in a plane within
// this share of the log's extent, and must get twice that far away both before and after.
constexpr double min_parked_seconds = 3 * 3600;
constexpr double parked_share = 0.01;
// Where the unit of time is unknown, it is parked in a pause as long as this many gaps.
constexpr double parked_gaps = 20;
// This many jumps, each within a few fixes of the next, are two objects under one id, or an hour of
// local time that came twice. There is no telling which half is right.
constexpr std::size_t min_chain = 5;
constexpr Index chain_spacing = 4;

/// The positions in a log of the fixes that are no jumps.
using Kept = std::vector<Index>;

void set(std::uint8_t* fates, Index j, Fate fate) { fates[j] = static_cast<std::uint8_t>(fate); }
bool is(const std::uint8_t* fates, Index j, Fate fate) {
  return fates[j] == static_cast<std::uint8_t>(fate);
}

Kept mark_jumps(const Log& log, const Cleaning& cleaning, std::uint8_t* fates) {
  const std::vector<Run> runs =
      cleaning.drop_jumps ? find_jumps(log, cleaning.second) : std::vector<Run>{};
  for (std::size_t first = 0, end = 1; first < runs.size(); first = end++) {
    while (end < runs.size() && runs[end].begin - runs[end - 1].end <= chain_spacing) ++end;
    const Fate fate = end - first < min_chain ? Fate::jump : Fate::contested;
    for (std::size_t k = first; k < end; ++k) {
      for (Index j = runs[k].begin; j < runs[k].end; ++j) set(fates, j, fate);
    }
  }
  Kept kept = numbers_below(log.size());
  const auto is_jump = [&](Index j) { return is(fates, j, Fate::jump); };
  if (!runs.empty()) kept.erase(std::remove_if(kept.begin(), kept.end(), is_jump), kept.end());
  return kept;
}

void mark_gaps(const Log& log, const Kept& kept, const Cleaning& cleaning, std::uint8_t* fates) {
  const Index steps = size_of(kept) - 1;
  const auto duration = [&](Index k) { return log.duration(kept[k], kept[k + 1]); };
  const auto length = [&](Index k) { return log.distance(kept[k], kept[k + 1]); };
  if (cleaning.second && !cleaning.max_gap) {
    // Many logs have no long pause at all, which is quicker to see than their usual interval.
    Index k = 0;
    while (k < steps && !(duration(k) > min_gap_seconds * *cleaning.second)) ++k;
    if (k == steps) return;
  }
  const auto long_time = [&] {
    const double interval = usual(steps, duration);
    return cleaning.second ? std::max(gap_intervals * interval, min_gap_seconds * *cleaning.second)
                           : gap_intervals_alone * interval;
  };
  const double pause = cleaning.max_gap ? *cleaning.max_gap : long_time();
  std::vector<Index> pauses;
  for (Index k = 0; k < steps; ++k) {
    if (duration(k) > pause) pauses.push_back(k);
  }
  double far = -1;
  if (!cleaning.max_gap && !pauses.empty()) {
    const double step = usual(steps, [&](Index k) { return duration(k) > pause ? 0 : length(k); });
    far = std::max(gap_steps * step, log.on_earth() ? min_gap_metres : 0);
  }
  for (const Index k : pauses) {
    const bool is_parked = !cleaning.second && duration(k) > parked_gaps * pause;
    if (length(k) > far || is_parked) set(fates, kept[k + 1], Fate::after_gap);
  }
}

/// Positions among the kept fixes, both included.
struct Stay {
  Index first, last;
};

/// The first stay from `first` on.
std::optional<Stay> next_stay(const Log& log, const Kept& kept, Index first, Stop stop,
                              Checkpoint& checkpoint) {
  const Index size = size_of(kept);
  const auto leaves = [&](Index from, double radius) {
    Index k = from + 1;
    while (k < size && log.distance(kept[from], kept[k]) <= radius) ++k;
    checkpoint.spend(4 * (k - from));
    return k;
  };
  while (first < size) {
    const Index last = leaves(first, stop.radius) - 1;
    const double duration = log.duration(kept[first], kept[last]);
    if (duration >= stop.duration) return Stay{first, last};
    if (last + 1 == size && !std::isnan(duration)) break;
    // Trying every fix of a long wait would take quadratic time.
    first = last == first ? first + 1
                          : std::max(leaves(first, stop.radius / 4), first + ((last - first) / 16));
  }
  return std::nullopt;
}

/// A trip ends with the first fix of a stop, and the next begins with its last.
void mark_stops(const Log& log, const Kept& kept, Stop stop, std::uint8_t* fates,
                Checkpoint& checkpoint) {
  const Index size = size_of(kept);
  Index trip_start = 0;
  while (const auto stay = next_stay(log, kept, trip_start, stop, checkpoint)) {
    const auto [first, last] = *stay;
    for (Index k = first == trip_start ? first : first + 1; k <= last; ++k) {
      set(fates, kept[k], Fate::at_stop);
    }
    // A stop that runs into the next has drifted, with no trip between the two.
    const bool goes_on = last + 1 < size && !is(fates, kept[last + 1], Fate::after_gap);
    trip_start = goes_on ? last : last + 1;
    if (trip_start < size) set(fates, kept[trip_start], Fate::after_stop);
  }
}

/// The stays and the single pauses that last as long as parking, in order. A stay begins and ends
/// within the radius of its first fix. Between, a receiver may wander twice as far.
std::vector<Stay> long_stays(const Log& log, const Kept& kept, Stop stop, Checkpoint& checkpoint) {
  const Index size = size_of(kept);
  const auto is_within = [&](Index a, Index b, double radius) {
    return log.distance(kept[a], kept[b]) <= radius;
  };
  std::vector<Stay> stays;
  for (Index first = 0, later = 0; first + 1 < size;) {
    later = std::max(later, first + 1);
    while (later < size && log.duration(kept[first], kept[later]) < stop.duration) ++later;
    if (later == size) break;
    Index last = first;
    if (is_within(first, later, stop.radius)) {
      while (last + 1 < size && is_within(first, last + 1, 2 * stop.radius)) ++last;
      checkpoint.spend(4 * (last - first));
      while (!is_within(first, last, stop.radius)) --last;
    }
    const Index end = std::max(last, first + 1);
    const bool is_long = log.duration(kept[first], kept[end]) >= stop.duration;
    if (is_long) stays.push_back({first, end});
    // Trying every fix of a long wait would take quadratic time.
    first = is_long ? end : first + 1 + ((last - first) / 16);
  }
  return stays;
}

double parked_radius(const Log& log, const Kept& kept) {
  if (log.on_earth()) return min_gap_metres;
  double extent = 0;
  for (const Index j : kept) extent = std::max(extent, log.distance(kept[0], j));
  return parked_share * extent;
}

/// Starts a trip where a parked vehicle sets off. Every fix stays.
void mark_parking(const Log& log, const Kept& kept, double second, std::uint8_t* fates,
                  Checkpoint& checkpoint) {
  const Index size = size_of(kept);
  const auto duration = [&](Index k) { return log.duration(kept[k], kept[k + 1]); };
  const Stop stop{min_parked_seconds * second, parked_radius(log, kept)};
  const std::vector<Stay> stays = long_stays(log, kept, stop, checkpoint);
  if (stays.empty()) return;
  // A parked receiver may report far more seldom than a moving one.
  std::vector<bool> staying(size);
  for (const Stay& stay : stays) {
    std::fill(staying.begin() + stay.first, staying.begin() + stay.last, true);
  }
  const double interval = usual(size - 1, [&](Index k) { return staying[k] ? 0 : duration(k); });

  Index searched = 0;
  for (const auto [first, last] : stays) {
    if (first < searched || interval == 0 ||
        log.duration(kept[first], kept[last]) < gap_intervals * interval) {
      continue;
    }
    // The trip is cut at the last of its longest pauses, so the wait goes with the arrival.
    double longest = 0;
    for (Index k = first; k < last; ++k) longest = std::max(longest, duration(k));
    Index cut = last;
    while (cut > first + 1 && !(duration(cut - 1) >= longest / 2)) --cut;
    const auto is_away = [&](Index k, Index from) {
      checkpoint.spend(10);
      return log.distance(kept[k], kept[from]) > 2 * stop.radius;
    };
    const auto starts_trip = [&](Index k) { return k == 0 || is(fates, kept[k], Fate::after_gap); };
    Index before = cut - 1;
    while (!starts_trip(before) && !is_away(before, cut - 1)) --before;
    Index after = cut + 1;
    while (after < size && !starts_trip(after) && !is_away(after, cut)) ++after;
    searched = after;
    if (is_away(before, cut - 1) && after < size && !starts_trip(after)) {
      set(fates, kept[cut], Fate::after_gap);
    }
  }
}

}  // namespace

Fates clean(const Trajectories& trajectories, const Cleaning& cleaning,
            const Execution& execution) {
  check_positive("max_gap", cleaning.max_gap);
  check_positive("second", cleaning.second);
  if (cleaning.stop) {
    check_positive("the duration of a stop", cleaning.stop->duration);
    check_positive("the radius of a stop", cleaning.stop->radius);
  }
  Fates fates = Fates::Zero(trajectories.count());
  // Heights above the Earth play no part.
  const Converter converter(trajectories.frame() == Frame::planar ? Frame::planar : Frame::lonlat,
                            trajectories.dimensions(), execution);
  constexpr Index work = 20;
  each_trajectory("cleaning", trajectories, work, execution, [&](Index i, Checkpoint& checkpoint) {
    const Log log(trajectories, i, converter);
    std::uint8_t* own = fates.data() + trajectories.offsets()[i];
    const Kept kept = mark_jumps(log, cleaning, own);
    if (cleaning.split_gaps || cleaning.max_gap) mark_gaps(log, kept, cleaning, own);
    if (cleaning.stop) {
      mark_stops(log, kept, *cleaning.stop, own, checkpoint);
    } else if (cleaning.split_gaps && !cleaning.max_gap && cleaning.second) {
      mark_parking(log, kept, *cleaning.second, own, checkpoint);
    }
    checkpoint.spend(work * log.size());
  });
  return fates;
}

}  // namespace trajkit
