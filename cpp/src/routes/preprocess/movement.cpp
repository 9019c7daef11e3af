#include "routes/preprocess/movement.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/each_trajectory.hpp"
#include "routes/geometry/order.hpp"

namespace trajkit {
namespace {

// Three tests of directed movement. The first is displacement / sqrt(Σ step²), which a random walk
// takes above this in about one case in a thousand.
constexpr double random_walk_threshold = 2.75;
// The second is Σ cos(turn) / sqrt(n), at the same significance.
constexpr double persistence_threshold = 2.2;
// The third is displacement / length. A few fixes can pass neither of the others, but they seldom
// line up this well by chance.
constexpr double straightness_threshold = 0.98;
// A wandering trajectory counts as moving beyond this share of the directed ones' displacement.
constexpr double wandering_share = 0.1;
// Any that gets less far than this is tiny. The tiny ones count only if most of them are directed:
// in a crowd that stands still, a few always seem to be.
constexpr double tiny_share = 0.01;

enum class MovementKind : std::uint8_t { unknown, wandering, directed };

struct Movement {
  double length = 0;
  double displacement = 0;
  MovementKind kind = MovementKind::unknown;
};

Movement movement_of(const MatrixView& points, Frame frame, Checkpoint& checkpoint) {
  const Point<3> start = cartesian_point(points, 0, frame);
  Point<3> previous = start;
  Point<3> heading = Point<3>::Zero();
  double length = 0;
  double squared_displacement = 0;
  double squares = 0;
  double cosines = 0;
  double segments = 0;
  for (Index row = 1; row < points.rows(); ++row) {
    checkpoint.spend(30);
    const Point<3> here = cartesian_point(points, row, frame);
    const Point<3> segment = here - previous;
    const double size = segment.norm();
    if (size == 0) continue;
    const Point<3> direction = segment * (1 / size);
    length += size;
    squared_displacement = std::max(squared_displacement, (here - start).squaredNorm());
    squares += size * size;
    cosines += heading.dot(direction);
    ++segments;
    previous = here;
    heading = direction;
  }
  const double displacement = std::sqrt(squared_displacement);
  if (segments < 3) return {length, displacement, MovementKind::unknown};
  const bool directed = displacement > random_walk_threshold * std::sqrt(squares) ||
                        cosines > persistence_threshold * std::sqrt(segments) ||
                        displacement > straightness_threshold * length;
  return {length, displacement, directed ? MovementKind::directed : MovementKind::wandering};
}

/// The median displacement, with each trajectory weighted by the root of its own, so that many tiny
/// ones do not set it.
double typical_displacement(std::vector<double> displacements, Checkpoint& checkpoint) {
  std::sort(displacements.begin(), displacements.end(), [&](double a, double b) {
    checkpoint.spend(5);
    return a < b;
  });
  // The farthest counts for no more than the next.
  if (displacements.size() > 2) displacements.back() = displacements[displacements.size() - 2];
  double half = 0;
  for (const double displacement : displacements) half += 0.5 * std::sqrt(displacement);
  for (const double displacement : displacements) {
    half -= std::sqrt(displacement);
    if (half <= 0) return displacement;
  }
  return 0;
}

std::vector<MovingTrajectory> select_moving(const std::vector<Movement>& movements,
                                            Checkpoint& checkpoint) {
  const auto is_directed = [](const Movement& movement) {
    return movement.kind == MovementKind::directed;
  };
  const bool any_directed = std::any_of(movements.begin(), movements.end(), is_directed);
  std::vector<double> displacements;
  for (const Movement& movement : movements) {
    if (is_directed(movement) || !any_directed) displacements.push_back(movement.displacement);
  }
  const double typical = typical_displacement(displacements, checkpoint);
  Index tiny_majority = 0;
  for (const Movement& movement : movements) {
    if (movement.displacement > 0 && movement.displacement <= tiny_share * typical) {
      tiny_majority += is_directed(movement) ? 1 : -1;
    }
  }
  std::vector<MovingTrajectory> moving;
  for (std::size_t i = 0; i < movements.size(); ++i) {
    const auto [length, displacement, kind] = movements[i];
    double share = tiny_share;
    if (kind == MovementKind::wandering && any_directed) share = wandering_share;
    if (kind == MovementKind::directed && tiny_majority > 0) share = 0;
    if (displacement > share * typical)
      moving.push_back({static_cast<Index>(i), length, displacement});
  }
  return moving;
}

}  // namespace

std::vector<MovingTrajectory> find_moving(const Trajectories& set, const Execution& execution) {
  std::vector<Movement> movements(set.size());
  each_trajectory("choosing a step", set, set.frame() == Frame::planar ? 8 : 50, execution,
                  [&](Index i, Checkpoint& checkpoint) {
                    movements[i] = movement_of(set[i], set.frame(), checkpoint);
                  });
  std::vector<MovingTrajectory> moving;
  run_serially("choosing a step", execution, [&](Checkpoint& checkpoint) {
    moving = select_moving(movements, checkpoint);
    std::sort(moving.begin(), moving.end(),
              [&](const MovingTrajectory& a, const MovingTrajectory& b) {
                checkpoint.spend(5);
                // Ties go by the points, so that the step does not depend on the order of the set.
                if (a.length == b.length) return precedes(set[a.index], set[b.index]);
                return a.length < b.length;
              });
  });
  return moving;
}

}  // namespace trajkit
