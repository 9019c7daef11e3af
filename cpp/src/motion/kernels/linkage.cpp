#include "motion/kernels/linkage.hpp"

#include "core/simd.hpp"

namespace trajkit::kernels {
namespace {

/// The least value that each lane has met, and where its vector started.
struct LaneMinima {
  Floats values = Floats{} + __builtin_inff();
  Ints starts{};

  void add(const float* row, const float* mask, Index start) {
    const Floats next = load<Floats>(row + start) + load<Floats>(mask + start);
    starts = next < values ? Ints{} + static_cast<std::int32_t>(start) : starts;
    values = min(next, values);
  }
};

Index argmin(const float* row, const float* mask, Index count) {
  LaneMinima even, odd;
  for (Index start = 0; start < count; start += 2 * float_lanes) {
    even.add(row, mask, start);
    odd.add(row, mask, start + float_lanes);
  }
  const auto value = least_lane<float>(min(even.values, odd.values));
  const Ints never = Ints{} + static_cast<std::int32_t>(count);
  const Ints starts =
      min(even.values == value ? even.starts : never, odd.values == value ? odd.starts : never);
  static constexpr std::int32_t ramp[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return least_lane<std::int32_t>(starts + load<Ints>(ramp));
}

void ward(const LinkageUpdate& given) {
  // A copy that the stores cannot alias.
  const LinkageUpdate update = given;
  for (Index i = 0; i < update.count; i += float_lanes) {
    const auto sizes = load<Floats>(update.sizes + i);
    const Floats sum = ((sizes + update.kept_size) * load<Floats>(update.kept + i)) +
                       ((sizes + update.absorbed_size) * load<Floats>(update.absorbed + i)) -
                       (sizes * update.cost);
    store(update.kept + i, sum / (sizes + (update.kept_size + update.absorbed_size)));
  }
}

void average(const LinkageUpdate& given) {
  const LinkageUpdate update = given;
  const float total = update.kept_size + update.absorbed_size;
  for (Index i = 0; i < update.count; i += float_lanes) {
    store(update.kept + i, (update.kept_size / total * load<Floats>(update.kept + i)) +
                               (update.absorbed_size / total * load<Floats>(update.absorbed + i)));
  }
}

}  // namespace

const LinkageKernel LinkageKernel::TRAJKIT_INSTRUCTION_SET{kernels::argmin, kernels::ward,
                                                           kernels::average};

}  // namespace trajkit::kernels
