#pragma once

#include "routes/index/kernels/sketches.hpp"
#include "routes/index/probe.hpp"

namespace trajkit::index {

/// Candidates of a range of sizes, whose first point lies at a range of the query's indices. Those
/// are negative where the candidate is the longer, and sticks out before the query.
struct Placing {
  Index shortest, longest;
  Index first_offset, last_offset;
};

/// Makes `bound_outlines` a lower bound on the sketched cost of any such candidate.
void aim(const Probe& probe, const Placing& placing, kernels::Targets& targets);

}  // namespace trajkit::index
