#include "motion/network/kernels/products.hpp"

#include "core/simd.hpp"

namespace trajkit::kernels {
namespace {

// Six rows of two vectors fill twelve of the sixteen registers, and hide the latency of an
// addition.
constexpr int tile_rows = 6;
static_assert(column_block % (2 * float_lanes) == 0);

template <int Rows>
void tile(const Product& product, Index row, Index column) {
  Floats low[Rows], high[Rows];
#pragma GCC unroll 6
  for (int i = 0; i < Rows; ++i) {
    low[i] = product.bias ? load<Floats>(product.bias + column) : Floats{};
    high[i] = product.bias ? load<Floats>(product.bias + column + float_lanes) : Floats{};
    if (product.addend) {
      const float* addend = product.addend + ((row + i) * product.out_stride) + column;
      low[i] += load<Floats>(addend);
      high[i] += load<Floats>(addend + float_lanes);
    }
  }
  const float* left = product.left + (row * product.left_stride);
  const float* right = product.right + column;
  for (Index k = 0; k < product.depth; ++k, right += product.right_stride) {
    const auto first = load<Floats>(right);
    const auto second = load<Floats>(right + float_lanes);
#pragma GCC unroll 6
    for (int i = 0; i < Rows; ++i) {
      const float factor = left[(i * product.left_stride) + k];
      low[i] += factor * first;
      high[i] += factor * second;
    }
  }
  float* out = product.out + (row * product.out_stride) + column;
#pragma GCC unroll 6
  for (int i = 0; i < Rows; ++i, out += product.out_stride) {
    store(out, product.rectify ? max(low[i], Floats{}) : low[i]);
    store(out + float_lanes, product.rectify ? max(high[i], Floats{}) : high[i]);
  }
}

void multiply(const Product& given) {
  // A copy that the stores cannot alias.
  const Product product = given;
  for (Index column = 0; column < product.columns; column += 2 * float_lanes) {
    Index row = 0;
    // Eight rows go faster as four and four than as six and two.
    for (; product.rows - row >= tile_rows && product.rows - row != 8; row += tile_rows) {
      tile<tile_rows>(product, row, column);
    }
    for (; product.rows - row >= 4; row += 4) tile<4>(product, row, column);
    for (; product.rows - row >= 2; row += 2) tile<2>(product, row, column);
    if (row < product.rows) tile<1>(product, row, column);
  }
}

}  // namespace

const ProductKernel ProductKernel::TRAJKIT_INSTRUCTION_SET{kernels::multiply};

}  // namespace trajkit::kernels
