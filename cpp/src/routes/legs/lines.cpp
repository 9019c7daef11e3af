#include "routes/legs/lines.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trajkit::legs {
namespace {

// A leg is on a line within this share of the scale. For a shorter leg it falls with the root of
// the length.
constexpr double tolerance_share = 0.03;
// Or within this many widths of its road, as on open water, once it has this many legs.
constexpr double tolerance_widths = 2;
constexpr double min_width_legs = 8;

}  // namespace

Overlay overlay_of(const Line& line, const Line& other, double scale) {
  const double length = std::min({line.length(), other.length(), scale});
  const auto width_of = [](const Line& own) {
    return own.legs() < min_width_legs ? 0 : own.group.width;
  };
  const double width = std::max(width_of(line), width_of(other));
  return {*line.typical->shape, *other.typical->shape,
          std::max(tolerance_share * std::sqrt(scale * length), tolerance_widths * width)};
}

Groups join_by_overlap(const std::vector<Leg>& legs, Groups groups, const Settings& settings,
                       const Execution& execution) {
  Groups joined;
  run_serially("grouping legs", execution, [&](Checkpoint& checkpoint) {
    LineIndex index;
    std::vector<Line> lines = join_variants(legs, std::move(groups), settings, index, checkpoint);
    join_pieces(legs, lines, settings, index, checkpoint);
    for (Line& line : lines) {
      if (line.legs() > 0) joined.push_back(std::move(line.group));
    }
  });
  return joined;
}

}  // namespace trajkit::legs
