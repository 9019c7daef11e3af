#include "routes/legs/cuts.hpp"

#include <algorithm>
#include <functional>
#include <set>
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
// A lap ends where the path comes within this many scales of the loop's spot.
constexpr double lap_radius = 0.25;
// The shortest lap, in scales.
constexpr double min_lap_length = 1.5;
// Spots that are tried for a loop.
constexpr Index max_lap_spots = 4;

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

/// Of the nodes from `begin` up to `end`, the nearest each time that the path comes by the spot
/// from that direction.
IndexList laps_by(const Path& path, Index begin, Index end, const Point<3>& spot,
                  const Point<3>& direction) {
  const auto distance = [&](Index i) { return (path.position(i) - spot).norm() / path.scale; };
  IndexList nodes;
  for (Index i = begin; i < end; ++i) {
    if (distance(i) > lap_radius) continue;
    const Index entry = i;
    Index nearest = i;
    for (; i < end && distance(i) <= lap_radius; ++i)
      nearest = distance(i) < distance(nearest) ? i : nearest;
    const Point<3> heading =
        path.position(std::min(i, path.size() - 1)) - path.position(std::max<Index>(entry - 1, 0));
    if (nearest > begin && nearest + 1 < end && heading.dot(direction) > 0)
      nodes.push_back(nearest);
  }
  return nodes;
}

/// Where the path from `begin` up to `end` goes round and round, adds a cut for each lap. They are
/// at the approach with the most votes, so that all vehicles on the loop are cut alike.
void cut_laps(const Path& path, const std::vector<double>& along, Index begin, Index end,
              const std::vector<Pass>& passes, const Votes& votes, std::vector<NodeCut>& cuts) {
  if (along[end - 1] - along[begin] < 2 * min_lap_length) return;
  std::set<std::pair<double, Index>, std::greater<>> ranked;
  const auto is_before = [](const Pass& pass, Index node) { return pass.node < node; };
  for (auto pass = std::lower_bound(passes.begin(), passes.end(), begin, is_before);
       pass != passes.end() && pass->node < end; ++pass) {
    ranked.emplace(pass->vote, pass->approach);
  }
  Index tries = 0;
  for (const auto& [vote, k] : ranked) {
    if (tries++ == max_lap_spots) return;
    const Approach& approach = votes.approaches()[k];
    const Point<3>& spot = votes.spots()[approach.spot];
    const IndexList nodes = laps_by(path, begin, end, spot, approach.direction);
    const auto laps = static_cast<double>(size_of(nodes) - 1);
    if (laps < 1 || along[nodes.back()] - along[nodes.front()] < laps * min_lap_length) continue;
    for (const Index node : nodes) cuts.push_back({node, spot});
    return;
  }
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

std::vector<NodeCut> choose_cuts(const Path& path, const std::vector<Pass>& passes,
                                 const Votes& votes, bool is_trip) {
  if (path.size() < 3) return {};
  std::vector<double> best_votes(path.size(), 0);
  for (const Pass& pass : passes)
    best_votes[pass.node] = std::max(best_votes[pass.node], pass.vote);
  std::vector<std::pair<double, Index>> scored;
  for (Index i = 1; i + 1 < path.size(); ++i) {
    const Node& node = path.nodes[i];
    const double score = (vote_weight * best_votes[i]) + ((1 - vote_weight) * node.evidence());
    if (is_trip && best_votes[i] < 1 && score < trip_evidence) continue;
    if (score >= 1 || node.turn >= lone_turn) scored.emplace_back(score, i);
  }
  const std::vector<double> along = lengths_along(path);
  std::vector<NodeCut> cuts;
  Index begin = 0;
  for (const Index node : strongest(path, std::move(scored))) {
    cut_laps(path, along, std::exchange(begin, node), node, passes, votes, cuts);
    cuts.push_back({node});
  }
  cut_laps(path, along, begin, path.size(), passes, votes, cuts);
  return cuts;
}

}  // namespace trajkit::legs
