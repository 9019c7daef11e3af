// The discrete Frechet distance.

#include "routes/measures/kernels/alignments.hpp"

namespace trajkit::kernels {
namespace {

template <int D>
struct Frechet : Warping<D> {
  static Doubles cell(const Lanes<D>& p, const Lanes<D>& q, Neighbours<Doubles> near, Flags) {
    return max(squared_distance<D>(p, q), min(min(near.diagonal, near.left), near.up));
  }
  static Doubles value(Doubles last) { return sqrt(last); }
};

}  // namespace

const ClassicalMeasure table::frechet::TRAJKIT_INSTRUCTION_SET{
    double_lanes, by_distance<Frechet<2>>, by_distance<Frechet<3>>, Unit::length, Growth::none};

}  // namespace trajkit::kernels
