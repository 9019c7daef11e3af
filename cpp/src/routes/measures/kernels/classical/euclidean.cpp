// The Euclidean distance between two sequences of equally many points.

#include "routes/measures/kernels/lanes.hpp"

namespace trajkit::kernels {
namespace {

template <int D>
void compare(const Comparison& job, double* values) {
  Doubles sum{};
  for (Index i = 0; i < job.line.size; ++i) {
    sum += squared_distance<D>(Lanes<D>::of(job.line, i), Lanes<D>::of(job.bundle, i));
  }
  store(values, sqrt(sum));
}

}  // namespace

const ClassicalMeasure table::euclidean::TRAJKIT_INSTRUCTION_SET{
    double_lanes, compare<2>, compare<3>, Unit::length, Growth::root, needs_equal_counts};

}  // namespace trajkit::kernels
