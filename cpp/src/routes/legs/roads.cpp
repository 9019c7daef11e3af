#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "routes/legs/groups.hpp"

namespace trajkit::legs {
namespace {

constexpr Index sample_size = 16;
// Legs within this separation take one road. Beyond it, a road ends where the separation from its
// middle grows by this factor over this share of its legs.
constexpr double same_road_separation = 0.02;
constexpr double gap_ratio = 2;
constexpr double gap_share = 0.05;
// Roads that are this many times the sum of their widths apart, or less, are one wide road.
constexpr double min_road_widths = 4.5;
// It bounds the cost of legs that all differ. Those that are left over stay alone.
constexpr Index max_roads = 32;

/// Of an even sample of the members, the one whose separations from the others are least at that
/// quantile.
Index centre_of(const std::vector<Leg>& legs, const IndexList& members, double share) {
  const IndexList sample = pick(members, evenly_spaced(size_of(members), sample_size));
  std::vector<double> separations(sample.size());
  const Index rank = std::min(
      1 + static_cast<Index>(share * static_cast<double>(sample.size() - 1)), size_of(sample) - 1);
  std::pair<double, Index> best{std::numeric_limits<double>::infinity(), sample[0]};
  for (Index i = 0; rank > 0 && i < size_of(sample); ++i) {
    for (Index k = 0; k < size_of(sample); ++k) {
      separations[k] = separation(*legs[sample[k]].shape, *legs[sample[i]].shape);
    }
    std::sort(separations.begin(), separations.end());
    const double sum = std::accumulate(separations.begin(), separations.begin() + rank + 1, 0.0);
    best = std::min(best, {sum, sample[i]});
  }
  return best.second;
}

/// Takes the legs of the densest road out of `rest`.
Group take_road(const std::vector<Leg>& legs, IndexList& rest) {
  const Index centre = centre_of(legs, rest, 0.25);
  std::vector<std::pair<double, Index>> sorted;
  sorted.reserve(rest.size());
  for (const Index i : rest)
    sorted.emplace_back(separation(*legs[i].shape, *legs[centre].shape), i);
  std::sort(sorted.begin(), sorted.end());
  Index count = 1;
  for (; count < size_of(sorted) && sorted[count].first <= max_road_separation; ++count) {
    const auto back = static_cast<Index>(gap_share * static_cast<double>(count));
    const double inner = sorted[count - 1 - back].first;
    if (count > 1 &&
        sorted[count].first > std::max<double>(same_road_separation, gap_ratio * inner))
      break;
  }
  Group road;
  rest.clear();
  for (Index k = 0; k < size_of(sorted); ++k)
    (k < count ? road.members : rest).push_back(sorted[k].second);
  std::sort(rest.begin(), rest.end());
  road.width = sorted[count / 2].first * legs[centre].shape->extent;
  road.typical = centre_of(legs, road.members, 0.75);
  return road;
}

Groups part_roads(const std::vector<Leg>& legs, IndexList rest, Checkpoint& checkpoint) {
  Groups roads;
  for (Index round = 0; round < max_roads && rest.size() > 1; ++round) {
    checkpoint.spend(200 * size_of(rest));
    roads.push_back(take_road(legs, rest));
  }
  for (const Index i : rest) roads.push_back({{i}, i});
  std::sort(roads.begin(), roads.end(), [](const Group& a, const Group& b) {
    return std::pair(-a.size(), a.typical) < std::pair(-b.size(), b.typical);
  });
  Groups kept;
  for (Group& road : roads) {
    checkpoint.spend(1000);
    std::pair<double, Index> nearest{max_road_separation, -1};
    const Shape& shape = *legs[road.typical].shape;
    for (Index k = 0; k < std::min(size_of(kept), max_roads); ++k) {
      const double apart = separation(shape, *legs[kept[k].typical].shape);
      const double widths = (road.width + kept[k].width) / shape.extent;
      if (road.size() >= min_road_legs && apart > min_road_widths * widths) continue;
      nearest = std::min(nearest, {apart, k});
    }
    if (nearest.second < 0) {
      kept.push_back(std::move(road));
    } else {
      kept[nearest.second].add(road);
    }
  }
  for (Group& road : kept) road.roads = {{road.typical, road.size(), road.width}};
  return kept;
}

}  // namespace

Groups group_by_ends(const std::vector<Leg>& legs, const Execution& execution) {
  std::map<std::pair<Index, Index>, IndexList> by_ends;
  run_serially("grouping legs", execution, [&](Checkpoint& checkpoint) {
    for (Index i = 0; i < size_of(legs); ++i) {
      checkpoint.spend(200);
      by_ends[{legs[i].ends[0].place, legs[i].ends[1].place}].push_back(i);
    }
  });
  std::vector<IndexList> pairs;
  pairs.reserve(by_ends.size());
  for (auto& [ends, members] : by_ends) pairs.push_back(std::move(members));
  std::vector<Groups> roads(pairs.size());
  const Job job{"grouping legs", size_of(pairs), 2e3 * static_cast<double>(legs.size())};
  parallel_for(job, execution, [&](Index k, Checkpoint& checkpoint) {
    roads[k] = part_roads(legs, std::move(pairs[k]), checkpoint);
  });
  Groups groups;
  for (Groups& own : roads) std::move(own.begin(), own.end(), std::back_inserter(groups));
  return groups;
}

}  // namespace trajkit::legs
