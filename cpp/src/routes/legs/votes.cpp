#include "routes/legs/votes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "routes/legs/grid.hpp"

namespace trajkit::legs {
namespace {

// No pass counts for more than this, so that a few long stays do not decide for all.
constexpr double max_ballot = 1.8;
// Every approach has this many passes without evidence besides its own.
constexpr double prior_passes = 1;
// Passes come from one direction if the cosine between them is at least this.
constexpr double approach_cosine = 0.8;
// A way between two nodes that is longer than this share of the scale is a gap, and passes nothing.
constexpr double max_known_way = 0.3;
// A pass is at its longest wait, less this much evidence for each radius from the spot.
constexpr double distance_cost = 0.2;
constexpr double max_probes = 32;

/// A pass before the count.
struct Contact {
  Index spot, node;
  /// The last way between nodes that touched the spot, and how well `node` stands for the pass.
  Index way;
  double fit;
};

std::vector<Contact> find_contacts(const Path& path, const std::vector<Point<3>>& spots,
                                   const Grid& grid, double radius, Checkpoint& checkpoint) {
  std::vector<Contact> contacts;
  const auto touch = [&](Index spot, Index way, Index node) {
    const double distance = (path.position(node) - spots[spot]).norm();
    const Contact fresh{spot, node, way,
                        path.nodes[node].wait - (distance_cost * distance / radius)};
    // Few spots are in reach at once.
    const auto recent = contacts.end() - std::min<Index>(size_of(contacts), 6);
    const auto same = std::find_if(recent, contacts.end(), [&](const Contact& contact) {
      return contact.spot == spot && contact.way >= way - 2;
    });
    if (same == contacts.end()) {
      contacts.push_back(fresh);
    } else if (fresh.fit > same->fit) {
      *same = fresh;
    } else {
      same->way = way;
    }
  };
  const double longest = max_known_way * path.scale;
  for (Index way = 0; way + 1 < path.size(); ++way) {
    checkpoint.spend(30);
    const Point<3> start = path.position(way);
    const Point<3> end = path.position(way + 1);
    const double squared = (end - start).squaredNorm();
    const Point<3> along = squared > longest * longest ? Point<3>::Zero().eval() : end - start;
    const double per_square = squared > 0 ? 1 / squared : 0;
    const bool is_short = squared <= 4 * radius * radius;
    const double probes =
        is_short ? 1 : std::clamp(std::ceil(along.norm() / (2 * radius)), 1.0, max_probes);
    const double stride = is_short ? 1 : 1 / probes;
    for (int probe = 0; probe < probes; ++probe) {
      for (const Index spot : grid.near(start + ((probe + 0.5) * stride * along))) {
        const Point<3> gap = spots[spot] - start;
        const double share = std::min(std::max(gap.dot(along) * per_square, 0.0), 1.0);
        if ((gap - (share * along)).squaredNorm() > radius * radius) continue;
        touch(spot, way, share < 0.5 ? way : way + 1);
      }
    }
  }
  return contacts;
}

/// A cut that is certain says nothing about other vehicles.
double ballot_of(const Node& node) {
  return node.wait == certain_wait ? node.turn : std::min<double>(node.evidence(), max_ballot);
}

struct Approach {
  Point<3> direction;
  double evidence = 0;
  double passes = prior_passes;
};

}  // namespace

std::vector<std::vector<Pass>> count_votes(const std::vector<Path>& paths,
                                           const std::vector<Point<3>>& spots, double radius,
                                           const Execution& execution) {
  Grid grid(2 * radius);
  for (Index spot = 0; spot < size_of(spots); ++spot) grid.add(spot, spots[spot], radius);
  double nodes = 0;
  for (const Path& path : paths) nodes += static_cast<double>(path.size());
  std::vector<std::vector<Contact>> contacts(paths.size());
  parallel_each("finding places", size_of(paths), 30 * nodes / static_cast<double>(paths.size()),
                execution, [&](Index log, Checkpoint& checkpoint) {
                  contacts[log] = find_contacts(paths[log], spots, grid, radius, checkpoint);
                });

  std::vector<Approach> approaches;
  std::vector<IndexList> approaches_to(spots.size());
  std::vector<std::vector<Pass>> passes(paths.size());
  run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
    for (Index log = 0; log < size_of(paths); ++log) {
      const Path& path = paths[log];
      passes[log].reserve(contacts[log].size());
      for (const Contact& contact : std::exchange(contacts[log], {})) {
        checkpoint.spend(50);
        // What a vehicle does where its log begins or ends is unknown.
        if (contact.node == 0 || contact.node == path.size() - 1) continue;
        const Point<3> from = path.position(path.exit_from(contact.node, -1));
        const Point<3> direction = (spots[contact.spot] - from).normalized();
        IndexList& known = approaches_to[contact.spot];
        auto same = std::find_if(known.begin(), known.end(), [&](Index other) {
          return (approaches[other].direction - direction).squaredNorm() <=
                 2 * (1 - approach_cosine);
        });
        if (same == known.end()) {
          same = known.insert(same, size_of(approaches));
          approaches.push_back({direction});
        }
        approaches[*same].evidence += ballot_of(path.nodes[contact.node]);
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
