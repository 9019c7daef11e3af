#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "routes/index/contents.hpp"

namespace trajkit::index {
namespace {

// The coordinate of largest variance is estimated from this many descriptors.
constexpr Index width_sample = 32;
// More cells than two to this power would not stay in the cache while they fill.
constexpr int max_grid_bits = 10;

int widest_axis(const Descriptor* descriptors, Index count) {
  using Coordinates = Eigen::Array<float, kernels::descriptor_floats, 1>;
  const Index stride = std::max<Index>(count / width_sample, 1);
  const Coordinates origin = Eigen::Map<const Coordinates>(descriptors[0].key_points.data());
  Coordinates sum = Coordinates::Zero();
  Coordinates squares = Coordinates::Zero();
  float taken = 0;
  for (Index i = 0; i < count; i += stride, ++taken) {
    const Coordinates key_points =
        Eigen::Map<const Coordinates>(descriptors[i].key_points.data()) - origin;
    sum += key_points;
    squares += key_points.square();
  }
  // The ends count in few bounds.
  int axis = 0;
  ((taken * squares) - sum.square()).head<2 * kernels::quarters>().maxCoeff(&axis);
  return axis;
}

/// Cells that are about as wide on each axis, numbered along a Z curve.
class Grid {
 public:
  Grid(const BlockBox& box, int bits) : low_(Lanes::Map(box.low.data())) {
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

  [[nodiscard]] int cell_of(const BlockKey& key) const {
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
void sort_by_cell(PlacedBlock* all, PlacedBlock* spare, Range run, std::vector<Range>& crowded,
                  Checkpoint& checkpoint) {
  PlacedBlock* blocks = all + run.begin;
  spare += run.begin;
  BlockBox box = BlockBox::of(blocks[0].key);
  for (Index i = 0; i < run.count; ++i) {
    box.add(BlockBox::of(blocks[i].key));
    spare[i] = blocks[i];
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
    if (count > BlockTree::leaf) crowded.push_back({run.begin + start, count});
    start += count;
  }
  for (Index i = 0; i < run.count; ++i) {
    blocks[next[grid.cell_of(spare[i].key)]++] = spare[i];
    checkpoint.spend(8);
  }
}

}  // namespace

void order_descriptors(Descriptor* descriptors, Index count, Checkpoint& checkpoint) {
  std::vector<Range> pending{{0, count}};
  while (!pending.empty()) {
    const Range run = pending.back();
    pending.pop_back();
    if (run.count <= DescriptorTree::leaf) continue;
    Index half = DescriptorTree::leaf;
    while (2 * half < run.count) half *= 2;
    Descriptor* first = descriptors + run.begin;
    const int axis = widest_axis(first, run.count);
    std::nth_element(first, first + half, first + run.count,
                     [axis](const Descriptor& a, const Descriptor& b) {
                       return a.key_points[axis] < b.key_points[axis];
                     });
    checkpoint.spend(20 * run.count);
    pending.push_back({run.begin + half, run.count - half});
    pending.push_back({run.begin, half});
  }
}

void order_blocks(PlacedBlock* blocks, PlacedBlock* spare, Index count,
                  const Execution& execution) {
  if (count <= BlockTree::leaf) return;
  std::vector<Range> cells;
  run_serially("indexing", execution, [&](Checkpoint& checkpoint) {
    sort_by_cell(blocks, spare, {0, count}, cells, checkpoint);
  });
  const Job job{"indexing", static_cast<Index>(cells.size()), 15 * static_cast<double>(count)};
  parallel_for(job, execution, [&](Index task, Checkpoint& checkpoint) {
    std::vector<Range> crowded{cells[task]};
    while (!crowded.empty()) {
      const Range run = crowded.back();
      crowded.pop_back();
      sort_by_cell(blocks, spare, run, crowded, checkpoint);
    }
  });
}

}  // namespace trajkit::index
