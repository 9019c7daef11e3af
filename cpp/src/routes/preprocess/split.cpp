#include "trajkit/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/order_statistics.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/geometry/storage.hpp"
#include "trajkit/clean.hpp"
#include "trajkit/errors.hpp"

namespace trajkit {
namespace {

// In metres. A parked receiver wanders less than this.
constexpr double default_stop_radius = 50;
// Up to this share of all fixes may leap back and forth, and are dropped as damage.
constexpr double max_mixed_share = 0.01;
// A trip's id has come again if the trip starts over after a night's pause. A round trip ends
// within these metres of its start.
constexpr double night_seconds = 6 * 3600;
constexpr double round_trip_metres = 500;
// It has also come again elsewhere, if the pause is this many times the drives on both sides.
constexpr double min_pause_ratio = 5;

void check(const Trajectories& set, const SplitOptions& options) {
  require(!set.step(), "the set is resampled; split the fixes as they were recorded");
  check_positive("max_gap", options.max_gap);
  check_positive("split_stops", options.split_stops);
  check_positive("stop_radius", options.stop_radius);
  require(set.has_times() || set.size() == 0 || !(options.max_gap || options.split_stops),
          "splitting by a duration needs times, and there are none");
  require(options.split_stops || !options.stop_radius, "stop_radius needs split_stops");
  require(!options.split_stops || options.stop_radius || set.frame() != Frame::planar,
          "split_stops needs a stop_radius, as the coordinates are planar");
  require(options.id_levels.empty() || static_cast<Index>(options.id_levels.size()) == set.size(),
          "id_levels must have one entry for each trajectory, or none");
  for (const Index i : options.contradicted) {
    require(i >= 0 && i < set.size(), "contradicted must hold positions in the set");
  }
}

Cleaning cleaning_for(const Trajectories& set, const SplitOptions& options) {
  const std::vector<IdLevel>& levels = options.id_levels;
  const auto is_whole = [](IdLevel level) { return level == IdLevel::whole; };
  Cleaning cleaning;
  cleaning.drop_jumps = options.drop_jumps;
  cleaning.split_gaps = options.split_gaps &&
                        (levels.empty() || !std::all_of(levels.begin(), levels.end(), is_whole));
  cleaning.second = options.second ? options.second : second_of(set.times());
  const double second = cleaning.second.value_or(1);
  if (options.max_gap) cleaning.max_gap = *options.max_gap * second;
  if (options.split_stops) {
    cleaning.stop = {*options.split_stops * second,
                     options.stop_radius.value_or(default_stop_radius)};
  }
  return cleaning;
}

/// Whether trajectory i is driven again after the gap before fix `resumed`. The drives on either
/// side of the gap are the fixes [begin, resumed) and [resumed, end).
bool starts_over(const Trajectories& set, Index i, Index begin, Index resumed, Index end,
                 double second) {
  const double* times = set.times().data() + set.offsets()[i];
  const double pause = times[resumed] - times[resumed - 1];
  const auto distance_to = [&](Index k) {
    return (cartesian_point(set[i], resumed, set.frame()) - cartesian_point(set[i], k, set.frame()))
        .norm();
  };
  const double slack = set.frame() == Frame::planar ? 0 : round_trip_metres;
  const double leap = distance_to(resumed - 1);
  const bool is_at_start = distance_to(0) <= leap + slack;
  const bool was_idle = pause > min_pause_ratio * (times[resumed - 1] - times[begin]) &&
                        pause > min_pause_ratio * (times[end - 1] - times[resumed]);
  return pause >= night_seconds * second && (is_at_start || (leap > slack && was_idle));
}

/// Takes back the gaps at which a trajectory that is no log is not to be cut.
void unmark_gaps(const Trajectories& set, Index i, IdLevel level, std::optional<double> second,
                 std::uint8_t* fates) {
  const Index size = set.count(i);
  const auto gap_after = [&](Index k) {
    return std::find(fates + k + 1, fates + size, static_cast<int>(Fate::after_gap)) - fates;
  };
  for (Index begin = 0, gap = gap_after(0); gap < size;) {
    const Index end = gap_after(gap);
    if (level == IdLevel::whole || !second || !starts_over(set, i, begin, gap, end, *second)) {
      fates[gap] = static_cast<std::uint8_t>(Fate::kept);
    }
    begin = std::exchange(gap, end);
  }
}

/// The fields of a `Split`, with the offsets of the trips among the kept fixes.
struct Ranges {
  std::vector<Index> sources, first, last, offsets;
  decltype(Split::kept) kept;
  Dropped dropped;
};

Ranges find_ranges(const Trajectories& set, const Fates& fates, const SplitOptions& options,
                   Checkpoint& checkpoint) {
  std::vector<bool> is_contradicted(set.size());
  for (const Index i : options.contradicted) is_contradicted[i] = options.drop_jumps;

  Ranges ranges;
  auto& [sources, first, last, offsets, kept, dropped] = ranges;
  kept.setZero(set.count());
  const IndicesView starts = set.offsets();
  Index rows = 0;
  Index mixed = 0;
  Index first_mixed = 0;
  const std::int32_t* labels = options.split_on;
  for (Index i = 0; i < set.size(); ++i) {
    bool starts_trip = true;
    for (Index row = starts[i]; row < starts[i + 1]; ++row) {
      checkpoint.spend(2);
      const auto fate = static_cast<Fate>(fates[row]);
      const bool is_mixed = fate == Fate::contested || is_contradicted[i];
      if (is_mixed && mixed++ == 0) first_mixed = i;
      starts_trip = starts_trip || fate == Fate::after_gap || fate == Fate::after_stop ||
                    (labels != nullptr && labels[row] != labels[row - 1]);
      if (fate == Fate::jump) {
        ++dropped.jumps;
      } else if (fate == Fate::at_stop) {
        ++dropped.at_stops;
      } else if (is_mixed) {
        ++dropped.mixed;
      } else if (labels != nullptr && labels[row] < 0) {
        ++dropped.excluded;
      } else {
        if (std::exchange(starts_trip, false)) {
          sources.push_back(i);
          first.push_back(row - starts[i]);
          last.emplace_back();
          offsets.push_back(rows);
        }
        last.back() = row - starts[i];
        kept[row] = true;
        ++rows;
      }
    }
  }
  offsets.push_back(rows);
  if (static_cast<double>(mixed) > max_mixed_share * static_cast<double>(set.count())) {
    throw InvalidTrajectory(first_mixed,
                            "its positions leap back and forth, as if objects shared an id; "
                            "turn drop_jumps off to keep them");
  }
  return ranges;
}

/// A copy of the kept fixes, cut at these offsets.
Trajectories copy_kept(const Trajectories& set, const bool* kept, Indices offsets,
                       const Execution& execution) {
  const Index rows = offsets[offsets.size() - 1];
  Storage copy = Storage::like(set, std::move(offsets));
  run_serially("copying", execution, [&](Checkpoint& checkpoint) {
    for (Index from = 0, to = 0; to < rows; ++from) {
      checkpoint.spend(5);
      if (!kept[from]) continue;
      copy.points.row(to) = set.points().row(from);
      if (set.has_times()) copy.times[to] = set.times()[from];
      ++to;
    }
  });
  return std::move(copy).finish(set.frame(), std::nullopt);
}

Indices as_indices(const std::vector<Index>& values) {
  return IndicesView(values.data(), static_cast<Index>(values.size()));
}

}  // namespace

Split split(const Trajectories& trajectories, const SplitOptions& options,
            const Execution& execution) {
  check(trajectories, options);
  check_time_order(trajectories, execution);
  const Cleaning cleaning = cleaning_for(trajectories, options);
  Fates fates = clean(trajectories, cleaning, execution);
  for (Index i = 0; !options.max_gap && i < static_cast<Index>(options.id_levels.size()); ++i) {
    if (options.id_levels[i] == IdLevel::log) continue;
    unmark_gaps(trajectories, i, options.id_levels[i], cleaning.second,
                &fates[trajectories.offsets()[i]]);
  }
  Ranges ranges;
  run_serially("splitting", execution, [&](Checkpoint& checkpoint) {
    ranges = find_ranges(trajectories, fates, options, checkpoint);
  });
  auto& [sources, first, last, offsets, kept, dropped] = ranges;
  return {offsets.back() == trajectories.count()
              ? Storage::with_offsets(trajectories, as_indices(offsets))
              : copy_kept(trajectories, kept.data(), as_indices(offsets), execution),
          as_indices(sources),
          as_indices(first),
          as_indices(last),
          std::move(kept),
          dropped};
}

std::optional<double> second_of(const VectorView& times) {
  std::vector<double> sample;
  for (Index row = 0; row < times.size(); row += (times.size() / 1000) + 1) {
    if (!std::isnan(times[row])) sample.push_back(times[row]);
  }
  if (sample.empty()) return std::nullopt;
  // The median, as a receiver that has not found the time yet gives 0.
  const auto size = static_cast<Index>(sample.size());
  const double median =
      (value_at_rank(sample, (size - 1) / 2) + value_at_rank(sample, size / 2)) / 2;
  for (const double second : {1.0, 1e3, 1e6, 1e9}) {
    if (median > 3e8 * second && median < 5e9 * second) return second;
  }
  return std::nullopt;
}

}  // namespace trajkit
