#pragma once

// The stages of `join_by_overlap`.

#include <set>
#include <vector>

#include "routes/legs/groups.hpp"
#include "routes/legs/line_index.hpp"

namespace trajkit::legs {

/// A group with what is asked of it again and again.
struct Line {
  Group group;
  const Leg* typical;
  std::set<Index> vehicles;

  [[nodiscard]] double length() const { return typical->shape->length; }
  [[nodiscard]] double legs() const { return static_cast<double>(group.size()); }
};

/// With the tolerance that suits the shorter of the two.
Overlay overlay_of(const Line& line, const Line& other, double scale);

/// Each group, from the busiest down, joins the earlier one that it fits best. Those that remain
/// are added to the index.
std::vector<Line> join_variants(const Cutting& cutting, Groups groups, double scale,
                                LineIndex& index, Checkpoint& checkpoint);

/// Moves legs that are cut short to the line that they lie on, or drops them if it is ambiguous.
void join_pieces(const Cutting& cutting, std::vector<Line>& lines, double scale, LineIndex& index,
                 Checkpoint& checkpoint);

}  // namespace trajkit::legs
