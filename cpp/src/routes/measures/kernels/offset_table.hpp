#pragma once

// The right side of `OffsetFilter`'s product: the features of each window of one size on a route.

#include "core/simd.hpp"
#include "routes/measures/kernels/offsets.hpp"

namespace trajkit::kernels {
namespace {

// Offsets that share each load of a coefficient. Eight sums hide the latency of a multiply-add.
constexpr Index offsets_at_once = 8;

template <int D, bool with_overhang>
class OffsetTable {
 public:
  // The features: sums over each half of the window, their first moments, the residual's norm,
  // and for AP the sum over the head and the offset itself. The sum over the tail follows from the
  // other three.
  static constexpr int sums = 0;
  static constexpr int moments = 2 * D;
  static constexpr int residual = 4 * D;
  static constexpr int head = residual + 1;
  static constexpr int heads = head + D;
  static constexpr int features = with_overhang ? heads + 1 : head;
  static constexpr int base = features;
  static_assert(base < filter_rows);

  OffsetTable(Index offsets, float* room)
      : offsets_(offsets),
        padded_((offsets + offsets_at_once - 1) / offsets_at_once * offsets_at_once),
        table_(room) {}

  [[nodiscard]] Index blocks() const { return padded_ / offsets_at_once; }

  /// The window is cut into `halves` of those sizes.
  void tabulate(Table prefix, const Index (&halves)[2], double weight, double radius_squared) {
    const Index m = halves[0] + halves[1];
    double per_point[2];
    double per_moment[2];
    for (int h = 0; h < 2; ++h) {
      const auto size = static_cast<double>(halves[h]);
      per_point[h] = 1 / size;
      per_moment[h] = 12 / (size * ((size * size) - 1));
    }
    // The residual is a difference of sums, and must not come out too small.
    const double residual_floor = 1e-7 * static_cast<double>(m) * radius_squared;
    for (Index s = 0; s < padded_; s += double_lanes) {
      const Doubles offsets = count_from(s);
      const Doubles squares = load(prefix, 2 * D, s + m) - load(prefix, 2 * D, s);
      Doubles unexplained = squares;
      for (int h = 0; h < 2; ++h) {
        const Index begin = h * halves[0];
        const Index end = begin + halves[h];
        const Doubles middle = offsets + (0.5 * static_cast<double>(begin + end - 1));
        Doubles sum_squared{};
        Doubles moment_squared{};
        for (int d = 0; d < D; ++d) {
          const Doubles sum = load(prefix, d, s + end) - load(prefix, d, s + begin);
          const Doubles moment =
              load(prefix, D + d, s + end) - load(prefix, D + d, s + begin) - (middle * sum);
          store_as_floats(cell(sums + (h * D) + d, s), sum);
          store_as_floats(cell(moments + (h * D) + d, s), moment);
          sum_squared += sum * sum;
          moment_squared += moment * moment;
        }
        unexplained -= (per_point[h] * sum_squared) + (per_moment[h] * moment_squared);
      }
      store_as_floats(cell(residual, s), sqrt(max(unexplained, Doubles{}) + residual_floor));
      store_as_floats(cell(base, s), (1 - weight) * squares);
      if constexpr (with_overhang) {
        for (int d = 0; d < D; ++d) store_as_floats(cell(head + d, s), load(prefix, d, s));
        store_as_floats(cell(heads, s), offsets);
      }
    }
    for (Index s = offsets_; s < padded_; ++s) *cell(base, s) = __builtin_inff();
  }

  /// Further columns of the table: the first offset of each block, and the last of all.
  void tabulate_block_ends() {
    for (Index j = 0; j <= (blocks() | (offsets_at_once - 1)); ++j) {
      const float* from = cell(0, min(j * offsets_at_once, offsets_ - 1));
      float* to = cell(0, padded_ + j);
      for (int row = 0; row <= base; ++row) to[row * offsets_at_once] = from[row * offsets_at_once];
    }
  }

  /// Calls `take(i, bound)` for each column of the block that starts at column `first`.
  template <class Take>
  [[gnu::always_inline]] void bound_block(Index first,
                                          const float (&coefficients)[features][float_lanes],
                                          Take take) const {
    const float* block = table_ + (first * (features + 1));
    Floats bounds[offsets_at_once];
    for (Index i = 0; i < offsets_at_once; ++i) {
      bounds[i] = block[(base * offsets_at_once) + i] - Floats{};
    }
#pragma GCC unroll 1
    for (int f = 0; f < features; ++f) {
      const auto coefficient = load<Floats>(coefficients[f]);
      for (Index i = 0; i < offsets_at_once; ++i) {
        bounds[i] += coefficient * block[(f * offsets_at_once) + i];
      }
    }
    for (Index i = 0; i < offsets_at_once; ++i) take(i, bounds[i]);
  }

  /// The table is stored in blocks of `offsets_at_once` columns.
  [[nodiscard]] float* cell(int row, Index offset) const {
    const Index column = offset & (offsets_at_once - 1);
    return table_ + ((offset - column) * (features + 1)) + (row * offsets_at_once) + column;
  }

 private:
  Index offsets_;
  Index padded_;
  float* table_;
};

}  // namespace
}  // namespace trajkit::kernels
