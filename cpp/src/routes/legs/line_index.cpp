#include "routes/legs/line_index.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trajkit::legs {
namespace {

// A cell is an eighth to a sixteenth of a line's length, so about four of its points.
constexpr double cell_share = 0.125;
constexpr Index point_stride = 3;
constexpr Index cell_capacity = 128;
// Of five probes.
constexpr Index probe_stride = 10;
constexpr Index min_hits = 3;
constexpr Index max_candidates = 24;

}  // namespace

void LineIndex::add(const Shape& line) {
  const int octave = std::ilogb(line.length);
  const double cell = std::ldexp(cell_share, octave);
  Grid& grid = grids_.try_emplace(octave, cell, cell_capacity).first->second;
  const Index first = size_++ * Shape::size;
  for (Index k = 1; k < Shape::size; k += point_stride) {
    grid.add(first + k, line.point(k), cell / 2, first);
  }
}

IndexList LineIndex::near(const Shape& shape, double least, double most, Hits& hits) const {
  hits.resize(size_);
  IndexList touched;
  for (auto grid = grids_.lower_bound(std::ilogb(least * shape.length));
       grid != grids_.end() && grid->first <= std::ilogb(most * shape.length); ++grid) {
    for (Index k = 3; k < Shape::size; k += probe_stride) {
      for (const Index item : grid->second.near(shape.point(k))) {
        Hit& hit = hits[item / Shape::size];
        const auto point = static_cast<int>(item % Shape::size);
        if (hit.count == 0) touched.push_back(item / Shape::size);
        hit.count += point >= std::exchange(hit.point, point) ? 1 : 0;
      }
    }
  }
  std::vector<std::pair<int, Index>> ranked;
  for (const Index line : touched) {
    const int count = std::exchange(hits[line], {}).count;
    if (count >= min_hits) ranked.emplace_back(-count, line);
  }
  std::sort(ranked.begin(), ranked.end());
  IndexList found(std::min(size_of(ranked), max_candidates));
  for (Index k = 0; k < size_of(found); ++k) found[k] = ranked[k].second;
  return found;
}

}  // namespace trajkit::legs
