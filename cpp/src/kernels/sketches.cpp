// An offset, or a range of them, to each float lane.

#include "kernels/sketches.hpp"

#include "kernels/simd.hpp"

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
    float lowest = least_lane<float>(sum);
    for (Index bead = 0; bead < slide.bead_count && lowest <= min(limit, least);) {
      Floats along{};
      Floats across{};
      for (const Index end = min(bead + beads_a_look, slide.bead_count); bead < end; ++bead) {
        const Index at = offset + (bead * bead_points);
        const Floats x = load<Floats>(slide.x + at) - slide.beads[2 * bead];
        const Floats y = load<Floats>(slide.y + at) - slide.beads[(2 * bead) + 1];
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

}  // namespace

extern const SketchKernels TRAJKIT_KERNEL(sketches){bound_outlines, bound_beads};

}  // namespace trajkit::kernels
