#pragma once

#include "routes/index/kernels/sketches.hpp"
#include "routes/index/query_sketch.hpp"

namespace trajkit::index {

/// Candidates of a range of sizes, whose first point lies at a range of the query's indices. Those
/// are negative where the candidate is the longer, and sticks out before the query.
struct Placement {
  Index shortest, longest;
  Index first_offset, last_offset;
};

/// Builds the envelope with which `bound_descriptors` is a lower bound on the sketched cost of any
/// such candidate.
void build_envelope(const QuerySketch& sketch, const Placement& placement,
                    kernels::Envelope& envelope);

}  // namespace trajkit::index
