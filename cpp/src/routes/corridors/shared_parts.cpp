// The longest monotone paths through the free space of two trips. Both are sampled at their fixes
// and finely between them, so a path of close pairs bounds the continuous Fréchet distance.

#include <algorithm>
#include <cmath>
#include <optional>
#include <queue>
#include <tuple>

#include "core/memory.hpp"
#include "routes/corridors/trips.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/legs/grid.hpp"

namespace trajkit {
namespace corridors {
namespace {

// As shares of the tolerance: the longest step between samples, and the shortest.
constexpr double max_step_share = 1.0 / 8;
constexpr double min_step_share = 1.0 / 32;
// A part gets this many tolerances away from its start, on both trips.
constexpr double min_extent = 2;
// An end is cut back while a step brings the trips nearer by this share of its length.
constexpr double min_closing_rate = 0.25;

struct FineSample {
  Point<3> point;
  double along, time;
  /// How far the fixes that were skipped next to it lie from the sampled curve, at most.
  double slack;
};

using FineSamples = std::vector<FineSample>;

FineSamples sample_finely(const Trajectories& set, double tolerance, const Execution& execution) {
  FineSamples samples;
  const auto sample = [&](Index, const Trip& trip, Checkpoint& checkpoint) {
    const Polyline& curve = trip.curve;
    const double step = max_step_share * tolerance;
    // With its places in the grid and its share of the free space, a sample takes about this much.
    require_memory(250 * ((curve.length() / step) + static_cast<double>(curve.edges())),
                   "comparing trips so finely", "use a larger tolerance");
    double slack = 0;
    const auto add = [&](Polyline::Place place, bool is_needed) {
      const Point<3> point = curve.position(place);
      const double moved = samples.empty() ? 0 : (point - samples.back().point).norm();
      if (!is_needed && moved < min_step_share * tolerance) {
        slack = std::max(slack, moved);
        samples.back().slack = std::max(samples.back().slack, slack);
        return;
      }
      samples.push_back({point, curve.along(place), curve.time(place), std::exchange(slack, 0)});
    };
    for (Index edge = 0; edge < curve.edges(); ++edge) {
      add({edge, 0}, edge == 0 || edge + 1 == curve.edges());
      const double count = std::ceil(curve.length(edge) / step);
      for (Index k = 1; k < static_cast<Index>(count); ++k) {
        add({edge, curve.length(edge) * static_cast<double>(k) / count}, false);
        checkpoint.spend(30);
      }
    }
  };
  Trips{set, {0}, {}, {}}.each("sampling trips", tolerance, 0, execution, sample);
  return samples;
}

/// Sample `row` of the first trip is close to those from `first` to `last` of the second.
struct CloseRange {
  Index row, first, last;
};

/// By row, and then by `first`.
using Region = std::vector<CloseRange>;

/// A sample of each trip.
using SamplePair = std::array<Index, 2>;

struct MonotonePath {
  /// On both trips together.
  double length = -1;
  SamplePair start = {}, end = {};
};

/// The ranges that touch, directly or through others.
std::vector<Region> connected_regions(const Region& all) {
  IndexList parents = numbers_below(size_of(all));
  const auto root = [&](Index k) {
    while (parents[k] != k) k = parents[k] = parents[parents[k]];
    return k;
  };
  for (Index k = 0, above = 0; k < size_of(all); ++k) {
    const auto [row, first, last] = all[k];
    while (std::pair(all[above].row, all[above].last) < std::pair(row - 1, first - 1)) ++above;
    for (Index other = above; all[other].row < row && all[other].first <= last; ++other) {
      const Index joined = root(other);
      parents[root(k)] = joined;
    }
  }
  std::vector<Region> regions;
  IndexList numbers(all.size(), -1);
  for (Index k = 0; k < size_of(all); ++k) {
    Index& number = numbers[root(k)];
    if (number < 0) {
      number = size_of(regions);
      regions.emplace_back();
    }
    regions[number].push_back(all[k]);
  }
  return regions;
}

/// Leaves out the pairs whose samples both lie within the path's. Returns whether there were any.
bool cut_out(Region& region, const MonotonePath& path) {
  Region rest;
  bool is_cut = false;
  for (const auto& [row, first, last] : region) {
    if (row < path.start[0] || row > path.end[0] || last < path.start[1] || first > path.end[1]) {
      rest.push_back({row, first, last});
      continue;
    }
    is_cut = true;
    if (first < path.start[1]) rest.push_back({row, first, path.start[1] - 1});
    if (last > path.end[1]) rest.push_back({row, path.end[1] + 1, last});
  }
  region = std::move(rest);
  return is_cut;
}

class FreeSpace {
 public:
  FreeSpace(std::array<FineSamples, 2> trips, double reach, Checkpoint& checkpoint)
      : trips_(std::move(trips)), reach_(reach), checkpoint_(checkpoint) {
    for (auto& origins : origins_) origins.resize(trips_[1].size());
  }

