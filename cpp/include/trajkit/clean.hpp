#pragma once

#include <cstdint>
#include <optional>

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

/// What cleaning makes of a fix. The last two are to be left out.
enum class Fate : std::uint8_t {
  kept,
  contested,   ///< kept, but one of so many jumps in a row that none is isolated
  after_gap,   ///< the first fix of a new trip
  after_stop,  ///< likewise
  jump,
  at_stop,
};

/// A `Fate` for each point of a set.
using Fates = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 1, Eigen::DontAlign>;

/// Staying within `radius` of one fix for `duration` or longer.
struct Stop {
  double duration = 0;
  double radius = 0;
};

/// Durations are in the unit of the set's times, and lengths in its own unit or in metres.
struct Cleaning {
  /// Up to three places in a row that lie far off, and could not have been reached in the time.
  bool drop_jumps = true;
  /// Pauses that are long in both time and distance for that trajectory. With `second` and no
  /// `stop`, also where it is parked for three hours.
  bool split_gaps = true;
  /// Instead, every pause that is longer than this.
  std::optional<double> max_gap;
  std::optional<Stop> stop;
  /// One second in the unit of the times, if that is known. The rules then heed real speeds too.
  std::optional<double> second;
};

/// Judges each trajectory by itself, so that no result depends on the rest of the set. Its fixes
/// must be in time order. Gaps and stops need times. docs/reference/cleaning.md has the rules.
/// Linear time.
Fates clean(const Trajectories& trajectories, const Cleaning& cleaning = {},
            const Execution& execution = {});

}  // namespace trajkit
