// Cuts a matrix into tiles, a few routes against a range of shorter parts, and runs the kernels
// on each. The routes of a tile are neighbours in the input, so their results share cache lines.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "routes/geometry/order.hpp"
#include "routes/measures/matrices.hpp"
#include "routes/measures/scoring.hpp"
#include "routes/measures/sorted_parts.hpp"
#include "routes/measures/tables.hpp"

namespace trajkit {
namespace {

// The tables of a tile's routes, 120 bytes a point, should stay in the second-level cache.
constexpr Index max_tile_points = 4096;
constexpr Index max_tile_routes = 64;
// Parts of one size in one kernel call: enough to repay the offset filter's table, and still in
// cache.
constexpr Index max_group = 128;
// A tile takes at most this share of a thread's part of the work that is left, so tiles shrink
// towards the end and all threads finish together.
constexpr double tile_share = 1.0 / 8;
// In rough nanoseconds. A tile with less to do is not worth cutting.
constexpr double min_tile_work = 2e5;
// A tile's tables cost about as much as this many pairs for each route.
constexpr Index min_tile_parts = 16;

/// Each of `routes` against the parts of rank below its entry in `part_counts`.
struct Sweep {
  const Trajectories& routes;
  const SortedParts& parts;
  std::vector<Index> part_counts;
};

struct Tile {
  int sweep;
  Index first_route, end_route, first_part, end_part;
  double work;
};

/// Blocks of routes, each against all of its parts.
void add_blocks(const Sweep& sweep, int number, std::vector<Tile>& tiles) {
  for (Index end = 0; end < sweep.routes.size();) {
    Tile tile{number, end, end, 0, 0, 0};
    for (Index points = 0; end < sweep.routes.size() && points < max_tile_points &&
                           end - tile.first_route < max_tile_routes;
         ++end) {
      const Index parts = sweep.part_counts[end];
      if (parts == 0) continue;
      const Index size = sweep.routes.count(end);
      points += size;
      tile.end_part = std::max(tile.end_part, parts);
      tile.work += static_cast<double>(parts + min_tile_parts) * static_cast<double>(size + 16);
    }
    tile.end_route = end;
    if (tile.end_part > 0) tiles.push_back(tile);
  }
}

/// Cuts the blocks that are too large a share of what is left. They keep their order, which suits
/// the caches and lets the count of finished tiles stand for progress.
std::vector<Tile> balance(const std::vector<Tile>& blocks, double work, int threads) {
  std::vector<Tile> tiles;
  for (const Tile& block : blocks) {
    const double largest = std::max(min_tile_work, work * tile_share / threads);
    // Against very long routes, even one part is worth a thread.
    const Index fewest_parts =
        block.work > 10 * min_tile_work * static_cast<double>(block.end_part) ? 1 : min_tile_parts;
    const Index pieces = std::clamp<Index>(std::llround(block.work / largest), 1,
                                           std::max<Index>(block.end_part / fewest_parts, 1));
    for (Index piece = 0; piece < pieces; ++piece) {
      tiles.push_back({block.sweep, block.first_route, block.end_route,
                       block.end_part * piece / pieces, block.end_part * (piece + 1) / pieces,
                       block.work / static_cast<double>(pieces)});
    }
    work -= block.work;
  }
  return tiles;
}

struct alignas(64) CacheLine {
  std::array<float, kernels::padding> floats;
};

/// `place(route, part)` is the address of the value for those two indices.
template <class Place>
void run_tile(const Tile& tile, const Sweep& sweep, const Measure& measure,
              const kernels::OffsetSearch& kernels, Place place, Checkpoint& checkpoint) {
  const SortedParts& parts = sweep.parts;
  std::vector<Index> indices;
  std::vector<RouteTables> tables;
  tables.reserve(tile.end_route - tile.first_route);
  Index longest = 0;
  for (Index i = tile.first_route; i < tile.end_route; ++i) {
    const Index count = std::min(sweep.part_counts[i], tile.end_part) - tile.first_part;
    if (count <= 0) continue;
    indices.push_back(i);
    const Index size = sweep.routes.count(i), shortest_part = parts.size(tile.first_part);
    const Index longest_part = parts.size(tile.first_part + count - 1);
    const bool coarsened = repays_coarsening(size, longest_part, count, size - shortest_part);
    tables.emplace_back(sweep.routes[i], shortest_part, coarsened ? longest_part : 0,
                        count >= min_tile_parts / 2, checkpoint);
    longest = std::max(longest, size);
  }
  const std::unique_ptr<kernels::Span[]> spans(new kernels::Span[(longest / 2) + 2]);
  const Index row_lines = (std::min(longest, kernels::max_filtered_size) / kernels::padding) + 2;
  const std::unique_ptr<CacheLine[]> lines(new CacheLine[kernels::workspace_rows * row_lines]);
  const kernels::Workspace workspace{spans.get(), lines[0].floats.data(), spend_from, &checkpoint};
  const kernels::Objective objective = objective_of(measure);
  std::array<double*, max_group> places{};
  std::array<double, max_group + kernels::padding> found{};

  for (Index begin = tile.first_part, end = begin; begin < tile.end_part; begin = end) {
    const Index size = parts.size(begin);
    while (end < std::min(tile.end_part, begin + max_group) && parts.size(end) == size) ++end;
    for (std::size_t r = 0; r < tables.size(); ++r) {
      const Index count = std::min(end, sweep.part_counts[indices[r]]) - begin;
      if (count <= 0) continue;
      const kernels::Route& route = tables[r].route();
      for (Index i = 0; i < count; ++i) {
        places[i] = place(indices[r], parts.index(begin + i));
        __builtin_prefetch(places[i], 1);
      }
      const kernels::Scale scale = scale_of(measure, size, route.size);
      for (int direction = 0; direction < parts.directions(); ++direction) {
        kernels.distances(route, parts.parts(begin, begin + count, direction), objective, scale,
                          workspace, found.data());
        for (Index i = 0; i < count; ++i) {
          *places[i] = direction == 0 ? found[i] : std::min(*places[i], found[i]);
        }
      }
      checkpoint.spend(count * (size + 16));
    }
  }
}

Index longest_of(const Trajectories& set) {
  Index longest = 0;
  for (Index i = 0; i < set.size(); ++i) longest = std::max(longest, set.count(i));
  return longest;
}

template <class RunTile>
void run_sweeps(const std::vector<Sweep>& sweeps, const Execution& execution, RunTile run) {
  std::vector<Tile> blocks;
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    add_blocks(sweeps[i], static_cast<int>(i), blocks);
  double work = 0;
  for (const Tile& block : blocks) work += block.work;
  const int threads = thread_count(execution, work);
  for (const Sweep& sweep : sweeps) {
    require_table_memory(longest_of(sweep.routes),
                         static_cast<int>(std::min<Index>(threads, sweep.routes.size())));
  }
  const std::vector<Tile> tiles = balance(blocks, work, threads);
  parallel_for({"distances", static_cast<Index>(tiles.size()), work}, execution,
               [&](Index task, Checkpoint& checkpoint) { run(tiles[task], checkpoint); });
}

Sweep cross_sweep(const Trajectories& routes, const SortedParts& parts, bool with_equals,
                  const Execution& execution) {
  Sweep sweep{routes, parts, std::vector<Index>(routes.size())};
  parallel_each("sorting", routes.size(), 200, execution, [&](Index i, auto&) {
    sweep.part_counts[i] = parts.count_before(routes[i], with_equals);
  });
  return sweep;
}

}  // namespace

void fill_condensed(const Trajectories& set, const Measure& measure,
                    const kernels::OffsetSearch& kernels, const Execution& execution,
                    double* values) {
  const Index size = set.size();
  const SortedParts parts(set, longest_of(set), measure.either_direction, execution);
  std::vector<Sweep> sweeps{{set, parts, std::vector<Index>(size)}};
  for (Index rank = 0; rank < size; ++rank) sweeps[0].part_counts[parts.index(rank)] = rank;
  const auto place = [=](Index a, Index b) { return values + condensed_place(a, b, size); };
  run_sweeps(sweeps, execution, [&](const Tile& tile, Checkpoint& checkpoint) {
    run_tile(tile, sweeps[0], measure, kernels, place, checkpoint);
  });
}

void fill_rectangle(const Trajectories& rows, const Trajectories& columns, const Measure& measure,
                    const kernels::OffsetSearch& kernels, const Execution& execution,
                    double* values) {
  const SortedParts row_parts(rows, longest_of(columns), measure.either_direction, execution);
  const SortedParts column_parts(columns, longest_of(rows), measure.either_direction, execution);
  const std::vector<Sweep> sweeps{cross_sweep(rows, column_parts, true, execution),
                                  cross_sweep(columns, row_parts, false, execution)};
  run_sweeps(sweeps, execution, [&](const Tile& tile, Checkpoint& checkpoint) {
    const Index route_stride = tile.sweep == 0 ? columns.size() : 1;
    const Index part_stride = tile.sweep == 0 ? 1 : columns.size();
    const auto place = [=](Index route, Index part) {
      return values + (route * route_stride) + (part * part_stride);
    };
    run_tile(tile, sweeps[tile.sweep], measure, kernels, place, checkpoint);
  });
}

}  // namespace trajkit
