#include "routes/legs/cuts.hpp"

#include <algorithm>
#include <map>

namespace trajkit::legs {
namespace {

// A node is proposed on this much evidence.
constexpr double proposal_evidence = 0.5;
// The fleet's share in the evidence for a cut. The rest is the vehicle's own.
constexpr double vote_weight = 0.6;
// A wait of this much evidence is a cut even next to a better one.
constexpr double lone_wait = 2.5;
// Among nodes that turn alike, the one that lies farthest out is preferred by this much a scale.
constexpr double tip_weight = 1;
// A log goes round and round if it passes a spot again after this many nodes.
constexpr double min_lap_nodes = 12;
constexpr double min_lap_length = 1.5;

/// Non-maximum suppression: the nodes whose score is enough, and that have no better one in their
/// surroundings.
IndexList strongest(const Fixes& fixes, const Path& path, const std::vector<double>& scores,
                    double enough) {
  std::vector<std::pair<double, Index>> ranked;
  for (Index i = 1; i + 1 < path.size(); ++i) {
    if (scores[i] < enough) continue;
    const Node& node = path.nodes[i];
    const Index wide = node.ahead - node.back;
    // The tip of a turn is midway between the nodes at which its surroundings are left.
    const double tip = static_cast<double>(std::min<Index>(i - node.back, node.ahead - i)) /
                       static_cast<double>(wide);
    ranked.emplace_back(-(scores[i] + (tip_weight * tip * node.turn)), i);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<bool> is_suppressed(path.size());
  IndexList cuts;
  for (const auto& [score, i] : ranked) {
    const Node& node = path.nodes[i];
    if (is_suppressed[i] && node.wait < lone_wait) continue;
    std::fill(is_suppressed.begin() + node.back + 1, is_suppressed.begin() + node.ahead, true);
    cuts.push_back(i);
  }
  (void)fixes;
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

/// For each node, the length of the path up to it.
std::vector<double> lengths_along(const Fixes& fixes, const Path& path) {
  std::vector<double> along(path.size(), 0);
  for (Index i = 1; i < path.size(); ++i) {
    along[i] = along[i - 1] + fixes.distance(path.nodes[i - 1].fix, path.nodes[i].fix);
  }
  return along;
}

/// Where the path between two cuts goes round and round, adds a cut for each lap. They are at the
/// approach with the most votes, so that all vehicles on the loop are cut alike.
void cut_laps(const Fixes& fixes, const Path& path, const std::vector<Pass>& passes,
              IndexList& cuts) {
  const std::vector<double> along = lengths_along(fixes, path);
  IndexList ends = cuts;
  ends.push_back(path.size());
  auto pass = passes.begin();
  Index start = 0;
  for (const Index end : ends) {
    const auto first = pass;
    while (pass != passes.end() && pass->node < end) ++pass;
    const double length = along[end - 1] - along[std::exchange(start, end)];
    if (length < 2 * min_lap_length * path.scale) continue;
    std::map<Index, Index> first_nodes;
    const Pass* best = nullptr;
    for (auto other = first; other != pass; ++other) {
      const Index since = first_nodes.try_emplace(other->approach, other->node).first->second;
      if (along[other->node] - along[since] < min_lap_length * path.scale) continue;
      if (!best ||
          std::pair(other->vote, other->approach) > std::pair(best->vote, best->approach)) {
        best = &*other;
      }
    }
    for (auto other = first; best && other != pass; ++other) {
      if (other->approach == best->approach) cuts.push_back(other->node);
    }
  }
  std::sort(cuts.begin(), cuts.end());
}

}  // namespace

IndexList propose_cuts(const Fixes& fixes, const Path& path) {
  if (path.size() < 3) return {};
  std::vector<double> scores;
  scores.reserve(path.size());
  for (const Node& node : path.nodes) scores.push_back(node.evidence());
  IndexList cuts = strongest(fixes, path, scores, proposal_evidence);
  // A loop that is driven without a halt must be cut somewhere.
  if (cuts.empty() && lengths_along(fixes, path).back() > 2 * min_lap_length * path.scale) {
    cuts.push_back(std::max_element(scores.begin(), scores.end()) - scores.begin());
  }
  return cuts;
}

IndexList choose_cuts(const Fixes& fixes, const Path& path, const std::vector<Pass>& passes) {
  std::vector<double> scores(path.size(), 0);
  for (const Pass& pass : passes) scores[pass.node] = std::max(scores[pass.node], pass.vote);
  for (Index i = 0; i < path.size(); ++i) {
    scores[i] = (vote_weight * scores[i]) + ((1 - vote_weight) * path.nodes[i].evidence());
  }
  IndexList cuts = strongest(fixes, path, scores, 1);
  cut_laps(fixes, path, passes, cuts);
  return cuts;
}

}  // namespace trajkit::legs
