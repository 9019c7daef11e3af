#include "routes/legs/path.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trajkit::legs {
namespace {

// Lengths are shares of the log's scale.
constexpr double node_spacing = 0.025;
// A user's radius makes the spacing up to this many times as fine.
constexpr double max_refinement = 8;
// A turn is judged from this far off, from twice as far, and from four times as far. A spur turns
// only in the first, and a terminus in all.
constexpr double turn_radius = 0.1;
// A turn counts from this cosine between the ways in and out, and a full one is this much evidence.
constexpr double turn_cosine = 0.5;
constexpr double turn_weight = 1.3;
// Time is lost once a way takes this many times as long as usual.
constexpr double slow_ratio = 1.5;
// To lose this share of the time that the scale takes is enough evidence.
constexpr double wait_share = 0.22;
// A vehicle stays while it takes this many times as long as the direct way would.
constexpr double stay_ratio = 15;
// Radius of a stay, in spacings.
constexpr double stay_spacings = 4;
// A single step that loses this much evidence is a gap, and belongs to the stay.
constexpr double gap_evidence = 0.5;
// A step of this many scales is a gap however quick it is: a wild position, or another trip.
constexpr double max_step = 3;
// The path runs on at a node if the cosine between the ways in and out is under this.
constexpr double straight_cosine = -0.6;
// Those ways are first taken over this many nodes, which spares most nodes the full test.
constexpr Index straight_nodes = 3;
// A node with this much wait gets the full test anyway.
constexpr double slight_wait = 0.3;
// The pace is this quantile over the ways from node to node. They are about equally long, so waits
// hardly count.
constexpr double pace_quantile = 0.5;
constexpr Index pace_sample = 100;
// The search for a way out ends after this many nodes, which bounds the cost of wandering.
constexpr Index max_search = 128;

/// The first fix of each node, and last the number of fixes.
IndexList node_starts(const Fixes& fixes, double spacing) {
  IndexList starts{0};
  starts.reserve(fixes.size() + 1);
  Point<3> start = fixes.points[0];
  for (Index k = 1; k < fixes.size(); ++k) {
    if ((fixes.points[k] - start).squaredNorm() < spacing * spacing) continue;
    starts.push_back(k);
    start = fixes.points[k];
  }
  starts.push_back(fixes.size());
  return starts;
}

double pace_of(const Fixes& fixes, const IndexList& starts) {
  std::vector<double> paces;
  paces.reserve(pace_sample);
  for (const Index i : evenly_spaced(size_of(starts) - 2, pace_sample)) {
    const double time = fixes.times[starts[i + 1]] - fixes.times[starts[i]];
    if (time > 0) paces.push_back(time / fixes.distance(starts[i], starts[i + 1]));
  }
  return paces.empty() ? 0 : quantile(paces, pace_quantile);
}

bool is_break(const Fixes& fixes, Index from, Index to, double scale) {
  return (fixes.points[to] - fixes.points[from]).squaredNorm() > std::pow(max_step * scale, 2);
}

/// Sets each node's fix, position and wait.
void measure_waits(const Fixes& fixes, const IndexList& starts, Path& path) {
  const std::vector<double>& times = fixes.times;
  const double per_scale = 1 / path.scale;
  const double per_wait = 1 / path.sufficient_wait();
  std::vector<double> lost(path.size() + 2, 0);
  for (Index i = 0; i < path.size(); ++i) {
    const Index first = starts[i];
    const Index next = std::min(starts[i + 1], fixes.size() - 1);
    const double middle = (times[first] + times[next]) / 2;
    Index fix = first;
    const bool breaks = next > first && is_break(fixes, next - 1, next, path.scale);
    while (fix + 1 < starts[i + 1] && (breaks || times[fix + 1] <= middle)) ++fix;
    path.nodes[i].fix = static_cast<std::int32_t>(fix);
    path.nodes[i].position = ((fixes.points[fix] - path.origin) * per_scale).cast<float>();
    const double usual = slow_ratio * path.pace * fixes.distance(first, next);
    lost[i + 1] =
        breaks ? certain_wait : std::max(times[next] - times[first] - usual, 0.0) * per_wait;
  }
  for (Index i = 0; i < path.size(); ++i) {
    // A wait may be divided between two nodes. It then goes to the one with more of it.
    const double beside = std::max(lost[i], lost[i + 2]);
    const double wait = lost[i + 1] + (lost[i + 1] >= beside ? beside : 0);
    path.nodes[i].wait = static_cast<float>(std::min<double>(wait, certain_wait));
  }
}

/// From node k on, the first that is `radius` away from node i.
Index leave(const Path& path, Index i, Index k, Index step, double radius) {
  const Index limit = std::clamp<Index>(i + (step * max_search), 0, path.size() - 1);
  const auto squared = static_cast<float>(radius * radius);
  const Eigen::Vector3f centre = path.nodes[i].position;
  while (k != limit && (path.nodes[k].position - centre).squaredNorm() < squared) k += step;
  return k;
}

bool runs_on(const Path& path, Index i) {
  const auto towards = [&](Index k) -> Eigen::Vector3f {
    return path.nodes[std::clamp<Index>(k, 0, path.size() - 1)].position - path.nodes[i].position;
  };
  const Eigen::Vector3f in = towards(i - straight_nodes);
  const Eigen::Vector3f out = towards(i + straight_nodes);
  return in.dot(out) < straight_cosine * std::sqrt(in.squaredNorm() * out.squaredNorm());
}

double turn_at(const Path& path, Index i) {
  const Node& node = path.nodes[i];
  Index back = i;
  Index ahead = i;
  double turns = 0;
  for (int level = 0; level < 3; ++level) {
    back = leave(path, i, back, -1, turn_radius * (1 << level));
    ahead = leave(path, i, ahead, 1, turn_radius * (1 << level));
    const Eigen::Vector3f in = path.nodes[back].position - node.position;
    const Eigen::Vector3f out = path.nodes[ahead].position - node.position;
    // The log ends before it shows a direction.
    if (std::min(in.squaredNorm(), out.squaredNorm()) < turn_radius * turn_radius / 4) return 0;
    const double cosine = in.dot(out) / std::sqrt(in.squaredNorm() * out.squaredNorm());
    // What is straight from nearby, and no sharper than a corner from farther off, is no turn.
    if (turns == 0 && cosine < (level == 0 ? straight_cosine : 0)) return 0;
    turns += std::max(cosine - turn_cosine, 0.0) / (1 - turn_cosine);
  }
  return turn_weight * turns / 3;
}

}  // namespace

