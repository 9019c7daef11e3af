#include "routes/preprocess/movement.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>

#include "core/parallel_for.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/each_trajectory.hpp"

namespace trajkit {
namespace {

// A random walk gets this many times the root of its summed squared steps from its start in about
// one case in a thousand.
constexpr double beyond_diffusion = 2.75;
// The same odds, for the sum of the cosines of n random turns against the root of n.
constexpr double beyond_chance = 2.2;
// A few fixes can pass neither test, but they seldom line up this well by chance.
constexpr double straight = 0.98;
// Against the reach of the set's clear travellers. One that wanders has to get this far to count.
constexpr double wandering_share = 0.1;
// Any that gets less far than this is tiny. The tiny ones count only if most of them are directed:
// in a crowd that stands still, a few always seem to be.
constexpr double tiny_share = 0.01;

enum class Course : std::uint8_t { unknown, wandering, directed };

struct Movement {
  double length = 0;
  double reach = 0;
  Course course = Course::unknown;
};

Movement movement_of(const MatrixView& points, Frame frame, Checkpoint& checkpoint) {
  const Point<3> start = cartesian_point(points, 0, frame);
  Point<3> previous = start;
  Point<3> heading = Point<3>::Zero();
  double length = 0;
  double reach_squared = 0;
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
    reach_squared = std::max(reach_squared, (here - start).squaredNorm());
    squares += size * size;
    cosines += heading.dot(direction);
    ++segments;
    previous = here;
    heading = direction;
  }
  const double reach = std::sqrt(reach_squared);
  if (segments < 3) return {length, reach, Course::unknown};
  const bool directed = reach > beyond_diffusion * std::sqrt(squares) ||
                        cosines > beyond_chance * std::sqrt(segments) || reach > straight * length;
  return {length, reach, directed ? Course::directed : Course::wandering};
}

/// The median reach, with each trajectory weighted by the root of its own, so that a crowd of tiny
/// ones does not set it.
double typical_reach(std::vector<double> reaches, Checkpoint& checkpoint) {
  std::sort(reaches.begin(), reaches.end(), [&](double a, double b) {
    checkpoint.spend(5);
    return a < b;
  });
  // The farthest counts for no more than the next.
  if (reaches.size() > 2) reaches.back() = reaches[reaches.size() - 2];
  double half = 0;
  for (const double reach : reaches) half += 0.5 * std::sqrt(reach);
  for (const double reach : reaches) {
    half -= std::sqrt(reach);
    if (half <= 0) return reach;
  }
  return 0;
}

std::vector<Mover> movers_among(const std::vector<Movement>& movements, Checkpoint& checkpoint) {
  const auto is_directed = [](const Movement& movement) {
    return movement.course == Course::directed;
  };
  const bool any_directed = std::any_of(movements.begin(), movements.end(), is_directed);
  std::vector<double> reaches;
  for (const Movement& movement : movements) {
    if (is_directed(movement) || !any_directed) reaches.push_back(movement.reach);
  }
  const double typical = typical_reach(reaches, checkpoint);
  Index tiny_majority = 0;
  for (const Movement& movement : movements) {
    if (movement.reach > 0 && movement.reach <= tiny_share * typical) {
      tiny_majority += is_directed(movement) ? 1 : -1;
    }
  }
  std::vector<Mover> movers;
  for (std::size_t i = 0; i < movements.size(); ++i) {
    const auto [length, reach, course] = movements[i];
    double share = tiny_share;
    if (course == Course::wandering && any_directed) share = wandering_share;
    if (course == Course::directed && tiny_majority > 0) share = 0;
    if (reach > share * typical) movers.push_back({static_cast<Index>(i), length, reach});
  }
  return movers;
}

}  // namespace

std::vector<Mover> find_movers(const Trajectories& set, const Execution& execution) {
  std::vector<Movement> movements(set.size());
  each_trajectory("choosing a step", set, set.frame() == Frame::planar ? 8 : 50, execution,
                  [&](Index i, Checkpoint& checkpoint) {
                    movements[i] = movement_of(set[i], set.frame(), checkpoint);
                  });
  std::vector<Mover> movers;
  run_serially("choosing a step", execution, [&](Checkpoint& checkpoint) {
    movers = movers_among(movements, checkpoint);
    std::sort(movers.begin(), movers.end(), [&](const Mover& a, const Mover& b) {
      checkpoint.spend(5);
      return std::tie(a.length, a.reach, a.index) < std::tie(b.length, b.reach, b.index);
    });
  });
  return movers;
}

}  // namespace trajkit
