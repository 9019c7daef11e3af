#include "routes/deviations/traffic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "routes/deviations/profiles.hpp"
#include "routes/geometry/order.hpp"

namespace trajkit::deviations {
namespace {

// The side of a cell, as a share of the scale. Stored profiles depend on it, as on `sector_of`.
constexpr double cell_share = 0.01;
// A point within this many sides of a cell's centre is on its traffic.
constexpr double cell_reach = 1;
// A longer step is a gap in the recording, and says nothing of the way between its ends.
constexpr double max_step_cells = 64;
// The legs are traced in at most so many parts, each into a table of its own.
constexpr Index max_parts = 16;
// This share of the travelled length lies beyond the usual gap. At a third of it, the benchmark's
// buses and ferries would begin to have such a gap.
constexpr double remote_share = 0.03;
// So do at least ten legs' worth of cells, or a few odd legs in a small set would make it wide.
constexpr double min_remote_cells = 10 / cell_share;
// It is measured at so many cells, which leaves ten or more beyond it.
constexpr Index gap_probes = 512;

using Cell = std::array<Index, 3>;

struct CellHash {
  std::size_t operator()(const Cell& cell) const {
    std::uint64_t hash = 0;
    for (const Index value : cell) hash = (hash + value) * 0x9e3779b97f4a7c15;
    return hash >> 16;
  }
};

struct Visits {
  /// The headings of one leg or more, and of two or more.
  Index once = 0, twice = 0;
  /// The last leg that came, and the headings of those before it.
  Index leg = -1, before = 0;

