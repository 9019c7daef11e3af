#pragma once

#include <vector>

#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// One segmentation from several of the same tracks, whose weights add up to 1.
///
/// The one that differs least from the others gives the motions, to which theirs are matched by
/// overlap. Each track takes the label with most votes, and a vote is a weight times a confidence.
/// So the result's confidence is low where they disagree.
Segmentation consensus(const std::vector<Segmentation>& candidates, const Vector& weights);

}  // namespace trajkit::motion
