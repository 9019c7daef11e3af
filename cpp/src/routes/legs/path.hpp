#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "routes/legs/logs.hpp"

namespace trajkit::legs {

/// A run of fixes that lie close together. Its numbers are those of `Fixes` and of `Path::nodes`.
struct Node {
  /// The fix at which half of its time has passed. It gives the node's position.
  std::int32_t fix = 0;
  /// The nearest nodes before and after it that are out of its surroundings, or the ends.
  std::int32_t back = 0, ahead = 0;
  /// The evidence that a leg ends here, from the time lost and from the turn. 1 is enough.
  float wait = 0, turn = 0;

  [[nodiscard]] double evidence() const { return wait + turn; }
};

/// A log at the resolution at which its legs are looked for, whatever its sampling rate.
struct Path {
  std::vector<Node> nodes;
  double scale = 0;
  /// The time that a unit of length takes when it moves.
  double pace = 0;

  /// With `min_stay`, a wait is either certain evidence or none.
  static Path of(const Fixes& fixes, double scale, std::optional<double> min_stay,
                 Checkpoint& checkpoint);

  [[nodiscard]] Index size() const { return size_of(nodes); }
  /// The wait that is enough evidence.
  [[nodiscard]] double telling_wait() const;

  /// The fix at which the vehicle arrives at that fix (`step` -1) or leaves it (`step` 1). Jitter,
  /// wandering and gaps on the spot lie between the two.
  [[nodiscard]] Index edge_of_stay(const Fixes& fixes, Index fix, Index step) const;
};

}  // namespace trajkit::legs
