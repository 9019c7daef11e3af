#pragma once

// The stages of `join_by_overlap`, and the rules that a model shares with them.

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "routes/legs/groups.hpp"
#include "routes/legs/line_index.hpp"

namespace trajkit::legs {

/// A group with what is asked of it again and again.
struct Line {
  Group group;
  const Leg* typical;
  /// Empty if they are not known.
  std::set<Index> vehicles;
  /// Those of a model's route, which has no members.
  double earlier_legs = 0;

  [[nodiscard]] double length() const { return typical->shape->length; }
  [[nodiscard]] double legs() const { return earlier_legs + static_cast<double>(group.size()); }
};

/// With the tolerance that suits the shorter of the two.
Overlay overlay_of(const Line& line, const Line& other, double scale);

/// How well a group fits a busier one as a variant of its route: above 0 if it does. Their ends
/// may differ where one is a short run or a rare branch of the other.
double variant_fit(const Line& variant, const Line& line, const Settings& settings);

/// The lines that it may be a variant of, and those that it may be a piece of.
IndexList lines_like(const Line& variant, const LineIndex& index, LineIndex::Hits& hits);
IndexList lines_under(const Line& piece, const LineIndex& index, LineIndex::Hits& hits);

/// The odds that the piece is of that line of so many legs, whatever its vehicle, or 0 if it does
/// not lie on it.
double piece_odds(const Line& piece, const Line& line, double legs, double scale);

/// Who travels between which two places, in either direction.
using Shuttle = std::tuple<Index, Index, Index>;

inline Shuttle shuttle_of(Index who, const Leg& leg) {
  const auto [low, high] = std::minmax(leg.ends[0].place, leg.ends[1].place);
  return {who, low, high};
}

/// The line that a piece joins, or -1. `odds` are by line, and `has_taken(line)` tells whether the
/// piece's vehicle has.
struct Choice {
  Index line = -1;
  /// It lies on several. Otherwise no line would take it even alone.
  bool is_ambiguous = false;
};
Choice choose_line(const std::map<Index, double>& odds, const std::function<bool(Index)>& has_taken,
                   const Settings& settings);

/// Each group, from the busiest down, joins the earlier one that it fits best. Those that remain
/// are added to the index.
std::vector<Line> join_variants(const std::vector<Leg>& legs, Groups groups,
                                const Settings& settings, LineIndex& index, Checkpoint& checkpoint);

/// Moves legs that are cut short to the line that they lie on, or drops them if it is ambiguous.
void join_pieces(const std::vector<Leg>& legs, std::vector<Line>& lines, const Settings& settings,
                 const LineIndex& index, Checkpoint& checkpoint);

}  // namespace trajkit::legs