Path Path::of(const Fixes& fixes, double scale, std::optional<double> radius,
              std::optional<double> min_stay, Checkpoint& checkpoint) {
  const double usual = node_spacing * scale;
  const double spacing = std::clamp(radius.value_or(usual), usual / max_refinement, usual);
  const IndexList starts = node_starts(fixes, spacing);
  Path path{{}, fixes.points[0], scale, pace_of(fixes, starts), spacing};
  if (!(path.sufficient_wait() > 0)) return path;
  path.nodes.resize(starts.size() - 1);
  measure_waits(fixes, starts, path);
  // The last fix of the latest wait that was measured.
  Index measured = -1;
  for (Index i = 0; i < path.size(); ++i) {
    checkpoint.spend(50);
    Node& node = path.nodes[i];
    if (node.wait >= slight_wait || !runs_on(path, i))
      node.turn = static_cast<float>(turn_at(path, i));
    if (!min_stay || node.wait == certain_wait) continue;
    const double wait = std::exchange(node.wait, 0.0F) * path.sufficient_wait();
    if (!fixes.has_times || wait <= *min_stay / 4 || node.fix <= measured) continue;
    const Index first = path.edge_of_stay(fixes, node.fix, -1);
    measured = path.edge_of_stay(fixes, node.fix, 1);
    checkpoint.spend(10 * (measured - first));
    if (fixes.times[measured] - fixes.times[first] >= *min_stay) node.wait = certain_wait;
  }
  return path;
}

Index Path::exit_from(Index i, Index step) const {
  return leave(*this, i, i, step, 2 * turn_radius);
}

double Path::sufficient_wait() const { return wait_share * scale * pace; }

Index Path::edge_of_stay(const Fixes& fixes, Index fix, Index step) const {
  const auto lost = [&](Index from, Index to, double ratio) {
    return std::abs(fixes.times[to] - fixes.times[from]) -
           (ratio * pace * fixes.distance(from, to));
  };
  Index edge = fix;
  Index centre = fix;
  double most_lost = 0;
  for (Index k = fix + step; k >= 0 && k < fixes.size(); k += step) {
    if (lost(k - step, k, slow_ratio) > gap_evidence * sufficient_wait() ||
        is_break(fixes, k - step, k, scale)) {
      centre = edge = k;
      most_lost = 0;
    } else if (const double time = lost(centre, k, stay_ratio); time > most_lost) {
      edge = k;
      most_lost = time;
    }
    if (fixes.distance(fix, k) > stay_spacings * spacing) break;
  }
  return edge;
}

}  // namespace trajkit::legs
