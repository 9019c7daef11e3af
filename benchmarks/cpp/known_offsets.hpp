#pragma once

// The floor of pdist: the library's own sum at the best offset of each pair, and nothing else. The
// offsets and tables are made beforehand. Routes are taken in order of size, so that the length of
// a sum is predictable, and the values are written in that order.

#include <cstdint>
#include <vector>

#include "routes/measures/tables.hpp"
#include "trajkit/measure.hpp"
#include "trajkit/trajectories.hpp"

namespace harness {

class KnownOffsets {
 public:
  /// The set is planar.
  KnownOffsets(const trajkit::Trajectories& set, const trajkit::Measure& measure);

  const trajkit::Vector& evaluate();

 private:
  trajkit::Trajectories sorted_;
  trajkit::Measure measure_;
  const trajkit::kernels::OffsetSearch& kernels_;
  std::vector<trajkit::RouteTables> tables_;
  std::vector<std::int32_t> offsets_;
  trajkit::Vector values_;
};

}  // namespace harness
