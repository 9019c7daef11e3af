#include "routes/index/kernels/sketches.hpp"

#include "core/simd.hpp"

namespace trajkit::kernels {
namespace {

// Beads between two looks at whether any lane is still under the limit.
constexpr Index beads_a_look = 8;

void bound_outlines(const Targets& targets, const float* low, const float* high, Index stride,
                    Index count, float* bounds) {
  for (Index i = 0; i < count; ++i, low += stride, high += stride) {
    Floats least = Floats{} + __builtin_inff();
    for (Index lane = 0; lane < Targets::ranges; lane += float_lanes) {
      const auto gap = [&](int axis) {
        return max(max(low[axis] - load<Floats>(targets.high[axis] + lane),
                       load<Floats>(targets.low[axis] + lane) - high[axis]),
                   Floats{});
      };
      auto sum = load<Floats>(targets.base + lane);
      for (int mark = 0; mark < marks; ++mark) {
        const Floats x = gap(2 * mark);
        const Floats y = gap((2 * mark) + 1);
        sum += load<Floats>(targets.weight[mark] + lane) * ((x * x) + (y * y));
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

float bound_beads(const Slide& slide, float limit) {
  static constexpr float ramp[padding] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Floats closed = Floats{} + __builtin_inff();
  float least = __builtin_inff();
  for (Index offset = slide.first_offset; offset <= slide.last_offset; offset += float_lanes) {
    Floats sum{};
    if (slide.weight > 0) {
      sum = slide.weight * (overhang(slide.head, offset, slide.ends) +
                            overhang(slide.tail, offset + slide.size, slide.ends + 2));
    }
    sum = load<Floats>(ramp) <= static_cast<float>(slide.last_offset - offset) ? sum : closed;
    auto lowest = least_lane<float>(sum);
    for (Index bead = 0; bead < slide.bead_count && lowest <= min(limit, least);) {
      Floats along{};
      Floats across{};
      for (const Index end = min(bead + beads_a_look, slide.bead_count); bead < end; ++bead) {
        const Index at = offset + (bead * bead_points);
        const Floats x = load<Floats>(slide.x + at) - slide.beads[bead].x;
        const Floats y = load<Floats>(slide.y + at) - slide.beads[bead].y;
        along += x * x;
        across += y * y;
      }
      sum += static_cast<float>(bead_points) * (along + across);
      lowest = least_lane<float>(sum);
    }
    least = min(least, lowest);
  }
  return least;
}

struct FourPoints {
  Four x, y;
};

FourPoints points_of(const Bead& bead, float grain) {
  const auto in_grains = [](const std::int8_t* from) {
    using Whole = std::int32_t __attribute__((vector_size(16)));
    return __builtin_convertvector((Whole{from[0], from[1], from[2], from[3]}), Four);
  };
  return {bead.x + (grain * in_grains(bead.dx)), bead.y + (grain * in_grains(bead.dy))};
}

float total(Four lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

/// How the cost falls as all points move a fraction f of the way to their neighbours: by
/// 2 f pull - f^2 stiffness.
struct Spring {
  Four pull{};
  Four stiffness{};

  void add(const FourPoints& gap, Four weight, const FourPoints& from, const FourPoints& to) {
    const Four x = weight * (to.x - from.x);
    const Four y = weight * (to.y - from.y);
    pull += (gap.x * x) + (gap.y * y);
    stiffness += (x * x) + (y * y);
  }

  [[nodiscard]] float most_saved(float rounding) const {
    const float b = max(total(pull), 0.0F);
    const float c = total(stiffness);
    return (b < c ? b * (b / c) : (2 * b) - c) + (rounding * c);
  }
};

template <bool continuous>
bool may_fit_in(const Overlay& overlay, const Strand& strand, float limit) {
  Four cost{};
  Spring forward;
  Spring backward;
  const auto fits_with = [&](Index k) {
    const Index at = strand.first_index + (k * bead_points);
    const FourPoints own = points_of(strand.beads[k], overlay.grain);
    const auto weight = load<Four>(overlay.weight + at);
    const FourPoints gap{weight * (load<Four>(overlay.x + at) - own.x),
                         weight * (load<Four>(overlay.y + at) - own.y)};
    cost += (gap.x * gap.x) + (gap.y * gap.y);
    const float whole = total(cost) * (1 - overlay.rounding);
    if constexpr (continuous) {
      const FourPoints before =
          points_of(strand.beads[k > 0 || strand.has_before ? k - 1 : k], overlay.grain);
      const FourPoints after = points_of(
          strand.beads[k + 1 < strand.count || strand.has_after ? k + 1 : k], overlay.grain);
      forward.add(gap, weight, own,
                  {Four{own.x[1], own.x[2], own.x[3], after.x[0]},
                   Four{own.y[1], own.y[2], own.y[3], after.y[0]}});
      backward.add(gap, weight, own,
                   {Four{before.x[3], own.x[0], own.x[1], own.x[2]},
                    Four{before.y[3], own.y[0], own.y[1], own.y[2]}});
      return whole <= limit + max(forward.most_saved(overlay.rounding),
                                  backward.most_saved(overlay.rounding));
    }
    return whole <= limit;
  };
  const Index middle = strand.middle;
  for (Index away = strand.stride; away <= middle || middle + away < strand.count;
       away += strand.stride) {
    if (middle + away < strand.count && !fits_with(middle + away)) return false;
    if (away <= middle && !fits_with(middle - away)) return false;
  }
  return fits_with(middle);
}

bool may_fit(const Overlay& overlay, const Strand& strand, float limit) {
  static_assert(bead_points == 4);
  return (overlay.continuous ? may_fit_in<true> : may_fit_in<false>)(overlay, strand, limit);
}

}  // namespace

const SketchKernels SketchKernels::TRAJKIT_INSTRUCTION_SET{kernels::bound_outlines,
                                                           kernels::bound_beads, kernels::may_fit};

}  // namespace trajkit::kernels
