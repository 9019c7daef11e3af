#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "routes/legs/logs.hpp"

namespace trajkit::legs {

/// A run of fixes that lie close together.
struct Node {
  /// Of the fix at which half of its time has passed: from the path's origin, and in its scales.
  Eigen::Vector3f position;
  std::int32_t fix = 0;
  /// The evidence that a leg ends here, from the time lost and from the turn. 1 is enough.
  float wait = 0, turn = 0;

  [[nodiscard]] double evidence() const { return wait + turn; }
};

/// The wait of a node at which the vehicle stays for `min_stay`, or the log breaks off. No vote
/// outweighs it.
inline constexpr float certain_wait = 1e6;

/// A log at the resolution at which its legs are looked for, whatever its sampling rate.
struct Path {
  std::vector<Node> nodes;
  Point<3> origin = Point<3>::Zero();
  double scale = 0;
  /// The time that a unit of length takes when it moves.
  double pace = 0;
  /// How far apart the nodes are, at least.
  double spacing = 0;

  /// With `min_stay`, a wait is either certain or none. With `radius`, places of that size are told
  /// apart. A log that goes nowhere gets no nodes.
  static Path of(const Fixes& fixes, double scale, std::optional<double> radius,
                 std::optional<double> min_stay, Checkpoint& checkpoint);

  [[nodiscard]] Index size() const { return size_of(nodes); }
  [[nodiscard]] Point<3> position(Index i) const {
    return origin + (scale * nodes[i].position.cast<double>());
  }
  /// The time lost that is enough evidence.
  [[nodiscard]] double sufficient_wait() const;

  // In both, `step` is -1 to look back and 1 to look ahead.

  /// The first node that is out of the surroundings of node i, or else an end.
  [[nodiscard]] Index exit_from(Index i, Index step) const;
  /// The fix at which the vehicle arrives at that fix, or leaves it. Jitter, wandering and gaps on
  /// the spot lie between the two.
  [[nodiscard]] Index edge_of_stay(const Fixes& fixes, Index fix, Index step) const;
};

}  // namespace trajkit::legs
