#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// What the fixes of one trajectory are, and so where `split_gaps` cuts it.
enum class IdLevel : std::uint8_t {
  whole,  ///< one trip, whatever its gaps
  trip,   ///< a trip whose id may come again, as a timetable's: cut only where it starts over
  log,    ///< all that an object did: cut at every long gap, and where it is parked
};

/// Durations are in seconds, or in the unit of the times if that is unknown. Lengths are in the
/// unit of the points, or in metres.
struct SplitOptions {
  /// Drop positions that could not have been reached in the time.
  bool drop_jumps = true;
  /// Cut at pauses that are long in both time and distance, and where an object is parked.
  bool split_gaps = true;
  /// Instead, cut at every pause that is longer than this.
  std::optional<double> max_gap = std::nullopt;
  /// Cut where an object stays this long within `stop_radius`, and drop the fixes in between.
  std::optional<double> split_stops = std::nullopt;
  /// 50 m by default. Planar points need it.
  std::optional<double> stop_radius = std::nullopt;
  /// One second in the unit of the times. By default it is `second_of(trajectories.times())`.
  std::optional<double> second = std::nullopt;
  /// A label for each fix, or null. Cut where it changes, and drop fixes where it is negative.
  const std::int32_t* split_on = nullptr;
  /// One for each trajectory, or none if all are logs.
  std::vector<IdLevel> id_levels = {};  // NOLINT(readability-redundant-member-init)
  /// `FixOrder::contradicted`, as positions in this set. All their fixes count as `mixed`.
  std::vector<Index> contradicted = {};  // NOLINT(readability-redundant-member-init)
};

/// The number of fixes that were dropped, each under the first reason that holds.
struct Dropped {
  Index jumps = 0;
  Index at_stops = 0;
  Index mixed = 0;     ///< they leap back and forth, as if two objects shared an id
  Index excluded = 0;  ///< their label in `split_on` is negative
};

/// Trip k is the kept fixes from `first[k]` to `last[k]`, both included, of trajectory
/// `sources[k]`. Trips are in the order of their fixes.
struct Split {
  /// If no fix is dropped it shares the input's points and times, so borrowed ones must outlive it.
  Trajectories trips;
  Indices sources, first, last;
  /// For each point of the input, whether it is in a trip.
  Eigen::Array<bool, Eigen::Dynamic, 1, Eigen::DontAlign> kept;
  Dropped dropped;
};

/// Drops jumps and cuts logs into trips, by the rules of `clean`. Linear time.
///
/// The set must not be resampled. It throws `InvalidTrajectory` if times go back, or if over 1% of
/// all fixes are `mixed`.
Split split(const Trajectories& trajectories, const SplitOptions& options = {},
            const Execution& execution = {});

/// 1, 1e3, 1e6 or 1e9, if these times count such parts of a second from 1970 to a year from 1980
/// to 2128. Otherwise their unit is unknown.
std::optional<double> second_of(const VectorView& times);

}  // namespace trajkit
