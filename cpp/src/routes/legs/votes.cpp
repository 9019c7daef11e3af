#include "routes/legs/votes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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

/// A cut that is certain says nothing about other vehicles.
double ballot_of(const Node& node) {
  return node.wait == certain_wait ? node.turn : std::min<double>(node.evidence(), max_ballot);
}

}  // namespace

/// A pass before the count.
struct Votes::Contact {
  Index spot, node;
  /// The last way between nodes that touched the spot, and how well `node` stands for the pass.
  Index way;
  double fit;
  Point<3> direction = Point<3>::Zero();
};

bool Votes::has_spot_near(const Point<3>& point) const {
  const IndexList& near = grid_.near(point);
  return std::any_of(near.begin(), near.end(),
                     [&](Index spot) { return (spots_[spot] - point).norm() <= radius_; });
}

void Votes::add(const Point<3>& spot) {
  grid_.add(size_of(spots_), spot, radius_);
  spots_.push_back(spot);
  approaches_to_.emplace_back();
}

void Votes::add(const Approach& approach) {
  approaches_to_[approach.spot].push_back(size_of(approaches_));
  approaches_.push_back(approach);
}

std::vector<Votes::Contact> Votes::contacts_of(const Path& path, Checkpoint& checkpoint) const {
  std::vector<Contact> contacts;
  const auto touch = [&](Index spot, Index way, Index node) {
    const double distance = (path.position(node) - spots_[spot]).norm();
    const Contact fresh{spot, node, way,
                        path.nodes[node].wait - (distance_cost * distance / radius_)};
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
    const bool is_short = squared <= 4 * radius_ * radius_;
    const double probes =
        is_short ? 1 : std::clamp(std::ceil(along.norm() / (2 * radius_)), 1.0, max_probes);
    const double stride = is_short ? 1 : 1 / probes;
    for (int probe = 0; probe < probes; ++probe) {
      for (const Index spot : grid_.near(start + ((probe + 0.5) * stride * along))) {
        const Point<3> gap = spots_[spot] - start;
        const double share = std::min(std::max(gap.dot(along) * per_square, 0.0), 1.0);
        if ((gap - (share * along)).squaredNorm() > radius_ * radius_) continue;
        touch(spot, way, share < 0.5 ? way : way + 1);
      }
    }
  }
  // What a vehicle does where its log begins or ends is unknown.
  const auto is_at_end = [&](const Contact& own) {
    return own.node == 0 || own.node == path.size() - 1;
  };
  contacts.erase(std::remove_if(contacts.begin(), contacts.end(), is_at_end), contacts.end());
  for (Contact& contact : contacts) {
    const Point<3> from = path.position(path.exit_from(contact.node, -1));
    contact.direction = (spots_[contact.spot] - from).normalized();
  }
  return contacts;
}

Index Votes::approach_of(const Contact& contact) const {
  for (const Index k : approaches_to_[contact.spot]) {
    const double squared = (approaches_[k].direction - contact.direction).squaredNorm();
    if (squared <= 2 * (1 - approach_cosine)) return k;
  }
  return -1;
}

void Votes::set_votes(std::vector<Pass>& passes) const {
  for (Pass& pass : passes) pass.vote = approaches_[pass.approach].vote;
  std::sort(passes.begin(), passes.end(), [](const Pass& a, const Pass& b) {
    return std::pair(a.node, a.approach) < std::pair(b.node, b.approach);
  });
}

std::vector<Pass> Votes::passes_of(const Path& path, Checkpoint& checkpoint) const {
  std::vector<Pass> passes;
  for (const Contact& contact : contacts_of(path, checkpoint)) {
    if (const Index approach = approach_of(contact); approach >= 0)
      passes.push_back({contact.node, approach});
  }
  set_votes(passes);
  return passes;
}

std::vector<std::vector<Pass>> Votes::count(const std::vector<Path>& paths,
                                            const Execution& execution) {
  double nodes = 0;
  for (const Path& path : paths) nodes += static_cast<double>(path.size());
  std::vector<std::vector<Contact>> contacts(paths.size());
  parallel_each("finding places", size_of(paths),
                30 * nodes / static_cast<double>(paths.size() + 1), execution,
                [&](Index log, Checkpoint& checkpoint) {
                  contacts[log] = contacts_of(paths[log], checkpoint);
                });

  const Index known = size_of(approaches_);
  std::vector<double> counts(known);
  std::vector<std::vector<Pass>> passes(paths.size());
  run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
    for (Index log = 0; log < size_of(paths); ++log) {
      passes[log].reserve(contacts[log].size());
      for (const Contact& contact : std::exchange(contacts[log], {})) {
        checkpoint.spend(50);
        Index approach = approach_of(contact);
        if (approach < 0) {
          approach = size_of(approaches_);
          add(Approach{contact.spot, contact.direction});
          counts.push_back(prior_passes);
        }
        passes[log].push_back({contact.node, approach});
        if (approach < known) continue;
        approaches_[approach].vote += ballot_of(paths[log].nodes[contact.node]);
        ++counts[approach];
      }
    }
    for (Index k = known; k < size_of(counts); ++k) approaches_[k].vote /= counts[k];
    for (std::vector<Pass>& own : passes) {
      checkpoint.spend(50 * size_of(own));
      set_votes(own);
    }
  });
  return passes;
}

}  // namespace trajkit::legs
