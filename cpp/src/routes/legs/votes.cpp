#include "routes/legs/votes.hpp"

#include <algorithm>
#include <cmath>

#include "routes/legs/grid.hpp"

namespace trajkit::legs {
namespace {

// No pass counts for more than this, so that a few long stays do not decide for all.
constexpr double max_ballot = 2;
// Every approach has this many passes without evidence besides its own.
constexpr double prior_passes = 0.5;
// Passes come from one direction if the cosine between them is at least this.
constexpr double approach_cosine = 0.7;
// A way between two nodes that is longer than this share of the scale passes nothing.
constexpr double max_known_way = 0.3;
constexpr Index max_probes = 32;

/// A pass before the count.
struct Contact {
  Index spot, node;
  /// The last way between nodes that touched the spot, and how well `node` stands for the pass.
  Index way;
  double fit;
  Point<3> direction;
};

std::vector<Contact> find_contacts(const Fixes& fixes, const Path& path,
                                   const std::vector<Point<3>>& spots, const Grid& grid,
                                   double radius, Checkpoint& checkpoint) {
  const auto position = [&](Index i) -> const Point<3>& { return fixes.points[path.nodes[i].fix]; };
  std::vector<Contact> contacts;
  IndexList open;
  const auto touch = [&](Index spot, Index way) {
    const Point<3> along = position(way + 1) - position(way);
    const Point<3> gap = spots[spot] - position(way);
    const double share = along.isZero(0) ? 0 : gap.dot(along) / along.squaredNorm();
    if ((gap - (std::clamp(share, 0.0, 1.0) * along)).squaredNorm() > radius * radius) return;
    const Index node = share < 0.5 ? way : way + 1;
    const double fit =
        path.nodes[node].wait - (0.2 * (position(node) - spots[spot]).norm() / radius);
    const auto same = std::find_if(open.begin(), open.end(),
                                   [&](Index other) { return contacts[other].spot == spot; });
    if (same == open.end()) {
      open.push_back(size_of(contacts));
      contacts.push_back({spot, node, way, fit, Point<3>::Zero()});
      return;
    }
    Contact& contact = contacts[*same];
    contact.way = way;
    if (fit <= contact.fit) return;
    contact.node = node;
    contact.fit = fit;
  };
  for (Index way = 0; way + 1 < path.size(); ++way) {
    checkpoint.spend(100);
    const auto is_left = [&](Index other) { return contacts[other].way < way - 2; };
    open.erase(std::remove_if(open.begin(), open.end(), is_left), open.end());
    const Point<3> along = position(way + 1) - position(way);
    const double length = along.norm();
    const double probes = length > max_known_way * path.scale
                              ? 1
                              : std::min<double>(length / (2 * radius), max_probes);
    for (Index probe = 0; probe == 0 || static_cast<double>(probe) < probes; ++probe) {
      const double share = static_cast<double>(probe) / std::max(std::ceil(probes), 1.0);
      for (const Index spot : grid.near(position(way) + (share * along))) touch(spot, way);
    }
  }
  for (Contact& contact : contacts) {
    contact.direction =
        (spots[contact.spot] - position(path.nodes[contact.node].back)).normalized();
  }
  return contacts;
}

struct Approach {
  Point<3> direction;
  double evidence = 0;
  double passes = prior_passes;
};

}  // namespace

std::vector<std::vector<Pass>> count_votes(const Logs& logs, const std::vector<Path>& paths,
                                           const std::vector<Point<3>>& spots, double radius,
                                           const Execution& execution) {
  Grid grid(4 * radius);
  for (Index spot = 0; spot < size_of(spots); ++spot) grid.add(spot, spots[spot], 2 * radius);
  std::vector<std::vector<Contact>> contacts(logs.size());
  logs.each("finding places", 50, execution, [&](Index log, const Fixes& fixes, auto& checkpoint) {
    contacts[log] = find_contacts(fixes, paths[log], spots, grid, radius, checkpoint);
  });

  std::vector<Approach> approaches;
  std::vector<IndexList> approaches_to(spots.size());
  std::vector<std::vector<Pass>> passes(logs.size());
  run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
    for (Index log = 0; log < logs.size(); ++log) {
      for (const Contact& contact : std::exchange(contacts[log], {})) {
        checkpoint.spend(50);
        // What a vehicle does where its log begins or ends is unknown.
        if (contact.node == 0 || contact.node == paths[log].size() - 1) continue;
        IndexList& known = approaches_to[contact.spot];
        auto same = std::find_if(known.begin(), known.end(), [&](Index other) {
          return (approaches[other].direction - contact.direction).squaredNorm() <=
                 2 * (1 - approach_cosine);
        });
        if (same == known.end()) {
          same = known.insert(same, size_of(approaches));
          approaches.push_back({contact.direction});
        }
        approaches[*same].evidence +=
            std::min<double>(paths[log].nodes[contact.node].evidence(), max_ballot);
        ++approaches[*same].passes;
        passes[log].push_back({contact.node, *same});
      }
    }
    for (std::vector<Pass>& own : passes) {
      checkpoint.spend(50 * size_of(own));
      for (Pass& pass : own) {
        pass.vote = approaches[pass.approach].evidence / approaches[pass.approach].passes;
      }
      std::sort(own.begin(), own.end(), [](const Pass& a, const Pass& b) {
        return std::pair(a.node, a.approach) < std::pair(b.node, b.approach);
      });
    }
  });
  return passes;
}

}  // namespace trajkit::legs
