#include "motion/geometry/affinity_pooling.hpp"

#include <cstring>

#include "core/dispatch.hpp"
#include "motion/geometry/kernels/correspondences.hpp"

namespace trajkit::motion {

AffinityPooling::AffinityPooling(const FloatMatrix& affinities, const std::vector<IndexList>& sets,
                                 const Execution& execution)
    : sum_(sets.size(), affinities.cols()), max_(sets.size(), affinities.cols()) {
  const auto& kernel = kernel_for<kernels::PreferenceKernels>(execution);
  for (Index set = 0; set < sum_.rows(); ++set) {
    kernel.pool(affinities.data(), affinities.cols(), sets[set].data(),
                static_cast<Index>(sets[set].size()), &sum_(set, 0), &max_(set, 0));
  }
}

Index AffinityPooling::closest(Index set, Index track) const {
  kernels::Word bits = 0;
  std::memcpy(&bits, &max_(set, track), sizeof bits);
  return bits % (1U << kernels::number_bits);
}

}  // namespace trajkit::motion
