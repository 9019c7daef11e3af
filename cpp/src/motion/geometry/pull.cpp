#include "motion/geometry/pull.hpp"

#include <cstring>

#include "core/dispatch.hpp"
#include "motion/geometry/kernels/views.hpp"

namespace trajkit::motion {

Pull::Pull(const FloatMatrix& affinities, const std::vector<Members>& sets,
           const Execution& execution)
    : sum_(sets.size(), affinities.cols()), most_(sets.size(), affinities.cols()) {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  for (Index set = 0; set < sum_.rows(); ++set) {
    kernel.pool(affinities.data(), affinities.cols(), sets[set].data(),
                static_cast<Index>(sets[set].size()), &sum_(set, 0), &most_(set, 0));
  }
}

Index Pull::closest(Index set, Index track) const {
  kernels::Word bits = 0;
  std::memcpy(&bits, &most_(set, track), sizeof bits);
  return bits % (1U << kernels::number_bits);
}

}  // namespace trajkit::motion
