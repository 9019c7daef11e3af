#include "routes/index/kernels/sketches.hpp"

#include "core/simd.hpp"

namespace trajkit::kernels {
namespace {

// Blocks between two checks of whether any lane is still under the limit.
constexpr Index blocks_per_check = 8;

void bound_descriptors(const Envelope& envelope, const float* low, const float* high, Index stride,
                       Index count, float* bounds) {
  for (Index i = 0; i < count; ++i, low += stride, high += stride) {
    Floats least = Floats{} + __builtin_inff();
    for (Index lane = 0; lane < Envelope::ranges; lane += float_lanes) {
      const auto gap = [&](int axis) {
        return max(max(low[axis] - load<Floats>(envelope.high[axis] + lane),
                       load<Floats>(envelope.low[axis] + lane) - high[axis]),
                   Floats{});
      };
      auto sum = load<Floats>(envelope.base + lane);
      for (int key_point = 0; key_point < key_point_count; ++key_point) {
        const Floats x = gap(2 * key_point);
        const Floats y = gap((2 * key_point) + 1);
        sum += load<Floats>(envelope.weight[key_point] + lane) * ((x * x) + (y * y));
      }
      least = min(least, sum);
    }
    bounds[i] = least_lane<float>(least);
  }
}

Floats overhang(const Overhangs& of, Index at, const float* end) {
  const Floats x = load<Floats>(of.x + at) - end[0];
  const Floats y = load<Floats>(of.y + at) - end[1];
  return (load<Floats>(of.count + at) * ((x * x) + (y * y))) + load<Floats>(of.scatter + at);
}

float bound_blocks(const BlockMeans& means, float limit) {
  static constexpr float ramp[padding] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Floats closed = Floats{} + __builtin_inff();
  float least = __builtin_inff();
  for (Index offset = means.first_offset; offset <= means.last_offset; offset += float_lanes) {
    Floats sum{};
    if (means.weight > 0) {
      sum = means.weight * (overhang(means.head, offset, means.ends) +
                            overhang(means.tail, offset + means.size, means.ends + 2));
    }
    sum = load<Floats>(ramp) <= static_cast<float>(means.last_offset - offset) ? sum : closed;
    auto lowest = least_lane<float>(sum);
    for (Index block = 0; block < means.block_count && lowest <= min(limit, least);) {
      Floats along{};
      Floats across{};
      for (const Index end = min(block + blocks_per_check, means.block_count); block < end;
           ++block) {
        const Index at = offset + (block * block_points);
        const Floats x = load<Floats>(means.x + at) - means.blocks[block].x;
        const Floats y = load<Floats>(means.y + at) - means.blocks[block].y;
        along += x * x;
        across += y * y;
      }
      sum += static_cast<float>(block_points) * (along + across);
      lowest = least_lane<float>(sum);
    }
    least = min(least, lowest);
  }
  return least;
}

struct FourPoints {
  Four x, y;
};

FourPoints points_of(const Block& block, float quantum) {
  const auto in_quanta = [](const std::int8_t* from) {
    using Whole = std::int32_t __attribute__((vector_size(16)));
    return __builtin_convertvector((Whole{from[0], from[1], from[2], from[3]}), Four);
  };
  return {block.x + (quantum * in_quanta(block.dx)), block.y + (quantum * in_quanta(block.dy))};
}

float total(Four lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

/// As all points move a fraction f of the way to their neighbours, the cost falls by 2 f linear -
/// f² quadratic.
struct Parabola {
  Four linear{};
  Four quadratic{};

  void add(const FourPoints& gap, Four weight, const FourPoints& from, const FourPoints& to) {
    const Four x = weight * (to.x - from.x);
    const Four y = weight * (to.y - from.y);
    linear += (gap.x * x) + (gap.y * y);
    quadratic += (x * x) + (y * y);
  }

  [[nodiscard]] float max_saving(float rounding) const {
    const float b = max(total(linear), 0.0F);
    const float c = total(quadratic);
    return (b < c ? b * (b / c) : (2 * b) - c) + (rounding * c);
  }
};

template <bool continuous>
bool may_fit_in(const QueryPoints& query, const BlockWindow& window, float limit) {
  Four cost{};
  Parabola forward;
  Parabola backward;
  const auto fits_with = [&](Index k) {
    const Index at = window.first_index + (k * block_points);
    const FourPoints own = points_of(window.blocks[k], query.quantum);
    const auto weight = load<Four>(query.weight + at);
    const FourPoints gap{weight * (load<Four>(query.x + at) - own.x),
                         weight * (load<Four>(query.y + at) - own.y)};
    cost += (gap.x * gap.x) + (gap.y * gap.y);
    const float whole = total(cost) * (1 - query.rounding);
    if constexpr (continuous) {
      const FourPoints before =
          points_of(window.blocks[k > 0 || window.has_before ? k - 1 : k], query.quantum);
      const FourPoints after = points_of(
          window.blocks[k + 1 < window.count || window.has_after ? k + 1 : k], query.quantum);
      forward.add(gap, weight, own,
                  {Four{own.x[1], own.x[2], own.x[3], after.x[0]},
                   Four{own.y[1], own.y[2], own.y[3], after.y[0]}});
      backward.add(gap, weight, own,
                   {Four{before.x[3], own.x[0], own.x[1], own.x[2]},
                    Four{before.y[3], own.y[0], own.y[1], own.y[2]}});
      return whole <=
             limit + max(forward.max_saving(query.rounding), backward.max_saving(query.rounding));
    }
    return whole <= limit;
  };
  const Index middle = window.middle;
  for (Index away = window.stride; away <= middle || middle + away < window.count;
       away += window.stride) {
    if (middle + away < window.count && !fits_with(middle + away)) return false;
    if (away <= middle && !fits_with(middle - away)) return false;
  }
  return fits_with(middle);
}

bool may_fit(const QueryPoints& query, const BlockWindow& window, float limit) {
  static_assert(block_points == 4);
  return (query.continuous ? may_fit_in<true> : may_fit_in<false>)(query, window, limit);
}

}  // namespace

const SketchKernels SketchKernels::TRAJKIT_INSTRUCTION_SET{kernels::bound_descriptors,
                                                           kernels::bound_blocks, kernels::may_fit};

}  // namespace trajkit::kernels
