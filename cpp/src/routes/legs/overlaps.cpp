#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "routes/legs/groups.hpp"

namespace trajkit::legs {
namespace {

// A leg is on a line within this share of its length, or of the scale if it is closed and longer.
constexpr double tolerance_share = 0.03;
constexpr double open_share = 0.025;
constexpr double long_power = 0.0;
constexpr double short_power = 0.5;
// Two groups are variants of one route if they share this much of the shorter and of the longer.
constexpr double shorter_share = 0.8;
constexpr double longer_share = 0.65;
// With the same two places they have been found to take different roads, unless they share this.
constexpr double same_ends_share = 0.9;
// A piece lies on a line if this share of it does, and the line has this many legs for each of its.
constexpr double piece_share = 0.85;
constexpr double min_line_legs = 0.2;
// A piece joins a line that has this share of the odds of all that it lies on.
constexpr double min_odds_share = 0.75;
// The odds of a line are its legs, times these if the piece's closed end is not one of the line's,
// and if the piece's vehicle has never taken the line.
constexpr double other_end_odds = 0.1;
constexpr double new_vehicle_odds = 0.1;
constexpr double offset_odds = 3;
constexpr double end_share = 0.1;

/// Finds the lines that a shape may lie on. Each octave of length has its own grid.
class LineIndex {
 public:
  void add(Index item, const Shape& line) {
    const int octave = std::ilogb(line.length);
    const double cell = std::ldexp(0.25, octave);
    Grid& grid = grids_.try_emplace(octave, cell, capacity).first->second;
    for (Index k = 1; k < Shape::size; k += 3) grid.add(item, line.point(k), cell / 2);
  }

  /// Those that come near most of it, and are from `least` to `most` times as long.
  [[nodiscard]] IndexList near(const Shape& shape, double least, double most) const {
    IndexList hits;
    for (auto grid = grids_.lower_bound(std::ilogb(least * shape.length));
         grid != grids_.end() && grid->first <= std::ilogb(most * shape.length); ++grid) {
      for (Index k = 3; k < Shape::size; k += 10) {
        const IndexList& items = grid->second.near(shape.point(k));
        hits.insert(hits.end(), items.begin(), items.end());
      }
    }
    std::sort(hits.begin(), hits.end());
    IndexList found;
    for (Index k = min_hits - 1; k < size_of(hits); ++k) {
      if (hits[k] != hits[k - min_hits + 1]) continue;
      if (found.empty() || found.back() != hits[k]) found.push_back(hits[k]);
    }
    return found;
  }

 private:
  // The busiest lines come first, and so are those that a full cell has.
  static constexpr Index capacity = 256;
  static constexpr Index min_hits = 3;

