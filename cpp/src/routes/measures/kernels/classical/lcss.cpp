// Longest common subsequence: the share of the shorter trajectory's points that are not in it.

#include "routes/measures/kernels/alignments.hpp"

namespace trajkit::kernels {
namespace {

/// Entries that a window passes over keep an earlier, smaller count. So the row's best is the
/// result.
template <int D, bool PerAxis>
struct Lcss : Matching<D, PerAxis> {
  static constexpr bool best_of_row = true;

  [[nodiscard]] Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near,
                             Flags open) const {
    const Doubles gain = choose(open & this->matches(p, q), all(1), Doubles{});
    return max(max(near.diagonal + gain, near.left), near.up);
  }
};

template <int D>
void compare(const Comparison& job, double* values) {
  constexpr Compare variants[2][2]{
      {by_matches<Lcss<D, false>>, by_matches<Lcss<D, true>>},
      {by_matches<Lcss<D, false>, true>, by_matches<Lcss<D, true>, true>}};
  variants[job.windowed][job.per_axis](job, values);
  for (Index lane = 0; lane < double_lanes; ++lane) {
    const auto shorter = static_cast<double>(min(job.line.size, job.bundle.sizes[lane]));
    values[lane] = 1 - (values[lane] / shorter);
  }
}

}  // namespace

const ClassicalMeasure table::lcss::TRAJKIT_INSTRUCTION_SET{
    double_lanes,          compare<2>,   compare<3>,
    Unit::unmatched_share, Growth::none, needs_epsilon | excludes_epsilon | takes_window};

}  // namespace trajkit::kernels
