#include "routes/legs/path.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace trajkit::legs {
namespace {

// Lengths are shares of the log's scale.
constexpr double node_spacing = 0.025;
// A turn is judged from this far off, from twice as far, and from four times as far. A spur turns
// only in the first, and a terminus in all.
constexpr double turn_radius = 0.1;
// A turn counts from this cosine between the ways in and out, and a full one is this much evidence.
constexpr double turn_cosine = 0.3;
constexpr double turn_weight = 1.4;
// Time is lost once a way takes this many times as long as usual.
constexpr double slow_ratio = 1.5;
// To lose this share of the time that the scale takes is enough evidence.
constexpr double wait_share = 0.2;
// A vehicle stays while it takes this many times as long as the direct way would, within the
// radius.
constexpr double stay_ratio = 8;
constexpr double stay_radius = 0.15;
// The search for a way out ends after this many nodes, which bounds the cost of wandering.
constexpr Index max_search = 128;
// What a stay of `min_stay` counts for. No vote outweighs it.
constexpr float certain = 100;

/// The first fix of each node, and last the number of fixes.
IndexList node_starts(const Fixes& fixes, double spacing) {
  IndexList starts{0};
  for (Index k = 1; k < fixes.size(); ++k) {
    const double squared = (fixes.points[k] - fixes.points[starts.back()]).squaredNorm();
    if (squared >= spacing * spacing) starts.push_back(k);
  }
  starts.push_back(fixes.size());
  return starts;
}

/// The median over the ways from node to node. They are about equally long, so waits hardly count.
double pace_of(const Fixes& fixes, const IndexList& starts) {
  std::vector<double> paces;
  for (const Index i : evenly_spaced(size_of(starts) - 2, 1024)) {
    const double time = fixes.times[starts[i + 1]] - fixes.times[starts[i]];
    if (time > 0) paces.push_back(time / fixes.distance(starts[i], starts[i + 1]));
  }
  return paces.empty() ? 0 : quantile(paces, 0.4);
}

/// Sets each node's fix and wait.
void measure_waits(const Fixes& fixes, const IndexList& starts, Path& path) {
  const auto times = fixes.times.begin();
  std::vector<double> lost(path.size() + 2, 0);
  for (Index i = 0; i < path.size(); ++i) {
    const Index first = starts[i];
    const Index next = std::min(starts[i + 1], fixes.size() - 1);
    const double middle = (times[first] + times[next]) / 2;
    const Index after = std::upper_bound(times + first + 1, times + starts[i + 1], middle) - times;
    path.nodes[i].fix = static_cast<std::int32_t>(after - 1);
    const double usual = slow_ratio * path.pace * fixes.distance(first, next);
    lost[i + 1] = std::max(times[next] - times[first] - usual, 0.0);
  }
  for (Index i = 0; i < path.size(); ++i) {
    // A wait may be divided between two nodes. It then goes to the one with more of it.
    const double beside = std::max(lost[i], lost[i + 2]);
    const double wait = lost[i + 1] + (lost[i + 1] >= beside ? beside : 0);
    path.nodes[i].wait = static_cast<float>(std::min(wait / path.telling_wait(), 1e6));
  }
}

/// Sets each node's surroundings and turn.
void measure_turns(const Fixes& fixes, Path& path, Checkpoint& checkpoint) {
  std::vector<Point<3>> points;
  points.reserve(path.size());
  for (const Node& node : path.nodes) points.push_back(fixes.points[node.fix]);
  for (Index i = 0; i < path.size(); ++i) {
    checkpoint.spend(100);
    const auto leave = [&](Index k, Index step, Index limit, double radius) {
      while (k != limit && (points[k] - points[i]).squaredNorm() < radius * radius) k += step;
      return k;
    };
    Node& node = path.nodes[i];
    Index back = i;
    Index ahead = i;
    double turns = 0;
    for (int level = 0; level < 3; ++level) {
      const double radius = turn_radius * path.scale * (1 << level);
      back = leave(back, -1, std::max<Index>(i - max_search, 0), radius);
      ahead = leave(ahead, 1, std::min(i + max_search, path.size() - 1), radius);
      if (level == 1) {
        node.back = static_cast<std::int32_t>(back);
        node.ahead = static_cast<std::int32_t>(ahead);
      }
      const Point<3> in = points[back] - points[i];
      const Point<3> out = points[ahead] - points[i];
      const double near = turn_radius * path.scale / 2;
      if (std::min(in.squaredNorm(), out.squaredNorm()) < near * near) continue;
      const double cosine = in.dot(out) / std::sqrt(in.squaredNorm() * out.squaredNorm());
      turns += std::max(cosine - turn_cosine, 0.0) / (1 - turn_cosine);
    }
    node.turn = static_cast<float>(turn_weight * turns / 3);
  }
}

}  // namespace

Path Path::of(const Fixes& fixes, double scale, std::optional<double> min_stay,
              Checkpoint& checkpoint) {
  const IndexList starts = node_starts(fixes, node_spacing * scale);
  Path path{{}, scale, pace_of(fixes, starts)};
  if (!(path.pace > 0)) return path;
  path.nodes.resize(starts.size() - 1);
  measure_waits(fixes, starts, path);
  measure_turns(fixes, path, checkpoint);
  for (Index i = 0; min_stay && i < path.size(); ++i) {
    Node& node = path.nodes[i];
    const auto edge = [&](Index step) {
      return fixes.times[path.edge_of_stay(fixes, node.fix, step)];
    };
    const bool stays =
        node.wait * path.telling_wait() > *min_stay / 4 && edge(1) - edge(-1) >= *min_stay;
    node.wait = stays && fixes.has_times ? certain : 0;
  }
  return path;
}

double Path::telling_wait() const { return wait_share * scale * pace; }

Index Path::edge_of_stay(const Fixes& fixes, Index fix, Index step) const {
  Index edge = fix;
  double most_lost = 0;
  for (Index k = fix + step; k >= 0 && k < fixes.size(); k += step) {
    const double distance = fixes.distance(fix, k);
    const double time = std::abs(fixes.times[k] - fixes.times[fix]);
    const bool is_out = distance > stay_radius * scale;
    // Only a gap leads out of the radius, and what was lost before it does not pay for it.
    const double lost = is_out
                            ? most_lost + std::abs(fixes.times[k] - fixes.times[k - step]) -
                                  telling_wait() - (slow_ratio * pace * fixes.distance(k - step, k))
                            : time - (stay_ratio * pace * distance);
    if (lost > most_lost) {
      most_lost = lost;
      edge = k;
    }
    if (is_out) break;
  }
  return edge;
}

}  // namespace trajkit::legs
