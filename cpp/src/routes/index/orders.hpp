#pragma once

// Orders in which the items under one node of a tree lie close together.

#include <cstdint>

#include "core/parallel_for.hpp"
#include "routes/index/contents.hpp"

namespace trajkit::index {

/// Halves the outlines along their widest mark, again and again, at the borders of `OutlineTree`.
void order_outlines(Outline* outlines, Index count, Checkpoint& checkpoint);

struct PlacedBead {
  Key key;
  std::uint32_t place;
};

/// A Z-order on a grid that is made finer wherever beads crowd. `spare` has room for as many.
void order_beads(PlacedBead* beads, PlacedBead* spare, Index count, const Execution& execution);

}  // namespace trajkit::index
