// The squared gaps of k pairs of points sum to at least k times the squared gap of their means. So
// each quarter of a candidate is set against the mean of the query's points beside it. If either
// end of those points moves by j indices, that mean moves by at most j strides.

#include "routes/index/targets.hpp"

#include <algorithm>
#include <cmath>

namespace trajkit::index {
namespace {

using kernels::quarters;
using kernels::Targets;

void set(Targets& targets, int range, int mark, const Point<2>& at, double slack, double weight) {
  for (int axis = 0; axis < 2; ++axis) {
    targets.low[(2 * mark) + axis][range] = static_cast<float>(at[axis] - slack);
    targets.high[(2 * mark) + axis][range] = static_cast<float>(at[axis] + slack);
  }
  targets.weight[mark][range] = static_cast<float>(weight);
}

/// The least that quarter k of any of these sizes counts for.
double points_in(Index shortest, Index longest, int k) {
  if (shortest < quarters) return shortest == 1 ? 0.25 : 0.5;
  return static_cast<double>(shortest == longest ? quarter_of(shortest, k).count
                                                 : shortest / quarters);
}

void aim_range(const Probe& probe, const Placing& placing, Targets& targets, int range) {
  const auto [shortest, longest, first, last] = placing;
  // The mean of a longer candidate's quarter mixes what overhangs with what does not.
  const double share = longest > probe.size() ? std::min(probe.weight(), 1.0) : 1;
  for (int k = 0; k < quarters; ++k) {
    const Run early = quarter_of(shortest, k);
    const Run late = quarter_of(longest, k);
    const Index begins[] = {first + early.begin, last + late.begin};
    const Index ends[] = {begins[0] + early.count, begins[1] + late.count};
    const Index begin_slack = (begins[1] - begins[0] + 1) / 2;
    const Index end_slack = (ends[1] - ends[0] + 1) / 2;
    const Index begin = begins[0] + begin_slack;
    const Index end = std::max(ends[0] + end_slack, begin + 1);
    const auto slack = static_cast<double>(std::max(begin_slack, end - ends[0]));
    set(targets, range, k, probe.mean(begin, end),
        std::min(slack * probe.stride(), 2 * Plane::reach),
        share * points_in(shortest, longest, k));
  }
  targets.base[range] = 0;
  const Index starts[] = {std::max<Index>(first, 0), std::min(last + longest, probe.size())};
  for (int side = 0; side < 2; ++side) {
    if (probe.weight() == 0) {
      set(targets, range, quarters + side, Point<2>::Zero(), 0, 0);
      continue;
    }
    const kernels::Overhangs over = side == 0 ? probe.head() : probe.tail();
    const Index at = std::max<Index>(starts[side], 0);
    set(targets, range, quarters + side, {over.x[at], over.y[at]}, 0,
        probe.weight() * over.count[at]);
    targets.base[range] += static_cast<float>(probe.weight() * over.scatter[at]);
  }
}

}  // namespace

void aim(const Probe& probe, const Placing& placing, Targets& targets) {
  const Index offsets = placing.last_offset - placing.first_offset + 1;
  const Index width = (offsets + Targets::ranges - 1) / Targets::ranges;
  if (offsets <= width * (Targets::ranges - 1)) {
    targets = {};
    std::fill_n(targets.base, Targets::ranges, INFINITY);
  }
  int range = 0;
  for (Index first = placing.first_offset; first <= placing.last_offset; first += width) {
    Placing part = placing;
    part.first_offset = first;
    part.last_offset = std::min(first + width - 1, placing.last_offset);
    // Only some sizes can start there.
    if (part.last_offset < 0) {
      part.shortest = std::max(part.shortest, probe.size() - part.last_offset);
    }
    if (first > 0) part.longest = std::min(part.longest, probe.size() - first);
    aim_range(probe, part, targets, range++);
  }
}

}  // namespace trajkit::index