  [[nodiscard]] Region close_ranges() const {
    legs::Grid grid(2.01 * reach_);
    for (Index k = 0; k < size_of(trips_[1]); ++k) {
      grid.add(k, trips_[1][k].point, reach_);
      checkpoint_.spend(100);
    }
    Region ranges;
    for (Index row = 0; row < size_of(trips_[0]); ++row) {
      const IndexList& near = grid.near(trips_[0][row].point);
      for (const Index k : near) {
        if (distance({row, k}) + trips_[0][row].slack + trips_[1][k].slack > reach_) continue;
        if (!ranges.empty() && ranges.back().row == row && ranges.back().last == k - 1) {
          ranges.back().last = k;
          continue;
        }
        if (ranges.size() == ranges.capacity()) {
          require_memory(4 * static_cast<double>(ranges.size() * sizeof(CloseRange)),
                         "comparing trips that meet so often", "split them");
        }
        ranges.push_back({row, k, k});
      }
      checkpoint_.spend(20 + (5 * size_of(near)));
    }
    return ranges;
  }

  /// With `only`, it is the path between the ends of that one, and has no length if there is none.
  MonotonePath longest_path(const Region& region, const MonotonePath* only = nullptr) {
    MonotonePath best;
    // Rows get new numbers in each call, so that nothing needs to be cleared.
    const Index base = std::exchange(next_base_, next_base_ + size_of(trips_[0]) + 1);
    for (const auto& [row, first, last] : region) {
      auto& here = origins_[row % 2];
      const auto& above = origins_[1 - (row % 2)];
      for (Index k = first; k <= last; ++k) {
        const SamplePair pair{row, k};
        const double along = trips_[0][row].along + trips_[1][k].along;
        Origin origin{only == nullptr || pair == only->start ? along : INFINITY, pair, 0};
        const auto inherit = [&](const Origin& other, Index from) {
          if (other.row == base + from && other.along <= origin.along) origin = other;
        };
        inherit(above[k], row - 1);
        if (k > 0) inherit(above[k - 1], row - 1);
        if (k > 0) inherit(here[k - 1], row);
        here[k] = {origin.along, origin.start, base + row};
        if (along - origin.along > best.length && (only == nullptr || pair == only->end)) {
          best = {along - origin.along, origin.start, pair};
        }
      }
      checkpoint_.spend(10 * (1 + last - first));
    }
    return best;
  }

  /// The path with its ends cut back, if it gets far enough.
  std::optional<MonotonePath> trimmed(const Region& region, const MonotonePath& path) {
    const MonotonePath shorter{0, cut_back(path.start, 1), cut_back(path.end, -1)};
    if (!gets_far(shorter)) return std::nullopt;
    return longest_path(region, &shorter).length >= 0 ? shorter : path;
  }

  [[nodiscard]] SharedPart part_of(const MonotonePath& path) const {
    const auto stretch = [&](int side) {
      const FineSample& start = trips_[side][path.start[side]];
      const FineSample& end = trips_[side][path.end[side]];
      return Stretch{start.along, end.along, start.time, end.time};
    };
    return SharedPart{stretch(0), stretch(1)};
  }

 private:
  /// The earliest pair from which one can be reached, and the row for which that holds.
  struct Origin {
    double along;
    SamplePair start;
    Index row;
  };

  [[nodiscard]] double distance(SamplePair pair) const {
    return (trips_[0][pair[0]].point - trips_[1][pair[1]].point).norm();
  }

  /// Steepest descent of the distance, by steps of one trip at a time in that direction.
  [[nodiscard]] SamplePair cut_back(SamplePair end, Index way) const {
    for (SamplePair pair = end;;) {
      SamplePair best = pair;
      double steepest = min_closing_rate;
      for (const int side : {0, 1}) {
        const FineSamples& trip = trips_[side];
        SamplePair next = pair;
        const Index k = next[side] += way;
        if (k < 0 || k >= size_of(trip)) continue;
        const double step = (trip[k].point - trip[k - way].point).norm();
        const double closer = distance(pair) - distance(next);
        if (closer > steepest * step && (trip[k].point - trip[end[side]].point).norm() <= reach_) {
          steepest = closer / step;
          best = next;
        }
      }
      if (best == pair) return pair;
      pair = best;
    }
  }

