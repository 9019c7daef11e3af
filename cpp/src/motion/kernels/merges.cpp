#include "motion/kernels/merges.hpp"

#include "core/simd.hpp"

namespace trajkit::kernels {
namespace {

/// The least value that each lane has met, and where its vector started.
struct Least {
  Floats values = Floats{} + __builtin_inff();
  Ints starts{};

  void meet(const float* row, const float* bars, Index start) {
    const Floats met = load<Floats>(row + start) + load<Floats>(bars + start);
    starts = met < values ? Ints{} + static_cast<std::int32_t>(start) : starts;
    values = min(met, values);
  }
};

Index least(const float* row, const float* bars, Index count) {
  Least even, odd;
  for (Index start = 0; start < count; start += 2 * float_lanes) {
    even.meet(row, bars, start);
    odd.meet(row, bars, start + float_lanes);
  }
  const auto value = least_lane<float>(min(even.values, odd.values));
  const Ints never = Ints{} + static_cast<std::int32_t>(count);
  const Ints starts =
      min(even.values == value ? even.starts : never, odd.values == value ? odd.starts : never);
  static constexpr std::int32_t ramp[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return least_lane<std::int32_t>(starts + load<Ints>(ramp));
}

void merge(const Merger& given) {
  // A copy that the stores cannot alias.
  const Merger merger = given;
  for (Index i = 0; i < merger.count; i += float_lanes) {
    const auto sizes = load<Floats>(merger.sizes + i);
    const Floats sum = ((sizes + merger.kept_size) * load<Floats>(merger.kept + i)) +
                       ((sizes + merger.absorbed_size) * load<Floats>(merger.absorbed + i)) -
                       (sizes * merger.cost);
    store(merger.kept + i, sum / (sizes + (merger.kept_size + merger.absorbed_size)));
  }
}

void average(const Merger& given) {
  const Merger merger = given;
  const float total = merger.kept_size + merger.absorbed_size;
  for (Index i = 0; i < merger.count; i += float_lanes) {
    store(merger.kept + i, (merger.kept_size / total * load<Floats>(merger.kept + i)) +
                               (merger.absorbed_size / total * load<Floats>(merger.absorbed + i)));
  }
}

}  // namespace

const MergeKernel MergeKernel::TRAJKIT_INSTRUCTION_SET{kernels::least, kernels::merge,
                                                       kernels::average};

}  // namespace trajkit::kernels
