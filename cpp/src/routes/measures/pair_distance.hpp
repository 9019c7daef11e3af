#pragma once

#include <optional>
#include <vector>

#include "routes/measures/tables.hpp"
#include "trajkit/measure.hpp"

namespace trajkit {

/// One planar trajectory against others, one at a time, with the bits that `cdist` gives.
class PairDistance {
 public:
  /// All arguments must outlive it.
  PairDistance(const MatrixView& own, const Measure& measure, const kernels::OffsetSearch& kernels,
               Checkpoint& checkpoint)
      : own_(own), measure_(measure), kernels_(kernels), checkpoint_(checkpoint) {}

  /// Gives up as soon as the distance is known to be above `limit`, and returns infinity.
  double to(const MatrixView& other, double limit);

 private:
  /// The shorter of a pair, in each direction that is tried.
  struct Part {
    Matrix reversed;
    Matrix coarse[2];
    double segment_norm = 0;
  };

  /// Each is made when it is first needed.
  struct Own {
    std::optional<Part> part;
    std::optional<RouteTables> tables;
  };

  [[nodiscard]] Part part_of(const MatrixView& points, bool coarsened) const;
  double between(const MatrixView& points, const Part& part, const RouteTables& tables,
                 double limit);

  MatrixView own_;
  const Measure& measure_;
  const kernels::OffsetSearch& kernels_;
  Checkpoint& checkpoint_;
  Own own_forms_[2];  ///< plain and coarsened
  std::vector<kernels::Span> spans_;
};

}  // namespace trajkit
