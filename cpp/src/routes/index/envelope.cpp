// The squared gaps of k pairs of points sum to at least k times the squared gap of their means. So
// each quarter of a candidate is set against the mean of the query's points beside it. If either
// end of those points moves by j indices, that mean moves by at most j strides.

#include <algorithm>
#include <cmath>

#include "routes/index/query_sketch.hpp"

namespace trajkit::index {
namespace {

using kernels::Envelope;
using kernels::quarters;

void set(Envelope& envelope, int range, int key_point, const Point<2>& at, double slack,
         double weight) {
  for (int axis = 0; axis < 2; ++axis) {
    envelope.low[(2 * key_point) + axis][range] = static_cast<float>(at[axis] - slack);
    envelope.high[(2 * key_point) + axis][range] = static_cast<float>(at[axis] + slack);
  }
  envelope.weight[key_point][range] = static_cast<float>(weight);
}

/// The least that quarter k of any of these sizes counts for.
double points_in(Index shortest, Index longest, int k) {
  if (shortest < quarters) return shortest == 1 ? 0.25 : 0.5;
  return static_cast<double>(shortest == longest ? quarter_of(shortest, k).count
                                                 : shortest / quarters);
}

void fill_range(const QuerySketch& sketch, const Placement& placement, Envelope& envelope,
                int range) {
  const auto [shortest, longest, first, last] = placement;
  // The mean of a longer candidate's quarter mixes what overhangs with what does not.
  const double share = longest > sketch.size() ? std::min(sketch.weight(), 1.0) : 1;
  for (int k = 0; k < quarters; ++k) {
    const Range early = quarter_of(shortest, k);
    const Range late = quarter_of(longest, k);
    const Index begins[] = {first + early.begin, last + late.begin};
    const Index ends[] = {begins[0] + early.count, begins[1] + late.count};
    const Index begin_slack = (begins[1] - begins[0] + 1) / 2;
    const Index end_slack = (ends[1] - ends[0] + 1) / 2;
    const Index begin = begins[0] + begin_slack;
    const Index end = std::max(ends[0] + end_slack, begin + 1);
    const auto slack = static_cast<double>(std::max(begin_slack, end - ends[0]));
    set(envelope, range, k, sketch.mean(begin, end),
        std::min(slack * sketch.stride(), 2 * Plane::reach),
        share * points_in(shortest, longest, k));
  }
  envelope.base[range] = 0;
  const Index starts[] = {std::max<Index>(first, 0), std::min(last + longest, sketch.size())};
  for (int side = 0; side < 2; ++side) {
    if (sketch.weight() == 0) {
      set(envelope, range, quarters + side, Point<2>::Zero(), 0, 0);
      continue;
    }
    const kernels::Overhangs over = side == 0 ? sketch.head() : sketch.tail();
    const Index at = std::max<Index>(starts[side], 0);
    set(envelope, range, quarters + side, {over.x[at], over.y[at]}, 0,
        sketch.weight() * over.count[at]);
    envelope.base[range] += static_cast<float>(sketch.weight() * over.scatter[at]);
  }
}

}  // namespace

void build_envelope(const QuerySketch& sketch, const Placement& placement, Envelope& envelope) {
  const Index offsets = placement.last_offset - placement.first_offset + 1;
  const Index width = (offsets + Envelope::ranges - 1) / Envelope::ranges;
  if (offsets <= width * (Envelope::ranges - 1)) {
    envelope = {};
    std::fill_n(envelope.base, Envelope::ranges, INFINITY);
  }
  int range = 0;
  for (Index first = placement.first_offset; first <= placement.last_offset; first += width) {
    Placement part = placement;
    part.first_offset = first;
    part.last_offset = std::min(first + width - 1, placement.last_offset);
    // Only some sizes can start there.
    if (part.last_offset < 0) {
      part.shortest = std::max(part.shortest, sketch.size() - part.last_offset);
    }
    if (first > 0) part.longest = std::min(part.longest, sketch.size() - first);
    fill_range(sketch, part, envelope, range++);
  }
}

}  // namespace trajkit::index
