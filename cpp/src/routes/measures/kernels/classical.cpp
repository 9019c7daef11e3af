// Compiled without fused multiply-adds, so that neither the order of a pair nor the instruction set
// can change a bit of its value, or tip a match at the threshold.

#include "routes/measures/kernels/classical.hpp"

#include "routes/measures/kernels/alignments.hpp"
#include "routes/measures/kernels/nearest.hpp"

namespace trajkit::kernels {
namespace {

/// All sizes are equal.
template <int D>
void euclidean(const Comparison& job, double* values) {
  Doubles sum{};
  for (Index i = 0; i < job.line.size; ++i) {
    sum += squared_distance<D>(Lanes<D>::of(job.line, i), Lanes<D>::of(job.bundle, i));
  }
  store(values, sqrt(sum));
}

template <int D>
constexpr Comparers comparers{
    euclidean<D>,
    by_distance<Frechet<D>>,
    by_nearest<Hausdorff<D>>,
    {{by_distance<Dtw<D>>, by_distance<MeanDtw<D>>},
     {by_distance<Dtw<D>, true>, by_distance<MeanDtw<D>, true>}},
    {{by_matches<Lcss<D, false>>, by_matches<Lcss<D, true>>},
     {by_matches<Lcss<D, false>, true>, by_matches<Lcss<D, true>, true>}},
    {by_matches<Edr<D, false>>, by_matches<Edr<D, true>>},
    by_distance<Erp<D>>,
    by_nearest<Sspd<D>>,
};

}  // namespace

const ClassicalKernels ClassicalKernels::TRAJKIT_INSTRUCTION_SET{double_lanes, comparers<2>,
                                                                 comparers<3>};

}  // namespace trajkit::kernels