  [[nodiscard]] bool gets_far(const MonotonePath& path) const {
    const auto gets_far_on = [&](int side) {
      const auto start = trips_[side].begin() + path.start[side];
      return path.start[side] < path.end[side] &&
             std::any_of(
                 start, trips_[side].begin() + path.end[side] + 1,
                 [&](const auto& sample) {
                   return (sample.point - start->point).norm() >= min_extent * reach_;
                 });
    };
    return gets_far_on(0) && gets_far_on(1);
  }

  std::array<FineSamples, 2> trips_;
  double reach_;
  Checkpoint& checkpoint_;
  /// For the even rows and the odd ones.
  std::array<std::vector<Origin>, 2> origins_;
  Index next_base_ = 2;
};

/// The paths that have been taken, by blocks of the rows that they span.
class TakenPaths {
 public:
  [[nodiscard]] Index size() const { return size_of(paths_); }

  void add(const MonotonePath& path) {
    blocks_.resize(std::max(size_of(blocks_), 1 + (path.end[0] / block_rows)));
    for (Index k = path.start[0] / block_rows; k <= path.end[0] / block_rows; ++k) {
      blocks_[k].push_back(size());
    }
    paths_.push_back(path);
  }

  /// Cuts those from number `since` on out of the region. Returns whether it has lost any pair.
  bool cut_from(Region& region, Index since, Checkpoint& checkpoint) const {
    Index first = region[0].first;
    Index last = region[0].last;
    for (const CloseRange& range : region) {
      first = std::min(first, range.first);
      last = std::max(last, range.last);
    }
    const Index end = std::min(1 + (region.back().row / block_rows), size_of(blocks_));
    bool is_cut = false;
    for (Index k = region[0].row / block_rows; k < end; ++k) {
      for (const Index number : blocks_[k]) {
        const MonotonePath& path = paths_[number];
        if (number < since || path.end[1] < first || path.start[1] > last) continue;
        is_cut = cut_out(region, path) || is_cut;
        checkpoint.spend(5 * size_of(region));
      }
    }
    return is_cut;
  }

 private:
  static constexpr Index block_rows = 256;

  std::vector<MonotonePath> paths_;
  std::vector<IndexList> blocks_;
};

std::vector<SharedPart> take_longest(FreeSpace& space, double tolerance, Checkpoint& checkpoint) {
  const std::vector<Region> whole = connected_regions(space.close_ranges());
  std::vector<Region> regions = whole;
  std::vector<MonotonePath> longest(regions.size());
  TakenPaths taken;
  // For each region, how many of those have been cut out of it.
  IndexList cuts(regions.size());
  std::priority_queue<std::pair<double, Index>> queue;
  const auto look_at = [&](Index k) {
    longest[k] = space.longest_path(regions[k]);
    if (longest[k].length >= 2 * min_extent * tolerance) queue.emplace(longest[k].length, -k);
  };
  for (Index k = 0; k < size_of(regions); ++k) look_at(k);
  std::vector<SharedPart> parts;
  while (!queue.empty()) {
    const Index k = -queue.top().second;
    queue.pop();
    if (!taken.cut_from(regions[k], std::exchange(cuts[k], taken.size()), checkpoint)) {
      const std::optional<MonotonePath> path = space.trimmed(whole[k], longest[k]);
      if (path && cut_out(regions[k], *path)) {
        parts.push_back(space.part_of(*path));
        taken.add(*path);
        ++cuts[k];
      } else {
        cut_out(regions[k], longest[k]);
      }
    }
    look_at(k);
  }
  return parts;
}

}  // namespace
}  // namespace corridors

std::vector<SharedPart> shared_parts(const Trajectories& a, const Trajectories& b, double tolerance,
                                     const Execution& execution) {
  using namespace corridors;
  check_positive("tolerance", tolerance);
  require(a.size() == 1 && b.size() == 1, "a holds ", a.size(), " trajectories and b holds ",
          b.size(), "; each must hold one");
  check_same_space(a, b, "a is", "b is");
  std::array samples{sample_finely(a, tolerance, execution),
                     sample_finely(b, tolerance, execution)};
  std::vector<SharedPart> parts;
  run_serially("comparing trips", execution, [&](Checkpoint& checkpoint) {
    FreeSpace space(std::move(samples), reach_of(tolerance, a.frame()), checkpoint);
    parts = take_longest(space, tolerance, checkpoint);
  });
  std::sort(parts.begin(), parts.end(), [](const SharedPart& one, const SharedPart& other) {
    return std::pair(one.a.start, one.b.start) < std::pair(other.a.start, other.b.start);
  });
  return parts;
}

}  // namespace trajkit