  std::map<int, Grid> grids_;
};

double tolerance_of(const Leg& a, const Leg& b, double scale) {
  const double length = std::min(a.shape.length, b.shape.length);
  const double closed =
      tolerance_share * scale * std::pow(length / scale, length > scale ? long_power : short_power);
  return a.is_closed() && b.is_closed() ? closed : std::max(closed, open_share * length);
}

void absorb(Group& group, Group& other) {
  group.members.insert(group.members.end(), other.members.begin(), other.members.end());
  other.members.clear();
}

/// Each group, from the busiest down, joins the earlier one that it shares most with.
Groups join_variants(const std::vector<Leg>& legs, Groups groups, double scale, LineIndex& index,
                     Checkpoint& checkpoint) {
  const auto rank = [&](const Group& group) {
    const Leg& leg = legs[group.typical];
    return std::tuple(-group.size(), !leg.is_closed(), -leg.shape.length, group.typical);
  };
  std::sort(groups.begin(), groups.end(),
            [&](const Group& a, const Group& b) { return rank(a) < rank(b); });
  Groups joined;
  for (Group& group : groups) {
    const Leg& leg = legs[group.typical];
    std::pair<double, Index> best{0, -1};
    for (const Index k : index.near(leg.shape, longer_share, 1 / longer_share)) {
      checkpoint.spend(1000);
      const Leg& other = legs[joined[k].typical];
      const bool is_shorter = leg.shape.length < other.shape.length;
      const Shape& shorter = is_shorter ? leg.shape : other.shape;
      const Shape& longer = is_shorter ? other.shape : leg.shape;
      const bool has_same_ends =
          leg.ends[0].place == other.ends[0].place && leg.ends[1].place == other.ends[1].place;
      const double least = std::max<double>(has_same_ends ? same_ends_share : shorter_share,
                                            longer_share * longer.length / shorter.length);
      if (least > 1) continue;
      const Overlap found = overlap(shorter, longer, tolerance_of(leg, other, scale), least);
      const double fit = (found.share - (found.offset / 2)) * shorter.length / longer.length;
      if (found.share >= least && fit > best.first) best = {fit, k};
    }
    checkpoint.spend(5000);
    if (best.second >= 0) {
      absorb(joined[best.second], group);
    } else {
      index.add(size_of(joined), leg.shape);
      joined.push_back(std::move(group));
    }
  }
  return joined;
}

/// For each group, the vehicles of its legs in order.
std::vector<IndexList> vehicles_of(const Groups& groups, const IndexList& vehicles) {
  std::vector<IndexList> found;
  found.reserve(groups.size());
  for (const Group& group : groups) {
    found.push_back(pick(vehicles, group.members));
    std::sort(found.back().begin(), found.back().end());
  }
  return found;
}

/// From the longest down, so that a piece is not torn between a line and a longer piece of it.
void join_pieces(const std::vector<Leg>& legs, Groups& groups, const IndexList& vehicles,
                 double scale, const LineIndex& index, Checkpoint& checkpoint) {
  const std::vector<IndexList> fleets = vehicles_of(groups, vehicles);
  std::vector<double> lengths;
  lengths.reserve(groups.size());
  for (const Group& group : groups) lengths.push_back(legs[group.typical].shape.length);
  for (const Index i : by_falling(lengths)) {
    const Leg& piece = legs[groups[i].typical];
    if (piece.is_closed()) continue;
    std::vector<std::pair<Index, double>> lines;
    checkpoint.spend(5000);
    for (const Index k : index.near(piece.shape, 1, 64)) {
      const auto count = static_cast<double>(groups[k].size());
      if (lengths[k] <= lengths[i] || count < min_line_legs * static_cast<double>(groups[i].size()))
        continue;
      checkpoint.spend(1000);
      const Leg& line = legs[groups[k].typical];
      const Overlap found =
          overlap(piece.shape, line.shape, tolerance_of(piece, line, scale), piece_share);
      if (found.share < piece_share) continue;
      double odds = static_cast<double>(fleets[k].size()) * std::exp(-offset_odds * found.offset);
      for (int side = 0; side < 2; ++side) {
        const End& end = piece.ends[side];
        const double gap = (end.position - line.ends[side].position).norm();
        if (end.is_closed && gap > end_share * scale) odds *= other_end_odds;
      }
      lines.emplace_back(k, odds);
    }
    if (lines.empty()) continue;
    for (const Index member : std::exchange(groups[i].members, {})) {
      double total = 0;
      std::pair<double, Index> best{0, -1};
      for (auto [k, odds] : lines) {
        const bool is_known =
            std::binary_search(fleets[k].begin(), fleets[k].end(), vehicles[member]);
        odds *= is_known ? 1 : new_vehicle_odds;
        total += odds;
        best = std::max(best, {odds, k});
      }
      if (best.first >= min_odds_share * total) groups[best.second].members.push_back(member);
    }
  }
}

}  // namespace

Groups join_by_overlap(const std::vector<Leg>& legs, Groups groups, const IndexList& vehicles,
                       double scale, const Execution& execution) {
  run_serially("grouping legs", execution, [&](Checkpoint& checkpoint) {
    LineIndex index;
    groups = join_variants(legs, std::move(groups), scale, index, checkpoint);
    join_pieces(legs, groups, vehicles, scale, index, checkpoint);
  });
  return groups;
}

}  // namespace trajkit::legs
