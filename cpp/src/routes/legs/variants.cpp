#include <algorithm>
#include <tuple>
#include <utility>

#include "routes/legs/lines.hpp"

namespace trajkit::legs {
namespace {

// Two groups may be variants of one route if they share this much of the shorter and of the longer.
constexpr double shorter_share = 0.75;
constexpr double longer_share = 0.55;
// With the same two places they have been found to take different roads, unless they share this.
constexpr double same_ends_share = 0.9;
// A variant is rare if it has no more than this share of the other's legs.
constexpr double rare_share = 0.34;
// A short run ends on the other's line, and has at least this share of its length.
constexpr double frequent_longer_share = 0.75;
// It has no more than this share of the other's legs, or too few to tell.
constexpr double short_run_share = 0.7;
constexpr double few_legs = 3;
// Two ends within this share of the scale are one terminus.
constexpr double same_terminus_share = 0.1;
// Among trips that are already cut, a variant must be rare and end within this many tolerances of
// the line, so that an airport on the way to another stays apart.
constexpr double exact_offset = 0.3;
// With no more than this share of the legs, one tolerance will do.
constexpr double stray_share = 0.1;
// A line of this many legs has shown its vehicles. Others' variants need `exact_offset` too.
constexpr double min_known_legs = 20;
// Two places run into each other within this many times the sum of their spreads.
constexpr double touching_spreads = 2;
// Legs that are cut short are alike if they share this much of the longer. Others are pieces.
constexpr double open_longer_share = 0.9;
// A whole leg stands for a line that is cut short if its group has this share of the line's legs.
constexpr double min_typical_share = 0.2;

}  // namespace

double variant_fit(const Line& variant, const Line& line, const Settings& settings) {
  const double scale = settings.scale;
  const bool are_trips = settings.are_trips;
  const bool is_shorter = variant.length() < line.length();
  const Line& shorter = is_shorter ? variant : line;
  const Line& longer = is_shorter ? line : variant;
  const auto& ends = shorter.typical->ends;
  const auto& far_ends = longer.typical->ends;
  const double ratio = shorter.length() / longer.length();
  const bool has_same_ends = ends[0].shares_place(far_ends[0]) && ends[1].shares_place(far_ends[1]);
  const double least =
      std::max<double>(has_same_ends ? same_ends_share : shorter_share, longer_share / ratio);
  if (least > 1) return 0;
  const Overlay overlay = overlay_of(shorter, longer, scale);

  const bool is_rare = variant.legs() <= rare_share * line.legs();
  const bool is_stray = variant.legs() <= stray_share * line.legs();
  const bool is_foreign = line.legs() >= min_known_legs && !line.vehicles.empty() &&
                          std::none_of(variant.vehicles.begin(), variant.vehicles.end(),
                                       [&](Index own) { return line.vehicles.count(own) > 0; });
  const auto gap_at = [&](int side) {
    return (ends[side].position - far_ends[side].position).norm();
  };
  const auto agrees = [&](int side) {
    const End& end = ends[side];
    const double gap = gap_at(side);
    if (end.shares_place(far_ends[side])) return true;
    if (gap <= touching_spreads * (end.spread + far_ends[side].spread)) return true;
    if (!end.is_closed || !variant.typical->ends[side].is_closed)
      return ratio >= open_longer_share && overlay.end_offset(side) <= 1;
    if (are_trips || is_foreign) {
      return is_rare && overlay.end_offset(side) <= (are_trips && is_stray ? 1 : exact_offset);
    }
    return is_rare || gap <= same_terminus_share * scale ||
           (variant.legs() <= std::max(few_legs, short_run_share * line.legs()) &&
            ratio >= frequent_longer_share && overlay.end_offset(side) <= 1);
  };
  if (!agrees(0) || !agrees(1)) return 0;
  const auto [share, offset] = overlay.overlap(least);
  const bool has_near_ends = std::max(gap_at(0), gap_at(1)) <= same_terminus_share * scale;
  if (share == 0 && has_near_ends && is_rare && !are_trips &&
      variant.group.size() < min_road_legs) {
    // A detour, as it would be if its ends had fallen in the same places.
    return max_road_separation - separation(*variant.typical->shape, *line.typical->shape);
  }
  return (share - (offset / 2)) * ratio;
}

IndexList lines_like(const Line& variant, const LineIndex& index, LineIndex::Hits& hits) {
  return index.near(*variant.typical->shape, longer_share, 1 / longer_share, hits);
}

std::vector<Line> join_variants(const std::vector<Leg>& legs, Groups groups,
                                const Settings& settings, LineIndex& index,
                                Checkpoint& checkpoint) {
  std::vector<std::tuple<Index, bool, double, Index>> ranks;
  ranks.reserve(groups.size());
  for (const Group& group : groups) {
    const Leg& leg = legs[group.typical];
    ranks.emplace_back(group.size(), leg.is_closed(), leg.shape->length, -group.typical);
  }
  std::vector<Line> lines;
  LineIndex::Hits hits;
  for (const Index i : by_falling(ranks)) {
    checkpoint.spend(20'000);
    const Leg* typical = &legs[groups[i].typical];
    Line variant{std::move(groups[i]), typical, {}};
    for (const Index member : variant.group.members) variant.vehicles.insert(legs[member].vehicle);
    std::pair<double, Index> best{0, 0};
    for (const Index k : lines_like(variant, index, hits)) {
      best = std::max(best, {variant_fit(variant, lines[k], settings), -k});
    }
    if (best.first > 0) {
      Line& line = lines[-best.second];
      if (typical->is_closed() && !line.typical->is_closed() &&
          variant.legs() >= min_typical_share * line.legs()) {
        line.typical = typical;
        line.group.typical = variant.group.typical;
      }
      line.group.add(variant.group);
      line.vehicles.merge(variant.vehicles);
    } else {
      index.add(*typical->shape);
      lines.push_back(std::move(variant));
    }
  }
  return lines;
}

}  // namespace trajkit::legs
