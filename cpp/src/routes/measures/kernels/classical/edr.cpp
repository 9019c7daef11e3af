// Edit distance on real sequences.

#include "routes/measures/kernels/alignments.hpp"

namespace trajkit::kernels {
namespace {

/// An entry holds i + j less the count of edits. Then leaving a point out gains nothing, putting
/// one in place of another gains 1 and a match gains 2, which takes fewer steps than counting
/// edits.
template <int D, bool PerAxis>
struct Edr : Matching<D, PerAxis> {
  static constexpr bool best_of_row = false;

  [[nodiscard]] Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near,
                             Flags) const {
    const Doubles gain = choose(this->matches(p, q), all(2), all(1));
    return max(max(near.diagonal + gain, near.left), near.up);
  }
};

template <int D>
void compare(const Comparison& job, double* values) {
  (job.per_axis ? by_matches<Edr<D, true>> : by_matches<Edr<D, false>>)(job, values);
  for (Index lane = 0; lane < double_lanes; ++lane) {
    const Index size = job.bundle.sizes[lane];
    const double edits = static_cast<double>(job.line.size + size) - values[lane];
    values[lane] = job.normalize ? edits / static_cast<double>(max(job.line.size, size)) : edits;
  }
}

}  // namespace

const ClassicalMeasure table::edr::TRAJKIT_INSTRUCTION_SET{
    double_lanes,          compare<2>,     compare<3>,
    Unit::unmatched_share, Growth::linear, needs_epsilon | takes_normalize};

}  // namespace trajkit::kernels
