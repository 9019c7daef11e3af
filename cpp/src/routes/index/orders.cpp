#include "routes/index/orders.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace trajkit::index {
namespace {

// The widest mark is judged from this many outlines.
constexpr Index width_sample = 32;
// A grid has up to this many bits an axis. More cells would not stay in the cache while they fill.
constexpr int max_grid_bits = 5;
constexpr int grid_side = 1 << max_grid_bits;

int widest_axis(const Outline* outlines, Index count) {
  using Marks = Eigen::Array<float, kernels::outline_floats, 1>;
  const Index stride = std::max<Index>(count / width_sample, 1);
  const Marks origin = Eigen::Map<const Marks>(outlines[0].marks.data());
  Marks sum = Marks::Zero();
  Marks squares = Marks::Zero();
  float taken = 0;
  for (Index i = 0; i < count; i += stride, ++taken) {
    const Marks marks = Eigen::Map<const Marks>(outlines[i].marks.data()) - origin;
    sum += marks;
    squares += marks.square();
  }
  // The ends count in few bounds.
  int axis = 0;
  ((taken * squares) - sum.square()).head<2 * kernels::quarters>().maxCoeff(&axis);
  return axis;
}

/// The bits of each column's number, with a 0 before each.
constexpr std::array<int, grid_side> spread_bits = [] {
  std::array<int, grid_side> table{};
  for (int i = 1; i < grid_side; ++i) table[i] = (4 * table[i / 2]) + (i % 2);
  return table;
}();

/// Sorts a run by the cells of a grid over it, and adds the cells that are still crowded.
void sort_by_cell(PlacedBead* all, PlacedBead* spare, Run run, std::vector<Run>& crowded,
                  Checkpoint& checkpoint) {
  PlacedBead* beads = all + run.begin;
  spare += run.begin;
  BeadBox box = BeadBox::of(beads[0].at);
  for (Index i = 0; i < run.count; ++i) {
    box.add(BeadBox::of(beads[i].at));
    spare[i] = beads[i];
  }
  const float width = std::max(box.high[0] - box.low[0], box.high[1] - box.low[1]);
  int bits = 1;
  while (bits < max_grid_bits && (Index{4} << (2 * bits)) < run.count) ++bits;
  const float per_width = static_cast<float>(1 << bits) * 0.999F / width;
  if (!std::isfinite(per_width)) return;
  const auto cell_of = [&](const Bead& at) {
    return spread_bits[static_cast<int>((at[0] - box.low[0]) * per_width)] +
           (2 * spread_bits[static_cast<int>((at[1] - box.low[1]) * per_width)]);
  };
  std::array<std::uint32_t, grid_side * grid_side> next;
  const int cells = 1 << (2 * bits);
  std::fill_n(next.begin(), cells, 0);
  for (Index i = 0; i < run.count; ++i) ++next[cell_of(spare[i].at)];
  std::uint32_t start = 0;
  for (int cell = 0; cell < cells; ++cell) {
    const std::uint32_t count = std::exchange(next[cell], start);
    if (count > BeadTree::leaf) crowded.push_back({run.begin + start, count});
    start += count;
  }
  for (Index i = 0; i < run.count; ++i) {
    beads[next[cell_of(spare[i].at)]++] = spare[i];
    checkpoint.spend(8);
  }
}

}  // namespace

void order_outlines(Outline* outlines, Index count, Checkpoint& checkpoint) {
  std::vector<Run> pending{{0, count}};
  while (!pending.empty()) {
    const Run run = pending.back();
    pending.pop_back();
    if (run.count <= OutlineTree::leaf) continue;
    Index half = OutlineTree::leaf;
    while (2 * half < run.count) half *= 2;
    Outline* first = outlines + run.begin;
    const int axis = widest_axis(first, run.count);
    std::nth_element(
        first, first + half, first + run.count,
        [axis](const Outline& a, const Outline& b) { return a.marks[axis] < b.marks[axis]; });
    checkpoint.spend(20 * run.count);
    pending.push_back({run.begin + half, run.count - half});
    pending.push_back({run.begin, half});
  }
}

void order_beads(PlacedBead* beads, PlacedBead* spare, Index count, const Execution& execution) {
  if (count <= BeadTree::leaf) return;
  std::vector<Run> cells;
  run_serially("indexing", execution, [&](Checkpoint& checkpoint) {
    sort_by_cell(beads, spare, {0, count}, cells, checkpoint);
  });
  const Job job{"indexing", static_cast<Index>(cells.size()), 15 * static_cast<double>(count)};
  parallel_for(job, execution, [&](Index task, Checkpoint& checkpoint) {
    std::vector<Run> crowded{cells[task]};
    while (!crowded.empty()) {
      const Run run = crowded.back();
      crowded.pop_back();
      sort_by_cell(beads, spare, run, crowded, checkpoint);
    }
  });
}

}  // namespace trajkit::index
