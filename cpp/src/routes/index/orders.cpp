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
// More cells than two to this power would not stay in the cache while they fill.
constexpr int max_grid_bits = 10;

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

/// Cells that are about as wide on each axis, numbered along a Z curve.
class Grid {
 public:
  Grid(const BeadBox& box, int bits) : low_(Lanes::Map(box.low.data())) {
    const Lanes whole = Lanes::Map(box.high.data()) - low_;
    Lanes widths = whole;
    Lanes columns = Lanes::Ones();
    for (auto& codes : codes_) codes[0] = 0;
    // Each bit halves the cells where they are widest.
    for (int bit = bits - 1; bit >= 0; --bit) {
      int axis = 0;
      widths.maxCoeff(&axis);
      auto& codes = codes_[axis];
      for (int column = (2 * static_cast<int>(columns[axis])) - 1; column >= 0; --column) {
        codes[column] = codes[column / 2] + ((column % 2) << bit);
      }
      widths[axis] /= 2;
      columns[axis] *= 2;
    }
    per_width_ = 0.9999F * columns / whole.max(1e-30F);
  }

  [[nodiscard]] int cell_of(const Key& key) const {
    const Eigen::Array4i at = ((Lanes::Map(key.data()) - low_) * per_width_).cast<int>();
    return codes_[0][at[0]] + codes_[1][at[1]] + codes_[2][at[2]] + codes_[3][at[3]];
  }

 private:
  using Lanes = Eigen::Array4f;

  Lanes low_;
  Lanes per_width_;
  std::array<std::array<std::uint16_t, 1 << max_grid_bits>, 4> codes_;
};

/// Sorts a run by the cells of a grid over it, and adds the cells that are still crowded.
void sort_by_cell(PlacedBead* all, PlacedBead* spare, Run run, std::vector<Run>& crowded,
                  Checkpoint& checkpoint) {
  PlacedBead* beads = all + run.begin;
  spare += run.begin;
  BeadBox box = BeadBox::of(beads[0].key);
  for (Index i = 0; i < run.count; ++i) {
    box.add(BeadBox::of(beads[i].key));
    spare[i] = beads[i];
    checkpoint.spend(4);
  }
  int bits = 1;
  while (bits < max_grid_bits && (Index{4} << bits) < run.count) ++bits;
  const Grid grid(box, bits);
  std::array<std::uint32_t, 1 << max_grid_bits> next;
  std::fill_n(next.begin(), 1 << bits, 0);
  for (Index i = 0; i < run.count; ++i) ++next[grid.cell_of(spare[i].key)];
  std::uint32_t start = 0;
  for (int cell = 0; cell < 1 << bits; ++cell) {
    const std::uint32_t count = std::exchange(next[cell], start);
    if (count == run.count) return;
    if (count > BeadTree::leaf) crowded.push_back({run.begin + start, count});
    start += count;
  }
  for (Index i = 0; i < run.count; ++i) {
    beads[next[grid.cell_of(spare[i].key)]++] = spare[i];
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
