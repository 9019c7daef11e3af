#include "routes/legs/cuts.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace trajkit::legs {
namespace {

// A node is proposed on this much evidence.
constexpr double proposal_evidence = 0.95;
// The fleet's share in the evidence for a cut. The rest is the vehicle's own.
constexpr double vote_weight = 0.6;
// A turn of this much evidence needs no vote.
constexpr double lone_turn = 1.15;
// A trip that is already cut needs the fleet's vote, or this much.
constexpr double trip_evidence = 2.5;
// A wait of this much evidence is a cut even next to a better one.
constexpr double lone_wait = 2.5;
// Among nodes that turn alike, the one that lies farthest out is preferred by this much.
constexpr double tip_weight = 1;
// A log goes round and round if it passes a spot again after this many scales.
constexpr double min_lap_length = 1.5;

/// Non-maximum suppression: of the nodes with these scores, those that have no better one in their
/// surroundings.
IndexList strongest(const Path& path, std::vector<std::pair<double, Index>> scored) {
  for (auto& [score, i] : scored) {
    // The tip of a turn is midway between the nodes at which its surroundings are left.
    const auto back = static_cast<double>(i - path.exit_from(i, -1));
    const auto ahead = static_cast<double>(path.exit_from(i, 1) - i);
    score = -score - (tip_weight * path.nodes[i].turn * std::min(back, ahead) / (back + ahead));
  }
  std::sort(scored.begin(), scored.end());
  std::vector<bool> is_suppressed(path.size());
  IndexList cuts;
  for (const auto& [score, i] : scored) {
    if (is_suppressed[i] && path.nodes[i].wait < lone_wait) continue;
    std::fill(is_suppressed.begin() + path.exit_from(i, -1) + 1,
              is_suppressed.begin() + path.exit_from(i, 1), true);
    cuts.push_back(i);
  }
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

/// For each node, the length of the path up to it, in scales.
std::vector<double> lengths_along(const Path& path) {
  std::vector<double> along(path.size(), 0);
  for (Index i = 1; i < path.size(); ++i) {
    along[i] = along[i - 1] + (path.nodes[i].position - path.nodes[i - 1].position).norm();
  }
  return along;
}

/// Where the path between two cuts goes round and round, adds a cut for each lap. They are at the
/// approach with the most votes, so that all vehicles on the loop are cut alike.
void cut_laps(const Path& path, const std::vector<Pass>& passes, IndexList& cuts) {
  const std::vector<double> along = lengths_along(path);
  IndexList ends = cuts;
  ends.push_back(path.size());
  auto pass = passes.begin();
  Index start = 0;
  for (const Index end : ends) {
    const auto first = pass;
    while (pass != passes.end() && pass->node < end) ++pass;
    if (along[end - 1] - along[std::exchange(start, end)] < 2 * min_lap_length) continue;
    std::map<Index, Index> first_nodes;
    std::pair<double, Index> best{-1, -1};
    for (auto other = first; other != pass; ++other) {
      const Index since = first_nodes.try_emplace(other->approach, other->node).first->second;
      if (along[other->node] - along[since] < min_lap_length) continue;
      best = std::max(best, {other->vote, other->approach});
    }
    for (auto other = first; other != pass; ++other) {
      if (other->approach == best.second) cuts.push_back(other->node);
    }
  }
  std::sort(cuts.begin(), cuts.end());
}

}  // namespace

IndexList propose_cuts(const Path& path) {
  std::vector<std::pair<double, Index>> scored;
  std::pair<double, Index> best{0, 0};
  for (Index i = 1; i + 1 < path.size(); ++i) {
    best = std::max(best, {path.nodes[i].evidence(), i});
    if (path.nodes[i].evidence() >= proposal_evidence)
      scored.emplace_back(path.nodes[i].evidence(), i);
  }
  // A loop that is driven without a halt must be cut somewhere.
  if (scored.empty() && best.second > 0 && lengths_along(path).back() > 2 * min_lap_length) {
    return {best.second};
  }
  return strongest(path, std::move(scored));
}

IndexList choose_cuts(const Path& path, const std::vector<Pass>& passes, bool is_trip) {
  if (path.size() < 3) return {};
  std::vector<double> votes(path.size(), 0);
  for (const Pass& pass : passes) votes[pass.node] = std::max(votes[pass.node], pass.vote);
  std::vector<std::pair<double, Index>> scored;
  for (Index i = 1; i + 1 < path.size(); ++i) {
    const Node& node = path.nodes[i];
    const double score = (vote_weight * votes[i]) + ((1 - vote_weight) * node.evidence());
    if (is_trip && votes[i] < 1 && score < trip_evidence) continue;
    if (score >= 1 || node.turn >= lone_turn) scored.emplace_back(score, i);
  }
  IndexList cuts = strongest(path, std::move(scored));
  cut_laps(path, passes, cuts);
  return cuts;
}

}  // namespace trajkit::legs