  void add(Index by, Index headings) {
    if (leg != by) before = once;
    leg = by;
    twice |= before & headings;
    once |= headings;
  }
  void merge(const Visits& other) {
    twice |= other.twice | (once & other.once);
    once |= other.once;
  }
};

using CellTable = std::unordered_map<Cell, Visits, CellHash>;

/// The nearest of eight points of the compass, from 0 to 7.
int sector_of(const Point<3>& point, const Point<3>& heading, Frame frame) {
  double east = heading[0];
  double north = heading[1];
  if (frame != Frame::planar) {
    // Both are times the distance from the Earth's axis.
    east = (point[0] * heading[1]) - (point[1] * heading[0]);
    north = point.norm() * heading[2];
  }
  constexpr double tan_of_half_sector = 0.41421356;
  if (std::abs(north) <= tan_of_half_sector * std::abs(east)) return east > 0 ? 0 : 4;
  if (std::abs(east) <= tan_of_half_sector * std::abs(north)) return north > 0 ? 2 : 6;
  if (north > 0) return east > 0 ? 1 : 3;
  return east > 0 ? 7 : 5;
}

void trace(const Track& track, Index leg, const RouteProfiles& known, CellTable& table,
           Checkpoint& checkpoint) {
  const double per_cell = 1 / (cell_share * known.scale);
  constexpr auto limit = static_cast<double>(max_cell);
  Cell last{};
  Index last_headings = 0;
  for (Index k = 1; k < track.size(); ++k) {
    const Point<3> way = track.points[k] - track.points[k - 1];
    // A leg also vouches for the two headings next to its own.
    const Index around = Index{7} << ((sector_of(track.points[k], way, known.frame) + 7) % 8);
    const Index headings = (around | (around >> 8)) & all_headings;
    const double cells = track.step(k) * per_cell;
    const Index count = cells < max_step_cells ? 1 + static_cast<Index>(cells) : 1;
    for (Index i = 0; i < count; ++i) {
      const Point<3> point =
          track.points[k] - (way * (static_cast<double>(i) / static_cast<double>(count)));
      const Eigen::Array3d at = (point.array() * per_cell).max(-limit).min(limit).round();
      const Cell cell{static_cast<Index>(at[0]), static_cast<Index>(at[1]),
                      static_cast<Index>(at[2])};
      if (cell != last || headings != last_headings) table[cell].add(leg, headings);
      last = cell;
      last_headings = headings;
    }
    checkpoint.spend(40 * count);
  }
}

}  // namespace

RouteProfiles::Cells add_traffic(const Trajectories& legs, const RouteProfiles& known,
                                 const Execution& execution) {
  CellTable all;
  for (const auto row : known.cells.rowwise()) all[{row[0], row[1], row[2]}] = {row[3], row[4]};
  const Converter converter(legs.frame(), legs.dimensions(), execution);
  const Index parts = std::min(max_parts, legs.size());
  std::mutex mutex;
  const Job job{"tracing legs", parts, 100 * static_cast<double>(legs.count())};
  parallel_for(job, execution, [&](Index part, Checkpoint& checkpoint) {
    CellTable own;
    for (Index i = legs.size() * part / parts; i < legs.size() * (part + 1) / parts; ++i) {
      trace({legs, i, i, known.scale, converter}, i, known, own, checkpoint);
    }
    const std::scoped_lock lock(mutex);
    for (const auto& [cell, visits] : own) all[cell].merge(visits);
  });
  std::vector<std::array<Index, 5>> rows;
  rows.reserve(all.size());
  for (const auto& [cell, visits] : all) {
    rows.push_back({cell[0], cell[1], cell[2], visits.once, visits.twice});
  }
  std::sort(rows.begin(), rows.end());
  RouteProfiles::Cells cells(size_of(rows), 5);
  for (Index k = 0; k < cells.rows(); ++k) std::copy_n(rows[k].data(), 5, &cells(k, 0));
  return cells;
}

Traffic::Traffic(const RouteProfiles& profiles, bool are_learned)
    : frame_(profiles.frame), cell_(cell_share * profiles.scale), tree_({}) {
  for (const auto row : profiles.cells.rowwise()) {
    const Index others = row[are_learned ? 4 : 3];
    if (others == 0) continue;
    centres_.emplace_back(cell_ * row.head<3>().cast<double>());
    headings_.push_back(others);
  }
  tree_ = BoxTree(centres_);
}

double Traffic::distance(const Point<3>& point, const Point<3>& heading, double most) const {
  const Index wanted =
      heading.isZero(0) ? all_headings : Index{1} << sector_of(point, heading, frame_);
  const double reach = cell_reach * cell_;
  double least = std::pow(std::max(most, reach), 2);
  tree_.search(point, least, [&](Index k) {
    if ((headings_[k] & wanted) == 0) return;
    const double squared = (centres_[k] - point).squaredNorm();
    least = squared <= reach * reach ? 0 : std::min(least, squared);
  });
  return std::min(std::sqrt(least), most);
}

double usual_gap(const RouteProfiles& profiles) {
  const double cell = cell_share * profiles.scale;
  // Cells hold no counts, so the routes tell how often they were crossed.
  auto travelled = static_cast<double>(profiles.cells.rows());
  for (Index route = 0; route < profiles.routes.rows(); ++route) {
    const MatrixView stations = stations_of(profiles, route);
    const double repeats = std::max(profiles.routes(route, legs_column) - 1, 0.0);
    for (Index k = 1; k < stations.rows(); ++k) {
      travelled += repeats * (stations.row(k) - stations.row(k - 1)).head<3>().norm() / cell;
    }
  }
  IndexList driven_once;
  for (Index k = 0; k < profiles.cells.rows(); ++k) {
    if (profiles.cells(k, 4) == 0) driven_once.push_back(k);
  }
  const double remote = std::max(remote_share * travelled, min_remote_cells);
  const auto count = static_cast<double>(driven_once.size());
  if (!(remote < count)) return 0;
  const Traffic shared(profiles, true);
  if (shared.is_empty()) return 0;
  std::vector<double> gaps;
  for (const Index k : pick(driven_once, evenly_spaced(size_of(driven_once), gap_probes))) {
    const Point<3> centre = cell * profiles.cells.row(k).head<3>().cast<double>();
    gaps.push_back(shared.distance(centre, Point<3>::Zero(), HUGE_VAL));
  }
  return quantile(gaps, 1 - (remote / count));
}

}  // namespace trajkit::deviations
