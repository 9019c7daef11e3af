#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "routes/legs/lines.hpp"

namespace trajkit::legs {
namespace {

// A piece lies on a line if this share of it does.
constexpr double piece_share = 0.85;
// Legs that a line needs for each of a piece's, if it is cut short itself, and if it is whole.
constexpr double min_line_legs = 0.2;
constexpr double min_whole_line_legs = 0.03;
// The odds of a line are its legs. Factor for a piece that has a closed end elsewhere.
constexpr double other_end_odds = 0.1;
// An end is elsewhere beyond this share of the scale.
constexpr double same_end_share = 0.04;
// Factor for a vehicle that has never taken the line, either way.
constexpr double new_vehicle_odds = 0.1;
// Fall in the log odds for each tolerance of mean offset.
constexpr double offset_log_odds = 3;
// A route that has not been seen counts as this many legs. Among trips that are already cut it is
// more, since a piece may then be just a shorter trip.
constexpr double unseen_legs = 0.01;
constexpr double unseen_trips = 0.6;
// A piece joins a line that has this share of all the odds.
constexpr double min_odds_share = 0.7;
// One piece goes on in another if they overlap for this share of the shorter.
constexpr double min_chain_share = 0.3;
// A line that is this many times as long as a piece is still tried.
constexpr double max_length_ratio = 64;

/// Where a recording is shorter than a leg, no leg is whole. Pieces are then linked in chains, each
/// of which holds its legs in its longest.
class Chains {
 public:
  explicit Chains(Index lines) : heads_(numbers_below(lines)), is_linked_(lines, {false, false}) {}

  [[nodiscard]] Index head_of(Index line) const { return heads_[line]; }

  /// Links piece i to the longer one among `others` that it overlaps most, end to start.
  void link(const std::vector<Line>& lines, Index i, const IndexList& others, double scale) {
    const Line& piece = lines[i];
    std::tuple<double, Index, int> best{0, 0, 0};
    for (const Index k : others) {
      const Line& other = lines[k];
      if (other.length() <= piece.length() || lines[heads_[k]].legs() == 0) continue;
      for (int side = 0; side < 2; ++side) {
        if (piece.typical->ends[side].is_closed || other.typical->ends[1 - side].is_closed ||
            is_linked_[k][1 - side]) {
          continue;
        }
        const Overlay overlay = overlay_of(piece, other, scale);
        if (overlay.end_offset(side) > 1 ||
            overlay_of(other, piece, scale).end_offset(1 - side) > 1)
          continue;
        best = std::max(best, {overlay.overlap(min_chain_share).share, k, side});
      }
    }
    const auto [share, k, side] = best;
    if (share == 0) return;
    heads_[i] = heads_[k];
    is_linked_[i][side] = is_linked_[k][1 - side] = true;
  }

 private:
  IndexList heads_;
  /// At the start and the end of each.
  std::vector<std::array<bool, 2>> is_linked_;
};

}  // namespace

IndexList lines_under(const Line& piece, const LineIndex& index, LineIndex::Hits& hits) {
  return index.near(*piece.typical->shape, 1, max_length_ratio, hits);
}

double piece_odds(const Line& piece, const Line& line, double legs, double scale) {
  const double least = line.typical->is_closed() ? min_whole_line_legs : min_line_legs;
  if (line.length() <= piece.length() || legs < least * piece.legs()) return 0;
  const Overlay overlay = overlay_of(piece, line, scale);
  double odds = legs;
  for (int side = 0; side < 2; ++side) {
    const End& end = piece.typical->ends[side];
    if (!end.is_closed && overlay.end_offset(side) > 1) return 0;
    const End& far_end = line.typical->ends[side];
    const double gap = (end.position - far_end.position).norm();
    if (end.is_closed && !end.shares_place(far_end) && gap > same_end_share * scale)
      odds *= other_end_odds;
  }
  const auto [share, offset] = overlay.overlap(piece_share);
  return share > 0 ? odds * std::exp(-offset_log_odds * offset) : 0;
}

Choice choose_line(const std::map<Index, double>& odds, const std::function<bool(Index)>& has_taken,
                   const Settings& settings) {
  const double unseen = (settings.are_trips ? unseen_trips : unseen_legs) * new_vehicle_odds;
  double total = unseen;
  std::pair<double, Index> best{0, -1};
  for (auto [line, own] : odds) {
    own *= has_taken(line) ? 1 : new_vehicle_odds;
    total += own;
    best = std::max(best, {own, line});
  }
  if (best.first >= min_odds_share * total) return {best.second};
  return {-1, best.first >= min_odds_share * (best.first + unseen)};
}

// From the longest down, so that a piece is not torn between a line and a longer piece of it.
void join_pieces(const std::vector<Leg>& legs, std::vector<Line>& lines, const Settings& settings,
                 const LineIndex& index, Checkpoint& checkpoint) {
  std::vector<double> lengths;
  lengths.reserve(lines.size());
  for (const Line& line : lines) lengths.push_back(line.length());
  std::set<Shuttle> shuttles;
  for (const Leg& leg : legs) {
    if (leg.is_closed()) shuttles.insert(shuttle_of(leg.vehicle, leg));
  }
  LineIndex::Hits hits;
  Chains chains(size_of(lines));
  for (const Index i : by_falling(lengths)) {
    Line& piece = lines[i];
    if (piece.typical->is_closed()) continue;
    checkpoint.spend(20'000);
    const IndexList near = lines_under(piece, index, hits);
    std::map<Index, double> candidates;
    for (const Index k : near) {
      const Index head = chains.head_of(k);
      const double odds = piece_odds(piece, lines[k], lines[head].legs(), settings.scale);
      if (odds > 0) candidates[head] = std::max(candidates[head], odds);
    }
    if (candidates.empty() && !settings.are_trips) {
      chains.link(lines, i, near, settings.scale);
      Line& head = lines[chains.head_of(i)];
      if (&head != &piece) {
        head.group.add(std::exchange(piece.group, {}));
        head.vehicles.merge(piece.vehicles);
      }
    }
    for (const Index member : std::exchange(piece.group.members, {})) {
      const auto has_taken = [&](Index k) {
        const Index vehicle = legs[member].vehicle;
        return lines[k].vehicles.count(vehicle) +
                   shuttles.count(shuttle_of(vehicle, *lines[k].typical)) >
               0;
      };
      const auto [line, is_ambiguous] = choose_line(candidates, has_taken, settings);
      if (!is_ambiguous) lines[line < 0 ? i : line].group.members.push_back(member);
    }
  }
}

}  // namespace trajkit::legs
